"""The files of a zip or a folder become a table, with a row for each student, or for each student and assignment."""

from collections import Counter
from collections.abc import Sequence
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


def read_submissions(source: Source, members: Sequence[Member], layout: Layout, manifest: Manifest | None) -> Table:
    download, students = layout.download, _read_all(source, members, layout)
    students = _as_listed(students, manifest) if manifest else students
    versions.set_aside_others([student.files for student in students])
    is_one_essay = source.one_per == FOLDER and not source.question
    if layout.one_per == FOLDER and not is_one_essay:
        _tell_works_apart(students, source.question)
    every = [file for student in students for file in student.files]
    calendar = Calendar([date for file in every for date in (file.owner.attempt, file.version.date)])
    works = list(dict.fromkeys(work for student in students for work in student.works))
    has_works = len(works) > 1 and not is_one_essay
    choose = partial(
        versions.choose, calendar=calendar, cumulative=download.cumulative, first=source.attempts == "first"
    )
    rows, originals, repeaters, joiners = list[Row](), {}, [], []
    for student in students:
        for work in works if has_works else [""]:
            files = student.works.get(work, []) if has_works else student.files
            kept = [file for own in (student.works.values() if is_one_essay else [files]) for file in choose(own)]
            text = _text(kept, student.typed.get(work, "") if has_works else "".join(student.typed.values()))
            paths = "\n".join(file.original.path for file in files if not file.left_out)
            rows.append(Row(len(rows) + 1, [student.id, text, student.name, paths, work]))
            originals[len(rows)] = [stored for file in files if _is_more_than_text(stored := file.as_stored())]
            if not any(file.is_in_doubt for file in kept):
                repeaters += [student.id] * any(file.left_out == OTHER_VERSION for file in files)
            joiners += [student.id] * (sum(bool(file.text) and not file.left_out for file in kept) > 1)
    has_names = layout.one_per != FILE or bool(manifest or repeaters or has_works)
    columns = ["essay_id", "essay", NAME, FILES, QUESTION][: 5 if has_works else 4 if has_names else 2]
    rows = [Row(number, cells[: len(columns)]) for number, cells in rows]
    about = f"The students and their ids are from {manifest.path!r}." if manifest else download.about
    if joiners:
        about += f" Students whose several files make one essay: {len(joiners):,} ({some(joiners)})."
    warnings = [download.caution, _of_repeaters(repeaters, source), _of_unused(members, layout, manifest)]
    known = Known(0, 1, about=about, one_per=layout.one_per)
    return Table(source, columns, lambda: iter(rows), known, originals, list(filter(None, warnings)))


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
