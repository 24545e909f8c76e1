"""A table of text cells, how its header is found, and someone else's table cell for cell."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, pairwise
from typing import NamedTuple

from annotate.domain import plain
from annotate.errors import start_of
from annotate.files.source import Source

MAX_ROWS = 1_000_000
MAX_ESSAY_CHARACTERS = 200_000
HEADER_SEARCH_ROWS = 30
MAX_HEADER_LENGTH, LONG_NAME = 300, 15

# Usual column names, the surest first.
ID_NAMES = ("essayid", "responseid", "textid", "submissionid", "id", "studentid", "candidateid", "filename")
TEXT_NAMES = (
    "essay",
    "essays",
    "essaytext",
    "fulltext",
    "text",
    "response",
    "responsetext",
    "studentresponse",
    "answer",
    "body",
)
SCORE_NAMES = ("score", "finalscore", "domain1score", "overall", "rating", "mark")
# The columns that a download of submissions gets: the student's name, and their files' paths, one on each line.
NAME, FILES = "name", "files"
QUESTION = "question"  # Where it has several assignments.
_VALUES = [
    re.compile(kind)
    for kind in (r"[^@\s]+@[^@\s]+\.\w+$", r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}.{1,3}\d:\d\d", "<(p|div)[ >]")
]
_PERSON = re.compile(r"[A-Z][^\W\d_]+,? [A-Z][^\W\d_]+")
_ASKS_A_NAME = re.compile(r"(?i)na+m|nom|navn|student|pupil|alumn|schüler")
_LONG_NUMBER = re.compile(r"\d{3,}$")
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|\t)")
_NEGATIVE_NUMBER = re.compile(r"-[1-9]\d{0,5}(\.\d*[1-9])?|-0\.\d*[1-9]")


class Row(NamedTuple):
    """`number` is the row as a spreadsheet would show it."""

    number: int
    cells: list[str]


Rows = Callable[[], Iterator[Row]]


class Figure(NamedTuple):
    """Something that a reader sees and the text lacks. Two with one `key` are the same, as a template's logo is."""

    cause: str
    key: str = ""


class Original(NamedTuple):
    """A file as it was handed in, with why its text cannot stand for it. A table's cell has no content.

    `figures` become a `fault` unless the whole class has them. `left_out` has what is not in the essay, by kind.
    """

    path: str
    content: bytes | None
    fault: str = ""
    figures: Sequence[Figure] = ()
    left_out: Mapping[str, str] = {}


class Known(NamedTuple):
    """The columns that are known from the system that wrote a table, and a sentence that names the system.

    `maxima` are those of the score columns. `one_per` and `question` are what was chosen, in words that last.
    `tasks` has the question that a column of answers is for, by its heading.
    """

    id: int | None = None
    text: int | None = None
    scores: Sequence[int] = ()
    about: str = ""
    maxima: Mapping[int, str] = {}
    one_per: str | None = None
    question: str | None = None
    tasks: Mapping[str, str] = {}


