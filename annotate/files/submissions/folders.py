"""Each folder as a student's: which level of folders that is, and which level has assignments or attempts."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from annotate.files.submissions import titles
from annotate.files.submissions.paths import Path, attempt_of, by_file, students_in
from annotate.lms.names import Owner

# A level with so many times as many folders as the one above it has the students, and that one their classes.
STUDENTS_IN_A_CLASS = 1.5
# With so many folders for each student, those above them are assignments, and not classes.
WORKS_OF_A_STUDENT = 1.3
FILES_OF_A_STUDENT = 2.5

_NAME_AND_ID = re.compile(r"(.+?)\s*[(\[]([^\s()\[\]]{3,})[)\]]")
_NUMBERED = re.compile(r"(\D*?)(\d{1,2})")


class Folders:
    """`wanted` are the assignments that are known to be there, if any."""

    def __init__(self, paths: Sequence[Path], wanted: Collection[str]) -> None:
        self.depth = _depth_of_students([path for path in paths if not path.is_about_the_class] or paths, wanted)
        self.wanted = wanted
        self.beside = [path for path in paths if len(path.folders) <= self.depth]
        self.inside: dict[str, list[Path]] = defaultdict(list)
        for path in paths:
            if len(path.folders) > self.depth:
                self.inside[path.folders[self.depth]].append(path)

    @cached_property
    def works(self) -> dict[str, str]:
        """By path, the folder just below or above the student's, if there are several and most have the same."""
        paths, students = [path for own in self.inside.values() for path in own], len(self.inside)
        for at in (self.depth + 1, self.depth - 1):
            named = {path.whole: path.folders[at] for path in paths if 0 <= at < len(path.folders)}
            pairs = {(path.folders[self.depth], named[path.whole]) for path in paths if path.whole in named}
            counts = Counter(work for _, work in pairs)
            is_above_each = at < self.depth and len(pairs) > WORKS_OF_A_STUDENT * students
            is_below_most = at > self.depth and 2 * max(counts.values(), default=0) > students
            is_expected = not counts.keys().isdisjoint(self.wanted) or (self.wanted and is_below_most)
            if is_expected or (len(counts) > 1 and (is_above_each or is_below_most)):
                return named
        return {}

    @cached_property
    def names_and_ids(self) -> dict[str, tuple[str, str]]:
        """By folder. `Vale, Nora(nvale)` has both, if all are of that form."""
        students = students_in(list(self.inside))
        parts = {folder: part for folder, name in students.items() if (part := _NAME_AND_ID.fullmatch(name))}
        if len(parts) == len(students) and len({part[2] for part in parts.values()}) == len(set(students.values())):
            return {folder: (part[1], part[2]) for folder, part in parts.items()}
        return {folder: (name, name) for folder, name in students.items()}

    @cached_property
    def classes(self) -> set[str]:
        """The folders that hold several students, as one named `Late` may."""
        return {folder for folder, own in self.inside.items() if self._holds_students(folder, own)}

    def _holds_students(self, folder: str, paths: Sequence[Path]) -> bool:
        below = {(*path.folders, path.stem)[self.depth + 1] for path in paths if not path.is_about_the_class} - {""}
        if len(below) < 2 or (self.works and not below.isdisjoint(self.works.values()) and self._are_shared(below)):
            return False
        are_numbers = all(name.isdecimal() and len(name) > 2 for name in below)
        return not _are_people([folder]) and (are_numbers or _are_people(below))

    def _are_shared(self, works: Collection[str]) -> bool:
        return sum(any(self.works.get(path.whole) in works for path in own) for own in self.inside.values()) > 1

    @property
    def are_students(self) -> bool | None:
        """None where that cannot be told. Students' folders are many and hold a file or two, often of one name."""
        count, paths = len(self.inside) + len(self._loose), [path for own in self.inside.values() for path in own]
        if len(self.inside) < 2 - bool(self._loose) or 2 * len(self.classes) > len(self.inside):
            return False
        has_ids = any(name != student for name, student in self.names_and_ids.values())
        if has_ids or self.works or any(path.role for path in paths):
            return True
        places = defaultdict(set)
        for path in paths:
            places[path.stem].add(path.folders[self.depth])
        if 2 * (sum(stem in folders for stem, folders in places.items()) + len(self._loose)) > count:
            return False  # The files' own names are the same ids.
        names_recur = any(len(folders) > 1 and not stem.isdecimal() for stem, folders in places.items())
        single = sum(len({path.stem for path in own}) == 1 for own in self.inside.values()) + len(self._loose)
        if (names_recur and len(paths) <= FILES_OF_A_STUDENT * count) or (2 * single > count > 2):
            return True
        if not _are_people(self.inside):
            return False
        is_shared = any(2 * len(folders) > count for folders in places.values())
        return True if names_recur and is_shared else None

    @cached_property
    def _loose(self) -> dict[str, Owner]:
        """A file beside the folders is a student's by itself."""
        return by_file(self.beside)

    def owners(self, *, trusted: bool) -> dict[str, Owner]:
        """If the folders are `trusted` to be students', none is looked into for several."""
        owners = {path: owner._replace(name=owner.id) for path, owner in self._loose.items()}
        for folder, paths in self.inside.items():
            if folder in self.classes and not trusted:
                within = [path._replace(folders=path.folders[self.depth + 1 :]) for path in paths]
                owners |= Folders(within, ()).owners(trusted=True)
            else:
                owners |= {path.whole: self._owner(folder, path) for path in paths}
        return _numbered_works_as_attempts(owners)

    def _owner(self, folder: str, path: Path) -> Owner:
        (name, student), work = self.names_and_ids[folder], self.works.get(path.whole, "")
        if not work and any(other.folders[: self.depth] != path.folders[: self.depth] for other in self.inside[folder]):
            student = "/".join(path.folders[self.depth - 1 : self.depth + 1])  # Two classes have one of this name.
        is_marked = titles.student_in(folder) != folder and folder not in (name, student)
        attempt = attempt_of(titles.version_in(folder)) if is_marked else path.attempt
        return path.owner(student, name, work)._replace(attempt=attempt)


