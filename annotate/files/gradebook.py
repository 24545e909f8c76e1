"""Where Canvas's gradebook and Moodle's grading worksheet have their students, grades and maximum."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice
from pathlib import Path

from annotate.errors import AnnotateError, option
from annotate.files.grid import Grid, readings
from annotate.files.source import Source
from annotate.files.table import HEADER_SEARCH_ROWS
from annotate.rubric import plain

CANVAS, MOODLE = "Canvas", "Moodle"

# "Participant 7300", with the word in any language.
PARTICIPANT = re.compile(r"[^\W\d_]\D*?(\d+)")
_ASSIGNMENT = re.compile(r"(.*?)\s*\((\d+)\)", re.DOTALL)
_NUMBER = re.compile(r"(\d+|\d{1,3}(?:[,. \xa0\u202f]\d{3})+(?=[.,]))(?:[.,](\d+))?")
_CANVAS_IDENTITY = {"student", "lastname", "firstname", "id", "sisuserid", "sisloginid", "integrationid"}
_CANVAS_PLACE = ("section", "rootaccount")
COMPLETE, INCOMPLETE = "complete", "incomplete"
# So many grades, all of them nothing or full marks, are a sign of an assignment that is complete or incomplete.
_TELLING_GRADES = 3
# Moodle's own after the maximum: whether the grade can be changed, and two dates.
_COLUMNS_AFTER_MAXIMUM = 3


def number_in(cell: str) -> Decimal | None:
    """`10`, `10.00`, `10,00` or `1,000.00`."""
    found = _NUMBER.fullmatch(cell.strip())
    if found is None:
        return None
    whole = re.sub(r"\D", "", found[1])
    return Decimal(f"{whole}.{found[2] or 0}")


def scale_in(cell: str) -> list[str]:
    """The labels of a Moodle scale, lowest first. There are none where the cell has a maximum."""
    labels = [label.strip() for label in re.split(r"[\r\n,]+", cell) if label.strip()]
    return labels if len(labels) > 1 and number_in(cell) is None else []


@dataclass(frozen=True)
class Line:
    """A student's row. `at` is its place in the grid."""

    at: int
    id: str
    name: str
    cells: Sequence[str]


@dataclass(frozen=True)
class Gradebook:
    """`limits` has each column that could take the grades, with its maximum or its scale as the file spells it.

    `identity` has the columns that could tell who a student is.
    """

    source: Source
    system: str
    grid: Grid
    header_at: int
    lines: Sequence[Line]
    identity: Sequence[int]
    limits: dict[int, str]

    @property
    def header(self) -> list[str]:
        return [" ".join(cell.split()) for cell in self.grid.rows[self.header_at]]

    @property
    def assignments(self) -> list[str]:
        return [self.header[column] for column in self.limits]

    def called(self, name: str) -> list[int]:
        """The columns with this heading, or else with this title or this number of Canvas's."""
        exact = [column for column in self.limits if self.header[column] == name]
        return exact or [column for column in self.limits if plain(name) in _names_of(self.header[column])]

    def likely(self, project_name: str) -> int | None:
        """The only column that there is, or the only one that is named as the project is."""
        found = list(self.limits) if len(self.limits) == 1 else self.called(project_name)
        return found[0] if len(found) == 1 else None

    def column(self, assignment: str | None, project_name: str) -> int:
        found = self.called(assignment) if assignment else [self.likely(project_name)]
        if len(found) == 1 and found[0] is not None:
            return found[0]
        listing = ", ".join(map(repr, self.assignments))
        if assignment and not found:
            raise self.source.error(f"there is no assignment {assignment!r}; choose from {listing}", field="assignment")
        cause = f"the grades could go in any of {listing}; choose one with {option('assignment')}"
        raise self.source.error(cause, field="assignment")

    def says_complete(self, column: int) -> bool:
        """Whether Canvas's own words show that the assignment is only complete or incomplete."""
        words = {line.cells[column].strip().casefold() for line in self.lines}
        return self.system == CANVAS and not words.isdisjoint((COMPLETE, INCOMPLETE))

    def may_be_complete(self, column: int) -> bool:
        """Canvas gives such an assignment's grades as numbers too, and they are then nothing or full marks."""
        maximum = number_in(self.limits[column])
        grades = [grade for line in self.lines if (grade := number_in(line.cells[column])) is not None]
        is_all_or_nothing = len(grades) >= _TELLING_GRADES and set(grades) <= {0, maximum}
        return self.system == CANVAS and (maximum in (0, 1) or is_all_or_nothing)

    def cut_to(self, column: int, graded: Collection[int]) -> Grid:
        """Only this assignment, and the lines at these places. Canvas imports every cell, also over a newer grade."""
        about_students = {*self.identity, *(at for at, name in enumerate(self.header) if plain(name) in _CANVAS_PLACE)}
        kept, left_out = sorted({*about_students, column}), {line.at for line in self.lines} - set(graded)
        rows = [
            row if at < self.header_at else [row[each] for each in kept if each < len(row)]
            for at, row in enumerate(self.grid.rows)
            if at not in left_out
        ]
        return replace(self.grid, rows=rows)

    def comments_column(self, grades: int) -> int | None:
        """Moodle puts it last, after the date of the grade, which is a dash until there is one."""
        last = len(self.header) - 1
        is_there = self.system == MOODLE and last > grades + 1 + _COLUMNS_AFTER_MAXIMUM
        return last if is_there and not all(_could_be_a_date(line.cells[last]) for line in self.lines) else None


