"""A path in a download, without the folders that only give a version or a role, and each file as a student's."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from annotate.files.submissions import titles
from annotate.files.submissions.titles import DRAFT, FINAL, REVISED, Version
from annotate.lms.names import Owner, composed

LISTS = (
    *(".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet"),
    *(".json", ".jsonl", ".ndjson", ".yml", ".yaml", ".xml"),
)
MOST_COPIES = 3


class Path(NamedTuple):
    """`folders` say whose it is, or what for. `stem` is empty for an empty folder.

    A folder such as `Version 2` gives its `attempt`, and one such as `Feedback` its `role`.
    """

    whole: str
    folders: tuple[str, ...]
    stem: str
    attempt: str = ""
    role: str = ""

    @classmethod
    def of(cls, path: str, has_versions: bool = True) -> "Path":
        *steps, name = path.split("/")
        folders, attempt, role = list[str](), "", ""
        for step in map(composed, steps):
            version = titles.version_in(step)
            if has_versions and version.is_marked and _says_nothing(version.work):
                attempt = attempt_of(version)
            elif folders and titles.role_of(step):
                role = step
            elif not (folders and _says_nothing(step)):
                folders.append(step)
        return cls(path, tuple(folders), composed(PurePosixPath(name).stem) if name else "", attempt, role)

    @property
    def is_about_the_class(self) -> bool:
        """So it is, unless it lies in a student's folder."""
        name = PurePosixPath(self.whole)
        return name.name == "index.html" or name.suffix.lower() in LISTS or bool(titles.role_of(self.stem))

    def owner(self, student: str, name: str = "", work: str = "") -> Owner:
        return Owner(student, name, attempt=self.attempt, title=self.role or self.stem, work=work)


def _says_nothing(folder: str) -> bool:
    return titles.is_generic(folder) and not any(map(str.isdecimal, folder))


def attempt_of(version: Version) -> str:
    """Drafts come before the first version, and a final one after the last."""
    if version.date:
        return version.date
    if version.stage == DRAFT:
        return f"{version.number / 1000:g}"
    return {REVISED: "998", FINAL: "999"}.get(version.stage, f"{version.number:g}" if version.number else "")


def by_file(every: Sequence[Path]) -> dict[str, Owner]:
    """The ids are the files' names without their endings, or whole paths where two students' files share a name."""
    paths = [path for path in every if path.stem and not (path.is_about_the_class or path.role)]
    students = students_in([path.stem for path in paths])
    places = defaultdict(list)
    for path in paths:
        places[students[path.stem]].append(path)
    if any(
        len({path.folders for path in own}) > 1 or (own[1:] and titles.is_generic(name) and not name.isdecimal())
        for name, own in places.items()
    ):
        return {path.whole: path.owner(path.whole) for path in paths}
    return {path.whole: path.owner(students[path.stem]) for path in paths}


def students_in(names: Sequence[str]) -> dict[str, str]:
    """`Ann v2`, `Ann (1)` and `Ann - feedback` are Ann's. Where nobody has two, or one would have all, names stay."""
    students = {name: titles.student_in(name) for name in names}
    marked = {name: version.work for name in students if (version := titles.version_in(name)).is_marked}
    sizes = Counter(marked.values())
    is_a_systems_way = 2 * len(marked) > len(students) and len(sizes) > 1 and max(sizes.values()) <= MOST_COPIES
    if is_a_systems_way and not any(re.search(r"(?<!\d)\d{8}(?![-_T ]?\d)", name) for name in marked):
        students |= {name: work for name, work in marked.items() if not titles.is_generic(work) or work.isdecimal()}
    known = set(students.values())
    copies = Counter(titles.without_counter(name)[0] for name in known)
    for name, student in students.items():
        original, _, is_a_copy = titles.without_counter(student)
        if is_a_copy and original in known and copies[original] <= MOST_COPIES and not titles.is_generic(original):
            students[name] = original
        elif titles.hinted_role(student) and titles.without_roles(student) in known:
            students[name] = titles.without_roles(student)
    count = len(set(students.values()))
    has_versions = count < len(students) and (count > 1 or len(students) <= MOST_COPIES)
    return students if has_versions else {name: name for name in names}
