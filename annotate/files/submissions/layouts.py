"""Whose each file of a download is: by the rules of a system, or else by how its folders and names are laid out."""

from collections.abc import Sequence
from typing import NamedTuple

from annotate.errors import option, some
from annotate.files.source import Source
from annotate.files.submissions.folders import Folders
from annotate.files.submissions.paths import Path, by_file
from annotate.lms import blackboard, brightspace, canvas, moodle
from annotate.lms.names import Download, are_groups

FILE, FOLDER = "file", "folder"

_SYSTEMS = (moodle.download, blackboard.download, brightspace.download, canvas.download)
_GROUPS = (
    "The names look like those of groups. For every member to get the grade, give a table of who is in which with {} "
    "when you fill in the gradebook."
)


class Layout(NamedTuple):
    """A file with no owner is about the whole class. `one_per` is None for a known system's download."""

    download: Download
    one_per: str | None = None


def layout_of(source: Source, paths: Sequence[str]) -> Layout:
    one_per = source.one_per or source.usual_one_per
    download, found = (None if one_per else _of_a_system(paths)) or _of_no_system(source, paths, one_per)
    if not download.caution and are_groups({owner.name or owner.id for owner in download.owners.values()}):
        download = download._replace(caution=_GROUPS.format(option("members")))
    return Layout(download, found)


def _of_a_system(paths: Sequence[str]) -> Layout | None:
    """A file that someone has put beside the system's is a student's too, under its own name."""
    for recognise in _SYSTEMS:
        download = recognise(paths)
        others = by_file([Path.of(path) for path in paths if path not in download.owners]) if download.owners else {}
        if download.owners and len(download.owners) >= len(others):
            return Layout(download._replace(owners=download.owners | others))
    return None


def _of_no_system(source: Source, spelled: Sequence[str], one_per: str | None) -> Layout:
    paths = [Path.of(path) for path in spelled]
    if one_per != FOLDER and len(paths) > 1 and len({(path.folders, path.stem) for path in paths}) == 1:
        paths = [Path.of(path, has_versions=False) for path in spelled]  # V1, V2 and V3 are all that tells them apart.
    folders, choice = Folders(paths, {*source.works, *filter(None, [source.question])}), option("one_per")
    are_students = one_per == FOLDER if one_per else folders.are_students
    if are_students is None:
        cause = f"each of the folders {some(list(map(repr, folders.inside)), 3)} could be one student's, or a class"
        raise source.error(f"{cause}; {choice} folder or file settles it", field="one_per")
    if are_students:
        about = f"Each folder is taken as one student's, with its name as the id; {choice} file changes that."
        return Layout(Download(about, folders.owners(trusted=source.one_per == FOLDER)), FOLDER)
    has_folders = one_per is None and len({path.folders for path in paths}) > 1
    otherwise = f"; {choice} folder changes that" if has_folders else ""
    about = f"Each file is taken as one student's, with its name as the id{otherwise}."
    only = {path.whole: path.owner(path.stem) for path in paths if len(paths) == 1}
    return Layout(Download(about, only or by_file(paths)), FILE)