def read_gradebook(source: Source) -> Gradebook:
    for grid in readings(source):
        for at in range(min(len(grid.rows), HEADER_SEARCH_ROWS)):
            found = _canvas(source, grid, at) or _moodle(source, grid, at)
            if found:
                return found
    raise source.error(
        "this is not a gradebook that can be filled in; give the CSV from Canvas's Grades, Export, or from Moodle's "
        "Download grading worksheet, with its students in it"
    )


def check_csv_name(out: Path) -> None:
    if out.suffix.lower() != ".csv":
        raise AnnotateError(f"{out}: Canvas and Moodle take a gradebook as CSV, so end the name in .csv.")


def _names_of(heading: str) -> set[str]:
    parts = _ASSIGNMENT.fullmatch(heading)
    return {plain(each) for each in (heading, *(parts.groups() if parts else ()))}


def _could_be_a_date(cell: str) -> bool:
    return cell.strip() == "-" or (len(cell) < 60 and bool(re.search(r"\d\d:\d\d|\d:\d\d [AP]M", cell, re.IGNORECASE)))


def _body(grid: Grid, header_at: int) -> dict[int, list[str]]:
    """The rows that hold something, by their place, each at least as wide as the header."""
    header = grid.rows[header_at]
    return {
        at: row + [""] * (len(header) - len(row))
        for at, row in enumerate(grid.rows)
        if at > header_at and row != header and any(cell.strip() for cell in row)
    }


def _canvas(source: Source, grid: Grid, header_at: int) -> Gradebook | None:
    header = grid.rows[header_at]
    names = [plain(cell) for cell in header]
    name_columns = [at for at, name in enumerate(names) if name in ("student", "lastname", "firstname")]
    if not (name_columns and "id" in names and "section" in names):
        return None
    identity = [at for at, name in enumerate(names) if name in _CANVAS_IDENTITY]
    lines: list[Line] = []
    maximums = [""] * len(header)
    for at, cells in _body(grid, header_at).items():
        name = ", ".join(cells[column].strip() for column in name_columns if cells[column].strip())
        student_id = cells[names.index("id")].strip()
        # The row of maximums is known by its place too, since its words may be translated.
        is_above_students = not lines and not student_id and any(map(number_in, cells[max(identity) + 1 :]))
        if plain(name) == "pointspossible" or is_above_students:
            maximums = cells
        elif any(cells[column].strip() for column in identity):
            lines.append(Line(at, student_id, name, cells))
    others = [at for at in range(len(header)) if at not in identity and names[at] not in (*_CANVAS_PLACE, "")]
    columns = (
        [at for at in others if _ASSIGNMENT.fullmatch(header[at].strip())]
        or [at for at in others if number_in(maximums[at]) is not None]
        or [at for at in others if not re.search(r"(current|final|override) (score|points|grade)", header[at].lower())]
    )
    if not columns:
        raise source.error("it has no assignment's column; publish the assignment in Canvas, and export again")
    return Gradebook(source, CANVAS, grid, header_at, lines, identity, {at: maximums[at].strip() for at in columns})


def _moodle(source: Source, grid: Grid, header_at: int) -> Gradebook | None:
    """Its headings are in the teacher's language, so its columns are known by what they hold."""
    header = grid.rows[header_at]
    if sum(bool(cell.strip()) for cell in header) < 3 or PARTICIPANT.fullmatch(header[0].strip()):
        return None
    below = (row for row in islice(grid.rows, header_at + 1, None) if any(cell.strip() for cell in row))
    if not PARTICIPANT.fullmatch(next(below, [""])[0].strip()):
        return None
    body = _body(grid, header_at)
    numbers = {at: PARTICIPANT.fullmatch(cells[0].strip()) for at, cells in body.items()}
    rows = {at: (found[1], body[at]) for at, found in numbers.items() if found}
    columns = _grade_columns(header, [cells for _, cells in rows.values()])
    if not columns:
        return None
    # Blind marking leaves out the names, and the second column is then a status that many share.
    has_names = columns[0] > 2 and len({cells[1] for _, cells in rows.values()}) > len(rows) / 2
    lines = [Line(at, number, cells[1].strip() if has_names else "", cells) for at, (number, cells) in rows.items()]
    limits = {column: lines[0].cells[column + 1].strip() for column in columns}
    return Gradebook(source, MOODLE, grid, header_at, lines, range(columns[0]), limits)


def _grade_columns(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int]:
    """Those that hold nothing but grades, and are followed by one maximum or one scale for everyone."""
    names = [plain(cell) for cell in header]
    for at in range(1, len(names) - 1):
        if names[at] == "grade" and names[at + 1] in ("maximumgrade", "scale"):
            return [at]
    found = []
    for at in range(1, len(header) - 1 - _COLUMNS_AFTER_MAXIMUM):
        limits = {cells[at + 1].strip() for cells in rows}
        grades = {cells[at].strip() for cells in rows} - {"", "-"}
        limit = min(limits)
        are_points = number_in(limit) is not None and None not in map(number_in, grades)
        are_labels = bool(scale_in(limit)) and grades <= set(scale_in(limit))
        if len(limits) == 1 and (are_points or are_labels):
            found.append(at)
    return found