def _depth_of_students(paths: Sequence[Path], wanted: Collection[str]) -> int:
    """Theirs is the first folder in which the paths differ, unless those are a few classes or assignments."""

    def names(depth: int) -> set[str]:
        return {path.folders[depth] for path in paths if len(path.folders) > depth}

    depth = 0
    while all(len(path.folders) > depth for path in paths) and len(names(depth)) == 1:
        depth += 1
    if not names(depth) or (not names(depth).isdisjoint(wanted) and not names(depth + 1) and depth):
        shared = ["" if folder in wanted else folder for folder in paths[0].folders[:depth]]
        has_assignment = bool(paths[0].attempt) and not names(depth) and "" not in shared
        return _depth_of_the_only_student(shared, has_assignment)
    if len(names(depth + 1)) < 2 or any(len(path.folders) == depth + 1 for path in paths):
        return depth
    upper, lower = names(depth), names(depth + 1)
    if _are_people(upper) != _are_people(lower):
        return depth + _are_people(lower)
    return depth + (len(lower) >= STUDENTS_IN_A_CLASS * len(upper))


def _depth_of_the_only_student(folders: Sequence[str], has_assignment: bool) -> int:
    """A system that keeps versions has them under the assignment, and that under the student."""
    people = [at for at, folder in enumerate(folders) if _are_people([folder])]
    telling = [at for at, folder in enumerate(folders) if not titles.is_generic(folder) or folder.isdecimal()]
    return next(iter([*people[-1:], *(telling[-2:] if has_assignment else telling[-1:]), max(len(folders) - 1, 0)]))


def _are_people(names: Collection[str]) -> bool:
    bare = (part[1] if (part := _NAME_AND_ID.fullmatch(name)) else name for name in map(titles.student_in, names))
    return sum(map(titles.is_a_person, bare)) >= 0.8 * len(names) > 0


def _numbered_works_as_attempts(owners: Mapping[str, Owner]) -> dict[str, Owner]:
    """Whatever word comes before the number, if most have only the first, the others are later attempts."""
    students = Counter(work for _, work in {(owner.id, owner.work) for owner in owners.values() if owner.work})
    parts = {work: part for work in students if (part := _NUMBERED.fullmatch(work)) and not titles.is_question(work)}
    if len(parts) < len(students) or len({part[1] for part in parts.values()}) != 1:
        return dict(owners)
    first, *later = sorted(parts, key=lambda work: int(parts[work][2]))
    if not titles.is_upload(first) and any(2 * students[work] > students[first] for work in later):
        return dict(owners)
    numbers = {work: part[2] for work, part in parts.items()}
    return {path: owner._replace(work="", attempt=numbers.get(owner.work, "")) for path, owner in owners.items()}
