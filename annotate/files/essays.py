"""Essays out of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from statistics import fmean

import numpy as np

from annotate.files.reading import read_table
from annotate.files.source import Source
from annotate.files.table import ID_NAMES, TEXT_NAMES, Table
from annotate.rubric import plain

MAX_ESSAY_CHARACTERS = 200_000
SAMPLE_ROWS = 200
NO_ID = "none"

_INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff\0"
_ABOUT_THE_TASK = ("prompt", "task", "question", "source", "passage", "comment", "feedback", "note")


@dataclass(frozen=True)
class Essay:
    id: str
    text: str
    other: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Columns:
    """Where the essays are. With no id column, they are numbered from 1."""

    id: int | None
    text: int


@dataclass(frozen=True)
class EssayFile:
    """The essays of a file, and the headings of the columns that they came from."""

    name: str
    essays: Sequence[Essay]
    id_column: str | None = None
    text_column: str | None = None

    @classmethod
    def of(cls, table: Table, columns: Columns) -> "EssayFile":
        ids = None if columns.id is None else table.columns[columns.id]
        return cls(Path(table.source.name).name, all_essays(table, columns), ids, table.columns[columns.text])

    @classmethod
    def read(cls, source: Source, id_column: str | None = None, text_column: str | None = None) -> "EssayFile":
        table = read_table(source, [id_column, text_column])
        return cls.of(table, find_columns(table, id_column, text_column))

    @property
    def is_numbered(self) -> bool:
        return self.id_column is None and self.text_column is not None

    @property
    def columns(self) -> str:
        ids = "numbered, as there is no id column" if self.is_numbered else f"with ids from {self.id_column!r}"
        return f"The essays are from {self.text_column!r}, {ids}." if self.text_column else ""


def is_blank(text: str) -> bool:
    return not any(word.strip(_INVISIBLE) for word in text.split(maxsplit=50))


def read_essays(source: Source, id_column: str | None = None, text_column: str | None = None) -> list[Essay]:
    return list(EssayFile.read(source, id_column, text_column).essays)


def checked_stream(table: Table, columns: Columns) -> tuple[int, Iterator[Essay]]:
    """The number of essays, and a stream of them. A first pass finds bad rows before any output is written."""
    # Hashes of the ids take 8 bytes a row, where the ids themselves would take about a hundred.
    hashes = np.sort(np.fromiter((hash(essay.id) for _, essay in stream_essays(table, columns)), np.int64))
    if suspects := set(hashes[1:][hashes[1:] == hashes[:-1]].tolist()):
        rows: dict[str, int] = {}
        for number, essay in stream_essays(table, columns):
            if hash(essay.id) in suspects:
                _check_new_id(table, rows, essay.id, number)
    return len(hashes), (essay for _, essay in stream_essays(table, columns))


def find_columns(table: Table, id_column: str | None = None, text_column: str | None = None) -> Columns:
    text = table.column(text_column) if text_column else _only_text_column(table)
    if id_column == NO_ID and NO_ID not in table.columns:
        return Columns(None, text)
    found = table.column(id_column) if id_column else guess_id_column(table)
    return Columns(found, text)


def guess_id_column(table: Table) -> int | None:
    """The surest usual name; else the first column named like an id; else the first, if it could be one."""
    for name in ID_NAMES:
        if found := table.named([name]):
            return found[0]
    sample = [row.cells for row in islice(table.rows(), SAMPLE_ROWS)]
    named = [index for index, name in enumerate(table.columns) if "id" in name.lower().replace("_", " ").split()]
    for index in [*named, 0] if len(table.columns) > 1 else []:
        values = [cells[index].strip() for cells in sample]
        mostly_distinct = len(set(values)) >= 0.8 * len(values)
        if mostly_distinct and index not in text_candidates(table) and all(len(value) <= 100 for value in values):
            return index
    return None


def text_candidates(table: Table) -> list[int]:
    """Columns that could be the essay: those with a usual name, and any other that reads like essays."""
    sample = [row.cells for row in islice(table.rows(), SAMPLE_ROWS)] or [[""] * len(table.columns)]
    values = list(zip(*sample, strict=True))
    length = [fmean(map(len, column)) for column in values]
    named = table.named(TEXT_NAMES)
    others = [
        index
        for index, name in enumerate(table.columns)
        if index not in named
        and plain(name) not in ID_NAMES
        and not (named and any(word in name.lower() for word in _ABOUT_THE_TASK))
        and (len(sample) == 1 or len(set(values[index])) > 1)
    ]
    longest = max((length[index] for index in named + others), default=0)
    return sorted(named + [index for index in others if length[index] >= max(longest / 2, 40 if named else 10)])


def _only_text_column(table: Table) -> int:
    candidates = text_candidates(table)
    if len(candidates) == 1:
        return candidates[0]
    cause = (
        f"the columns {table.listing(candidates)} could each be the essay"
        if candidates
        else f"none of the columns {table.listing()} looks like the essay"
    )
    raise table.source.error(f"{cause}; choose one with --text-column")


def stream_essays(table: Table, columns: Columns) -> Iterator[tuple[int, Essay]]:
    """Each essay with its row number, one at a time."""
    if columns.id == columns.text:
        raise table.source.error("the id and the essay cannot be the same column")
    for count, (number, cells) in enumerate(table.rows(), 1):
        essay_id = str(count) if columns.id is None else cells[columns.id].strip()
        if not essay_id:
            raise table.source.error(f"the id in {table.listing([columns.id or 0])} is empty", f"row {number}")
        if len(cells[columns.text]) > MAX_ESSAY_CHARACTERS:
            cause = f"the essay is over the limit of {MAX_ESSAY_CHARACTERS:,} characters"
            raise table.source.error(cause, f"row {number}")
        other = {
            name: cell
            for index, (name, cell) in enumerate(zip(table.columns, cells, strict=True))
            if index not in (columns.id, columns.text) and (cell or name != f"column {index + 1}")
        }
        yield number, Essay(essay_id, cells[columns.text], other)


def all_essays(table: Table, columns: Columns) -> list[Essay]:
    """Every essay of the table, with no id twice."""
    essays: list[Essay] = []
    rows: dict[str, int] = {}
    for number, essay in stream_essays(table, columns):
        _check_new_id(table, rows, essay.id, number)
        essays.append(essay)
    if all(is_blank(essay.text) for essay in essays):
        raise table.source.error(f"there is no essay in the column {table.listing([columns.text])}")
    return essays


def _check_new_id(table: Table, rows: dict[str, int], essay_id: str, number: int) -> None:
    if (first := rows.setdefault(essay_id, number)) != number:
        raise table.source.error(
            f"the id {essay_id!r} is used twice (--id-column picks another column, or {NO_ID})",
            f"rows {first} and {number}",
        )