@dataclass(frozen=True)
class Table:
    """`rows()` reads the file afresh, so a table of any length takes little memory. `originals` are by row."""

    source: Source
    columns: list[str]
    rows: Rows
    known: Known = field(default_factory=Known)
    originals: Mapping[int, Sequence[Original]] = field(default_factory=dict)
    warnings: Sequence[str] = ()

    def column(self, name: str, field: str | None = None) -> int:
        """The place of the column that the user means by this name, which they gave as `field`."""
        if name in self.columns:
            return self.columns.index(name)
        if len(found := self.named([plain(name)])) == 1:
            return found[0]
        # A question is a long heading to type. Its points may have the same, with more after it.
        spellings = {
            at: (plain(column), plain(re.sub(r"^\d+: ", "", column))) for at, column in enumerate(self.columns)
        }
        long = (at for at, column in enumerate(self.columns) if len(column) > 40 or len(column.split()) > 3)
        begun = [at for at in long if plain(name) and any(own.startswith(plain(name)) for own in spellings[at])]
        if begun and all(self.columns[at].startswith(f"{self.columns[begun[0]]} [") for at in begun[1:]):
            return begun[0]
        raise self.source.error(f"there is no column {name!r}; the columns are {self.listing()}", field=field)

    def heading(self, at: int | None) -> str | None:
        return None if at is None else self.columns[at]

    def named(self, names: Collection[str]) -> list[int]:
        """Columns with one of these plain names, counting `essay (2)` as a second `essay`."""
        bare = [plain(re.sub(r" \(\d+\)$", "", column)) for column in self.columns]
        return [index for index, name in enumerate(bare) if name in names]

    def only(self, keeps: Callable[[Row], bool]) -> "Table":
        return replace(self, rows=lambda: filter(keeps, self.rows()))

    def changed(self, change: Callable[[list[str]], list[str]]) -> "Table":
        return replace(self, rows=lambda: (Row(number, change(cells)) for number, cells in self.rows()))

    def listing(self, indexes: Sequence[int] | None = None) -> str:
        return ", ".join(repr(start_of(self.columns[index], 80)) for index in indexes or range(len(self.columns)))


def check_row_count(source: Source, rows: int) -> None:
    if rows > MAX_ROWS:
        raise source.error(f"it has more rows than the limit of {MAX_ROWS:,}")


def known_names(row: Row, expected: Collection[str]) -> int:
    """How many cells of the row are usual column names, or names that the user gave."""
    names = {*ID_NAMES, *TEXT_NAMES, *SCORE_NAMES, *map(plain, expected)}
    return sum(plain(cell) in names for cell in row.cells if len(cell) <= MAX_HEADER_LENGTH)


def filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def find_header(rows: Iterator[Row], expected: Collection[str]) -> Row | None:
    """The first row that is as wide as the table, or has the most known names. Titles lie above it."""
    head = list(islice(filter(filled, rows), HEADER_SEARCH_ROWS))
    if not head:
        return None
    width = max(Counter(map(filled, head)).items(), key=lambda seen: (seen[1], seen[0]))[0]
    headers = [row for row in head if filled(row) >= width - 1 and (filled(row) > 1 or width == 1)]
    # A student's row may have a usual name too, such as the type `essay`.
    headers = [row for row in headers if not _is_a_students(row, head)] or headers[:1]
    best = max(headers, key=lambda row: known_names(row, expected))
    if best is not headers[0] and not known_names(best, [name for name in expected if len(name) <= LONG_NAME]):
        # A question that is asked for by name may stand in each student's row.
        return next(row for row in headers if filled(row) >= filled(best))
    if known_names(best, expected):
        # A last, short title such as "Essays" must not win over the header just below it.
        below = next((row for row in headers if row.number > best.number), best)
        return below if filled(best) == 1 and known_names(below, expected) else best
    return next((row for row in headers if filled(row) >= width), best)


def _is_a_students(row: Row, head: Sequence[Row]) -> bool:
    """It has the same kind of value as the rows around it: an address, a time, a web page or a long number."""
    others = [other.cells for other in head if other.number != row.number and filled(other) > 1][-3:]

    def alike(kind: re.Pattern[str]) -> int:
        places = (at for at, cell in enumerate(row.cells) if kind.match(cell))
        return sum(any(at < len(cells) and kind.match(cells[at]) for cells in others) for at in places)

    has_ids = not set(ID_NAMES).isdisjoint(plain(cell) for cell in row.cells if len(cell) < 20)
    is_numbered = alike(_LONG_NUMBER) > (not _LONG_NUMBER.match(row.cells[0]))  # A year may head a column of marks.
    return not has_ids and (is_numbered or any(map(alike, _VALUES)))


