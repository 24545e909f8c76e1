"""Whose each file is, by the way that a system names them, or else by their own names or their folders'."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from annotate.errors import option
from annotate.lms import blackboard, brightspace, canvas, moodle
from annotate.lms.names import Owner, composed

FILE, FOLDER = "file", "folder"

_SYSTEMS = {
    "This is a download from Moodle. The ids are its participant numbers.": moodle.owners,
    "This is a download from Blackboard. The ids are its user names.": blackboard.owners,
    "This is a download from Brightspace. The ids are its user numbers.": brightspace.owners,
    "This is a download from Canvas. The ids are those of its gradebook.": canvas.owners,
}


class Layout(NamedTuple):
    """`owners` are by path. A file of the system's own has none. Without `has_names`, each file's name is its id."""

    about: str
    owners: dict[str, Owner]
    has_names: bool = True
    one_per: str | None = None


def of_a_system(paths: Sequence[str]) -> Layout | None:
    """A file that someone has put beside the system's is a student's too, under its own name."""
    for about, recognise in _SYSTEMS.items():
        owners = recognise(paths)
        others = [path for path in paths if path not in owners and PurePosixPath(path).name != "index.html"]
        if owners and len(owners) >= len(others):
            return Layout(about, owners | _by_file(others).owners)
    return None


def of_no_system(paths: Sequence[str], one_per: str | None) -> Layout:
    owners = _folders(paths)
    if one_per == FOLDER or (one_per is None and _are_students(owners)):
        about = (
            f"Each folder is taken as one student's, with its name as the id; {option('one_per')} file changes that."
        )
        return Layout(about, owners, one_per=FOLDER)
    layout = _by_file(paths)
    if one_per is None and len({PurePosixPath(path).parent for path in paths}) > 1:
        return layout._replace(about=f"{layout.about[:-1]}; {option('one_per')} folder changes that.")
    return layout


def _by_file(paths: Sequence[str]) -> Layout:
    """File names without their endings, or whole paths where two files share a name."""
    stems = [composed(PurePosixPath(path).stem) for path in paths]
    ids = stems if len(set(stems)) == len(stems) else paths
    owners = {path: Owner(essay_id) for path, essay_id in zip(paths, ids, strict=True)}
    return Layout("Each file is taken as one student's, with its name as the id.", owners, False, FILE)


def _folders(paths: Sequence[str]) -> dict[str, Owner]:
    """By the first folder in which the paths differ. A file that lies beside those folders is a student's by itself."""
    parts = [PurePosixPath(path).parts for path in paths]
    depth = 0
    while all(len(steps) > depth + 1 for steps in parts) and len({steps[depth] for steps in parts}) == 1:
        depth += 1
    if depth and all(len(steps) == depth + 1 for steps in parts):
        depth -= 1
    names = [steps[depth] if len(steps) > depth + 1 else PurePosixPath(steps[depth]).stem for steps in parts]
    return {path: Owner(composed(name), composed(name)) for path, name in zip(paths, names, strict=True)}


def _are_students(owners: dict[str, Owner]) -> bool:
    """Students' folders are many and hold a file or two, often of one name. Classes' are few and hold many."""
    sizes = Counter(owner.id for owner in owners.values())
    folders_by_stem = defaultdict(set)
    for path, owner in owners.items():
        folders_by_stem[composed(PurePosixPath(path).stem)].add(owner.id)
    if len(sizes) < 2 or sum(stem in folders for stem, folders in folders_by_stem.items()) > len(sizes) / 2:
        return False
    names_recur = any(len(folders) > 1 and not stem.isdecimal() for stem, folders in folders_by_stem.items())
    mostly_single = list(sizes.values()).count(1) > len(sizes) / 2
    return (names_recur and len(owners) <= 2.5 * len(sizes)) or (mostly_single and len(sizes) > 2)
