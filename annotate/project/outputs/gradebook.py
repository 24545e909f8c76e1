"""The LMS's own gradebook, with the grades filled in and every other cell as it came."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from html import escape

from annotate.errors import AnnotateError
from annotate.files.gradebook import CANVAS, MOODLE, Gradebook, Line, number_in, scale_in
from annotate.files.writing import Sheet
from annotate.project.outputs import pairing, student_comments
from annotate.project.outputs.conversion import Graded, conversion
from annotate.project.reads.roster import name_in
from annotate.project.reads.scorebook import MACHINE, delivered
from annotate.project.receipts import start_of
from annotate.store import roster
from annotate.store.database import Store
from annotate.store.projects import Project

NOT_HERE = "In the gradebook, but not in this project, so left as they were"
NOT_THERE = "In this project, but not in the gradebook"
NO_SCORE = "With no score yet, so left as they were"
CODED = "With a condition code and no score, so left as they were"
EXCUSED = "Excused or not assigned in the gradebook, so left as they were"
REPLACED = "Had another grade in the gradebook, which is replaced"
RENAMED = "Have another name in this project, so check that this is the right gradebook"
COMMENTED = "Had a comment in the worksheet already, which stays"


@dataclass(frozen=True)
class Choices:
    """Each is needed only where the file and the rubric leave it open. `grades` has a grade for each score."""

    assignment: str | None = None
    trait: str | None = None
    out_of: str | None = None
    grades: Mapping[str, str] = field(default_factory=dict)
    with_comments: bool = False


@dataclass(frozen=True)
class Filled:
    """`named` has the students whom the lead should know about, under what is to be known."""

    book: Gradebook
    summary: str
    named: Mapping[str, Sequence[str]]

    @property
    def content(self) -> bytes:
        return self.book.grid.as_csv()

    @property
    def sheet(self) -> Sheet:
        header, *rows = self.book.grid.rows[self.book.header_at :]
        return Sheet(header, [(row + [""] * len(header))[: len(header)] for row in rows if row])

    @property
    def warnings(self) -> list[str]:
        said = [f"{what} ({len(names):,}): {'; '.join(names)}." for what, names in self.named.items()]
        if self.book.system == MOODLE and self.book.grid.separator != ",":
            said.append("This file is not separated by commas, as Moodle's own is. Choose its separator as you upload.")
        return said


def scores_to_convert(store: Store, project: Project, trait: str | None) -> list[str]:
    with delivered(store, project.id) as (_, scorebook, entries):
        return Graded.of(project.reported, trait).scores([scorebook.score(entry).points for entry in entries])


def fill(store: Store, project: Project, book: Gradebook, choices: Choices) -> Filled:
    with delivered(store, project.id) as (db, scorebook, entries):
        students = roster.of_entries(db, entries)
        comments = student_comments.by_student(db, scorebook.ledger, entries) if choices.with_comments else None
    project, scores = scorebook.ledger.project, list(map(scorebook.score, entries))
    paired = pairing.pair(book, students, project.is_numbered)
    column, graded = book.column(choices.assignment, project.name), Graded.of(project.reported, choices.trait)
    possible = graded.scores([score.points for score in scores])
    converted = conversion(graded, possible, _limit(book, column, choices), _decimal_mark(book), choices.grades)
    filling, sources = _Filling(book, column), []
    for line in book.lines:
        place = paired.places.get(line.at)
        if place is None:
            filling.name(NOT_HERE, line)
            continue
        if pairing.is_named_otherwise(line, students[place]):
            filling.name(RENAMED, line)
        score = graded.score(scores[place].points)
        if score is None:
            filling.name(CODED if scores[place].code else NO_SCORE, line)
        elif filling.grade(line, converted.grades[score]):
            sources.append(scores[place].source)
        if comments:
            filling.comment(line, comments[place])
    for place in sorted(set(range(len(students))) - set(paired.places.values())):
        filling.named[NOT_THERE].append(_called(name_in(students[place].columns), students[place].id))
    summary = (
        f"Filled in {book.header[column]!r} for {len(sources):,} of the {len(book.lines):,} students in this "
        f"{book.system} file, matched by {paired.by}. The machine scored {sources.count(MACHINE):,} of them. "
        f"{converted}"
    )
    return Filled(replace(book, grid=replace(book.grid, rows=filling.rows)), summary, dict(filling.named))


class _Filling:
    def __init__(self, book: Gradebook, column: int) -> None:
        self.book, self.column = book, column
        self.rows = [list(row) for row in book.grid.rows]
        self.named: dict[str, list[str]] = defaultdict(list)

    def name(self, what: str, line: Line, detail: str = "") -> None:
        self.named[what].append(_called(line.name, line.id) + detail)

    def grade(self, line: Line, grade: str) -> bool:
        """Returns whether the student then has this grade."""
        old = line.cells[self.column].strip()
        if self.book.system == CANVAS and old.upper() in ("EX", "N/A"):
            self.name(EXCUSED, line)
            return False
        if old == grade or (number_in(old) is not None and number_in(old) == number_in(grade)):
            return True
        if old not in ("", "-"):
            self.name(REPLACED, line, f", from {start_of(old)} to {grade}")
        self._put(line, self.column, grade)
        return True

    def comment(self, line: Line, comments: Sequence[str]) -> None:
        """Moodle takes the cell for HTML."""
        column = self.book.comments_column(self.column)
        html = "".join(f"<p>{escape(each)}</p>" for comment in comments for each in comment.splitlines())
        if not html or html == line.cells[column]:
            return
        if line.cells[column].strip():
            self.name(COMMENTED, line)
        else:
            self._put(line, column, html)

    def _put(self, line: Line, column: int, cell: str) -> None:
        row = self.rows[line.at]
        row += [""] * (column + 1 - len(row))
        row[column] = cell


def _called(name: str, student_id: str) -> str:
    return start_of(f"{name} ({student_id})" if name and student_id else name or student_id, 120)


def _limit(book: Gradebook, column: int, choices: Choices) -> str:
    own = book.limits[column]
    if not choices.out_of:
        return own
    wanted = number_in(choices.out_of)
    if not wanted:
        raise AnnotateError(f"The maximum {choices.out_of[:40]!r} is not a number above 0.")
    if scale_in(own) or number_in(own) not in (None, 0, wanted):
        raise AnnotateError(f"The file says what this assignment is out of ({start_of(own)}), so leave out --out-of.")
    return choices.out_of


def _decimal_mark(book: Gradebook) -> str:
    """As the file's maximums have it, or else as spreadsheets do that separate by semicolons."""
    for limit in book.limits.values():
        mark = limit.rstrip("0123456789")[-1:]
        if number_in(limit) is not None and mark in (".", ","):
            return mark
    return "," if book.grid.separator == ";" else "."
