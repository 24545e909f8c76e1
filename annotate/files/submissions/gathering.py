"""The files of a zip or a folder become a table, with a row for each student, or for each student and assignment."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from annotate.domain import plain
from annotate.errors import option, some
from annotate.files import documents
from annotate.files.source import Source
from annotate.files.submissions import titles, versions
from annotate.files.submissions.layouts import FILE, FOLDER, Layout
from annotate.files.submissions.limiting import LimitedReader
from annotate.files.submissions.manifests import Manifest
from annotate.files.submissions.members import Member
from annotate.files.submissions.opening import TOO_LONG, opened
from annotate.files.submissions.versions import OTHER_VERSION, Handed
from annotate.files.table import FILES, MAX_ESSAY_CHARACTERS, NAME, QUESTION, Known, Original, Row, Table
from annotate.files.times import Calendar
from annotate.lms.names import Owner

ATTACHED, OTHER_FILES = "a file beside the typed answer", "Other files"


@dataclass
class _Student:
    """`typed` has the answers that a list of the class gives for them, by heading."""

    id: str
    name: str = ""
    files: list[Handed] = field(default_factory=list)
    typed: dict[str, str] = field(default_factory=dict)

    @cached_property
    def works(self) -> dict[str, list[Handed]]:
        """Their files, by assignment or question."""
        by_work: dict[str, list[Handed]] = {heading: [] for heading in self.typed}
        unnamed = min(self.typed) if len(self.typed) == 1 else OTHER_FILES
        for file in self.files:
            if file.owner.work or not (file.left_out or file.is_empty):
                by_work.setdefault(file.owner.work or unnamed, []).append(file)
        return by_work


@dataclass
class _Work:
    """What one student handed in for one assignment. The `kept` files are those that make its `text`."""

    student: _Student
    name: str
    files: Sequence[Handed]
    kept: Sequence[Handed]
    text: str

    @property
    def cells(self) -> list[str]:
        paths = "\n".join(file.original.path for file in self.files if not file.left_out)
        return [self.student.id, self.text, self.student.name, paths, self.name]

    @property
    def originals(self) -> list[Original]:
        return list(filter(_is_more_than_text, (file.as_stored() for file in self.files)))

    @property
    def has_other_versions(self) -> bool:
        is_sure = not any(file.is_in_doubt for file in self.kept)
        return is_sure and any(file.left_out == OTHER_VERSION for file in self.files)

    @property
    def is_joined(self) -> bool:
        return sum(bool(file.text) and not file.left_out for file in self.kept) > 1


def read_submissions(source: Source, members: Sequence[Member], layout: Layout, manifest: Manifest | None) -> Table:
    students = _read_all(source, members, layout)
    if manifest:
        students = _as_listed(students, manifest)
    works = list(_works(source, students, layout))
    repeaters = [work.student.id for work in works if work.has_other_versions]
    columns = ["essay_id", "essay"]
    if any(work.name for work in works):
        columns += [NAME, FILES, QUESTION]
    elif layout.one_per != FILE or manifest or repeaters:
        columns += [NAME, FILES]
    rows = [Row(number, work.cells[: len(columns)]) for number, work in enumerate(works, 1)]
    about = f"The students and their ids are from {manifest.path!r}." if manifest else layout.download.about
    if joiners := [work.student.id for work in works if work.is_joined]:
        about += f" Students whose several files make one essay: {len(joiners):,} ({some(joiners)})."
    warnings = [layout.download.caution, _of_repeaters(repeaters, source), _of_unused(members, layout, manifest)]
    known = Known(0, 1, about=about, one_per=layout.one_per)
    originals = {number: work.originals for number, work in enumerate(works, 1)}
    return Table(source, columns, lambda: iter(rows), known, originals, list(filter(None, warnings)))


def _works(source: Source, students: Sequence[_Student], layout: Layout) -> Iterator[_Work]:
    """Every student has one for each assignment, even if they handed in nothing for it."""
    versions.set_aside_others([student.files for student in students])
    is_one_essay = source.one_per == FOLDER and not source.question  # The lead has said so.
    if layout.one_per == FOLDER and not is_one_essay:
        _tell_works_apart(students, source.question)
    dates = [date for student in students for file in student.files for date in (file.owner.attempt, file.version.date)]
    choose = partial(
        versions.choose,
        calendar=Calendar(dates),
        cumulative=layout.download.cumulative,
        first=source.attempts == "first",
    )
    names = dict.fromkeys(name for student in students for name in student.works)
    is_expected = bool(source.question or source.works) and names.keys() - {OTHER_FILES}
    has_works = (len(names) > 1 or is_expected) and not is_one_essay
    for student in students:
        if has_works:
            for name in names:
                kept = choose(files := student.works.get(name, []))
                yield _Work(student, name, files, kept, _text(kept, student.typed.get(name, "")))
        else:
            kept = [file for files in student.works.values() for file in choose(files)]
            yield _Work(student, "", student.files, kept, _text(kept, "\n\n".join(student.typed.values())))


def _read_all(source: Source, members: Sequence[Member], layout: Layout) -> list[_Student]:
    owners, students = layout.download.owners, dict[str, _Student]()
    together = Counter((owner.id, owner.attempt) for owner in owners.values())
    with closing(LimitedReader()) as reader:
        for member in members:
            if (owner := owners.get(member.path)) is None:
                continue
            student = students.setdefault(owner.id, _Student(owner.id, owner.name))
            if not member.is_folder:
                file = opened(reader, member, owner, source.encoding, together[owner.id, owner.attempt] == 1)
                student.files.append(file)
                if (file.owner.id, file.owner.name) != (owner.id, owner.name):
                    student.id, student.name = file.owner.id, file.owner.name
    return list(students.values())


def _as_listed(students: Sequence[_Student], manifest: Manifest) -> list[_Student]:
    """Each member of a group has its files. Files that the list does not name keep their own id."""
    by_key, listed = {student.id: student for student in students}, dict[str, _Student]()
    for entry in manifest.students:
        student = listed.setdefault(entry.id, _Student(entry.id, entry.name))
        student.typed |= entry.typed
        student.files += [replace(file) for file in by_key[entry.key].files] if entry.key else []
    named = {entry.key for entry in manifest.students}
    return [*listed.values(), *(student for student in students if student.id not in named)]


def _tell_works_apart(students: Sequence[_Student], wanted: str | None) -> None:
    """If most have several files, and one of a name that most have, those may be two assignments, or one and notes."""

    def pieces(student: _Student) -> list[Handed]:
        own = (file for file in student.files if not (file.left_out or file.is_empty or file.is_addition))
        return [file for file in own if not file.version.is_marked or not titles.is_generic(file.version.work)]

    if any(file.owner.work for student in students for file in student.files):
        return
    names = [{file.version.work for file in pieces(student)} for student in students]
    counts = Counter(name for own in names for name in own)
    usual = {name for name, count in counts.items() if 2 * count > max(len(students), 2)}
    usual |= {name for name in counts if wanted and plain(name) == plain(wanted)}
    if usual and 2 * sum(len(own) > 1 for own in names) > len(students):
        for file in (file for student in students for file in student.files if not file.left_out):
            file.owner = file.owner._replace(work=file.version.work if file.version.work in usual else OTHER_FILES)


def _text(kept: Sequence[Handed], typed: str) -> str:
    """A typed answer is the essay, unless it is so short beside the files that it may only point to them."""
    text = versions.joined(kept)
    if len(text) > MAX_ESSAY_CHARACTERS:
        kept[-1].original = kept[-1].original._replace(fault=TOO_LONG)
        return ""
    if not typed.strip():
        return text
    for file in kept:
        if len(text) > len(typed) or file.original.fault:
            file.is_in_doubt = file.shares(Handed(Owner(""), Original("", None), typed))[0] < versions.THE_SAME
        file.left_out = "" if file.is_in_doubt else ATTACHED
    return typed


def _is_more_than_text(original: Original) -> bool:
    is_plain = original.path.lower().endswith(documents.PLAIN)
    return bool(original.fault or original.left_out or (original.content and not is_plain))


def _of_repeaters(ids: Sequence[str], source: Source) -> str:
    if not ids:
        return ""
    which = f"The {source.attempts or 'latest'} of each is kept; {option('attempts')} chooses."
    return f"Students with several attempts: {len(ids):,} ({some(ids)}). {which}"


def _of_unused(members: Sequence[Member], layout: Layout, manifest: Manifest | None) -> str:
    used = {*layout.download.owners, manifest and manifest.path}
    unused = [member.path for member in members if member.path not in used and not member.is_folder]
    unused = [repr(path) for path in unused if not path.endswith("index.html")]
    return f"Files that are no student's, and are left out: {some(unused)}." if unused else ""