def with_header(source: Source, rows: Rows, expected: Collection[str]) -> Table:
    """Make a table from raw rows: drop titles and empty rows, and give every column a name of its own."""
    header = find_header(rows(), expected)
    if header is None:
        raise source.error("the file is empty")
    wordy = max(len(cell.split()) for cell in header.cells) > 12
    numbered = any(character.isdigit() for character in header.cells[0]) and len(header.cells[0].split()) == 1
    if wordy and _differs_from_the_rows_below(header, rows):
        wordy = False  # A form's headings are its questions.
    is_unnamed = (wordy or (numbered and " " in header.cells[-1].strip())) and not known_names(header, expected)
    head = list(islice(filter(filled, rows()), HEADER_SEARCH_ROWS))
    is_a_person = all(_PERSON.fullmatch(row.cells[0]) for row in head) and not _ASKS_A_NAME.search(header.cells[0])
    is_unnamed = is_unnamed or (
        is_a_person and " " in header.cells[-1].strip() and len(header.cells) > 1 and not known_names(header, expected)
    )
    if is_unnamed or (_is_a_students(header, head) and known_names(header, expected) == known_names(header, ())):
        raise source.error(
            "this looks like an essay; the first row must name the columns, such as essay_id and essay",
            f"row {header.number}",
        )
    columns = distinct_names([" ".join(cell.split()) for cell in header.cells])

    def is_data(row: Row) -> bool:
        """With one column, an empty cell is a blank essay, and dropping it would renumber the rest."""
        return row.number > header.number and (
            bool(row.cells) if len(columns) == 1 else filled(row) > 0 and row.cells != header.cells
        )

    def body() -> Iterator[Row]:
        for row, following in pairwise(chain((row for row in rows() if is_data(row)), [None])):
            if row is None or (following is None and len(columns) > 1 and _is_footer(row)):
                continue
            if any(cell.strip() for cell in row.cells[len(columns) :]):
                raise source.error(
                    f"it has {len(row.cells)} cells under {len(columns)} column names; "
                    "text that holds the separator must be in double quotes",
                    f"row {row.number}",
                )
            yield Row(row.number, (row.cells + [""] * len(columns))[: len(columns)])

    return Table(source, columns, body)


def _differs_from_the_rows_below(header: Row, rows: Rows) -> bool:
    """Some column has digits or an @ in every row, and neither in its heading. Or it is headed as names are."""
    below = [row.cells for row in islice(rows(), header.number + HEADER_SEARCH_ROWS) if row.number > header.number]
    for at, heading in enumerate(header.cells):
        cells = [each[at] for each in below if at < len(each) and each[at].strip()]
        is_coded = all(len(cell) < 80 and re.search(r"[\d@]", cell) for cell in cells)
        if cells and is_coded and heading.strip() and not re.search(r"[\d@]", heading):
            return True
    return bool(below) and any(plain(cell) in ("name", "student", "email") for cell in header.cells)


def _is_footer(row: Row) -> bool:
    """A spreadsheet's total, or the fence under a table that was pasted from a chat."""
    wordy = any(len(cell) > 30 for cell in row.cells)
    return not wordy and row.cells[0].strip().casefold() in ("total", "grand total", "```")


def distinct_names(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    columns = []
    for place, name in enumerate(names, 1):
        seen[name] += 1
        numbered = name if seen[name] == 1 else f"{name} ({seen[name]})"
        columns.append(numbered if name else f"column {place}")
    return columns


def guard(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]]
    separator: str = ","
    line_end: str = "\r\n"
    has_bom: bool = False

    def below(self, header_at: int) -> dict[int, list[str]]:
        """The rows that hold something, by their place, each at least as wide as the header."""
        header = self.rows[header_at]
        return {
            at: row + [""] * (len(header) - len(row))
            for at, row in enumerate(self.rows)
            if at > header_at and row != header and any(cell.strip() for cell in row)
        }

    def as_csv(self) -> bytes:
        """In UTF-8, which is what an LMS reads. No cell is guarded against formulas, since that would change it."""
        lines = []
        for row in self.rows:
            line = io.StringIO()
            csv.writer(line, delimiter=self.separator).writerow(row)
            lines.append(line.getvalue().removesuffix("\r\n") + self.line_end)
        return "".join(lines).encode("utf-8-sig" if self.has_bom else "utf-8")
