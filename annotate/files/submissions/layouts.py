"""Whose each file of a download is: by the rules of a system, or else by how its folders and names are laid out."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from annotate.errors import option
from annotate.files.contents import Contents
from annotate.files.submissions import titles
from annotate.files.submissions.titles import DRAFT, FINAL, REVISED, Version
from annotate.lms import blackboard, brightspace, canvas, moodle
from annotate.lms.names import Download, Owner, composed

FILE, FOLDER = "file", "folder"
LISTS = (
    ".csv",
    ".tsv",
    ".xlsx",
    ".xlsm",
    ".xls",
    ".ods",
    ".json",
    ".jsonl",
    ".ndjson",
    ".parquet",
    ".yml",
    ".yaml",
    ".xml",
)

_SYSTEMS = (moodle.download, blackboard.download, brightspace.download, canvas.download)
_NAME_AND_ID = re.compile(r"(.+?)\s*[(\[]([^\s()\[\]]{3,})[)\]]")
_NUMBERED = re.compile(r"(\D*?)(\d{1,2})")
_ATTEMPT_OF_STAGE = {DRAFT: "0", REVISED: "998", FINAL: "999"}
_GROUPS = (
    "The names look like those of groups. For every member to get the grade, give a table of who is in which with {} "
    "when you fill in the gradebook."
)


class Layout(NamedTuple):
    """A file with no owner is about the whole class. `one_per` is None for a known system's download."""

    download: Download
    one_per: str | None = None


def of_a_system(paths: Sequence[str]) -> Layout | None:
    """A file that someone has put beside the system's is a student's too, under its own name."""
    for recognise in _SYSTEMS:
        download = recognise(paths)
        others = _by_file([_Path.of(path) for path in paths if path not in download.owners])
        if download.owners and len(download.owners) >= len(others):
            return Layout(_minding_groups(download._replace(owners=download.owners | others)))
    return None


def of_no_system(paths: Sequence[str], one_per: str | None, work: str | None) -> Layout:
    """`work` is the assignment that the lead has chosen, if any."""
    every = [_Path.of(path) for path in paths]
    if one_per != FOLDER and len({(path.folders, path.stem) for path in every}) == 1 and len(every) > 1:
        every = [_Path.of(path, has_versions=False) for path in paths]  # V1, V2 and V3 are all that tells them apart.
    owners, is_sure = _by_folder(every, work)
    if one_per == FOLDER or (one_per is None and (is_sure or _are_students(owners))):
        about = (
            f"Each folder is taken as one student's, with its name as the id; {option('one_per')} file changes that."
        )
        one_per = FOLDER
    else:
        has_folders = one_per is None and len({path.folders for path in every}) > 1
        otherwise = f"; {option('one_per')} folder changes that" if has_folders else ""
        about = f"Each file is taken as one student's, with its name as the id{otherwise}."
        owners, one_per = _by_file(every), FILE
        if len(every) == 1 and every[0].stem:
            owners = {paths[0]: every[0].owner(every[0].stem)}
    return Layout(_minding_groups(Download(about, owners)), one_per)


def _minding_groups(download: Download) -> Download:
    if download.caution or not titles.are_groups({owner.name or owner.id for owner in download.owners.values()}):
        return download
    return download._replace(caution=_GROUPS.format(option("members")))


class _Path(NamedTuple):
    """`folders` are those that say whose it is, or what for. Those of a version give its `attempt`, and one such as
    `Feedback` its `role`. `stem` is empty for an empty folder.
    """

    whole: str
    folders: tuple[str, ...]
    stem: str
    attempt: str = ""
    role: str = ""

    @classmethod
    def of(cls, path: str, has_versions: bool = True) -> "_Path":
        *steps, name = path.split("/")
        folders, attempt, role = list[str](), "", ""
        for step in map(composed, steps):
            version = titles.version_in(step)
            if (
                has_versions
                and version.is_marked
                and titles.is_generic(version.work)
                and not any(map(str.isdecimal, version.work))
            ):
                attempt = _attempt(version)
            elif folders and titles.role_of(step):
                role = step
            elif not (folders and titles.is_generic(step)) or any(map(str.isdecimal, step)):
                folders.append(step)
        return cls(path, tuple(folders), composed(PurePosixPath(name).stem) if name else "", attempt, role)

    @property
    def is_about_the_class(self) -> bool:
        name = PurePosixPath(self.whole)
        return (
            not self.stem
            or name.name == "index.html"
            or name.suffix.lower() in LISTS
            or bool(titles.role_of(self.stem))
        )

    def owner(self, student: str, name: str = "", work: str = "") -> Owner:
        return Owner(student, name, attempt=self.attempt, title=self.role or self.stem, work=work)


def _attempt(version: Version) -> str:
    return version.date or (f"{version.number:g}" if version.number else _ATTEMPT_OF_STAGE.get(version.stage, ""))


def _by_file(every: Sequence[_Path]) -> dict[str, Owner]:
    """File names without their endings, or whole paths where two files share a name."""
    paths = [path for path in every if not (path.is_about_the_class or path.role)]
    students = _without_versions([path.stem for path in paths])
    places: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for path in paths:
        places[students[path.stem]].add(path.folders)
    is_distinct = len({(path.stem, path.attempt) for path in paths}) == len(paths)
    if is_distinct and all(len(folders) == 1 for folders in places.values()):
        return {path.whole: path.owner(students[path.stem]) for path in paths}
    return {path.whole: path.owner(path.whole) for path in paths}


def _without_versions(names: Sequence[str]) -> dict[str, str]:
    """`Ann v1` and `Ann v2` are both Ann's. Where nobody has two, or all would be one student's, names stay whole."""
    works = {
        name: version.work if version.is_marked else name for name in names if (version := titles.version_in(name))
    }
    works = {name: name if titles.is_generic(work) and not work.isdecimal() else work for name, work in works.items()}
    counts = Counter(works.values())
    has_versions = len(counts) < len(works) and (len(counts) > 1 or len(works) < 4)
    return works if has_versions else {name: name for name in names}


def _by_folder(every: Sequence[_Path], wanted: str | None) -> tuple[dict[str, Owner], bool]:
    """The owners, and whether the folders are surely students'. A file beside them is a student's by itself."""
    depth = _depth_of_students(every, wanted)
    inside = [path for path in every if len(path.folders) > depth]
    beside = [path for path in every if len(path.folders) <= depth and not path.is_about_the_class]
    folders = _without_versions([path.folders[depth] for path in inside])
    parts = {folder: _NAME_AND_ID.fullmatch(student) for folder, student in folders.items()}
    has_ids = all(parts.values()) and len({part[2] for part in parts.values() if part}) == len(set(folders.values()))
    works = _works(inside, depth)
    above = defaultdict(set)
    for path in inside:
        above[path.folders[depth]].add(path.folders[:depth])
    owners = {path.whole: path.owner(path.stem, path.stem) for path in beside}
    for path in inside:
        folder, work = path.folders[depth], works.get(path.whole, "")
        name, student = part.groups() if has_ids and (part := parts[folder]) else (folders[folder],) * 2
        if len(above[folder]) > 1 and not work:  # Two classes each have a student of this name.
            student = "/".join(path.folders[depth - 1 : depth + 1])
        attempt = _attempt(titles.version_in(folder)) if folders[folder] != folder else path.attempt
        owners[path.whole] = path.owner(student, name, work)._replace(attempt=attempt)
    owners = _numbered_works_as_attempts(owners)
    has_signs = any(path.role or PurePosixPath(path.whole).parent.name not in path.folders for path in inside)
    are_people = len(folders) > 2 and _are_people(folders)
    files_are_people = _are_people(
        [titles.without_names(path.stem, path.folders[depth]) for path in inside if path.stem]
    )
    has_signs = has_signs or (are_people and len(inside) <= 4 * len(folders))
    is_shared = len({path.stem for path in inside}) <= len(folders)
    return owners, len(folders) > 1 and (has_ids or bool(works) or (has_signs and (is_shared or not files_are_people)))


def _depth_of_students(every: Sequence[_Path], wanted: str | None) -> int:
    """Theirs is the first folder in which the paths differ, unless those are a few classes or assignments."""
    paths = [path for path in every if not path.is_about_the_class or not path.stem] or every

    def names(depth: int) -> set[str]:
        return {path.folders[depth] for path in paths if len(path.folders) > depth}

    depth = 0
    while all(len(path.folders) > depth for path in paths) and len(names(depth)) == 1:
        depth += 1
    if not names(depth) or wanted in names(depth):
        people = [at for at in range(depth) if _are_people(names(at)) and wanted not in names(at)]
        if people or not names(depth + 1):
            return max(people, default=max(depth - 1, 0))
    is_deeper = all(len(path.folders) > depth + 1 for path in paths) and len(names(depth + 1)) > 1
    if is_deeper and _are_people(names(depth)) != _are_people(names(depth + 1)):
        return depth + _are_people(names(depth + 1))
    return depth + (is_deeper and len(names(depth + 1)) >= 1.5 * len(names(depth)))


def _are_people(names: Collection[str]) -> bool:
    return Contents([part[1] if (part := _NAME_AND_ID.fullmatch(name)) else name for name in names]).are_names


def _works(paths: Sequence[_Path], depth: int) -> dict[str, str]:
    """By path, the folder just above or below the student's, if there are several and most students have the same."""
    students = {path.folders[depth] for path in paths}
    for at in (depth + 1, depth - 1):
        named = {path.whole: path.folders[at] for path in paths if 0 <= at < len(path.folders)}
        pairs = {(path.folders[depth], named[path.whole]) for path in paths if path.whole in named}
        counts = Counter(work for _, work in pairs)
        is_shared = (
            len(pairs) > 1.3 * len(students) if at < depth else 2 * max(counts.values(), default=0) > len(students)
        )
        if len(counts) > 1 and is_shared:
            return named
    return {}


def _numbered_works_as_attempts(owners: Mapping[str, Owner]) -> dict[str, Owner]:
    """Whatever word comes before the number, if most have only the first, the others are later attempts."""
    numbered = {owner.work: _NUMBERED.fullmatch(owner.work) for owner in owners.values() if owner.work}
    students = Counter(work for _, work in {(owner.id, owner.work) for owner in owners.values() if owner.work})
    numbers = {work: match[2] for work, match in numbered.items() if match and not titles.is_question(work)}
    if not numbered or len(numbers) < len(numbered) or len({match[1] for match in numbered.values() if match}) > 1:
        return dict(owners)
    first, *later = sorted(numbers, key=lambda work: int(numbers[work]))
    if any(2 * students[work] > students[first] for work in later):
        return dict(owners)
    return {path: owner._replace(work="", attempt=numbers.get(owner.work, "")) for path, owner in owners.items()}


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
