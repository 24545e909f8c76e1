"""Open any supported file as a table, or a DataFrame, or what a gradebook, a quiz or a survey wrote."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from annotate.errors import AnnotateError, option, some
from annotate.files import documents, quiz_rows
from annotate.files.delimited import read_delimited
from annotate.files.documents.base import Unreadable
from annotate.files.json_tables import has_lines, read_json, read_parquet
from annotate.files.source import MAX_FILE_BYTES, Source
from annotate.files.submissions import manifests
from annotate.files.submissions.gathering import read_submissions
from annotate.files.submissions.layouts import layout_of
from annotate.files.submissions.members import Member, files_in
from annotate.files.submissions.paths import LISTS
from annotate.files.table import (
    HEADER_SEARCH_ROWS,
    MAX_ROWS,
    Grid,
    Known,
    Row,
    Table,
    check_row_count,
    distinct_names,
    with_header,
)
from annotate.files.workbook import read_workbook
from annotate.lms import brightspace, canvas, moodle
from annotate.lms.gradebook import Gradebook

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON = (".jsonl", ".ndjson", ".json")
TABLES = (".csv", ".tsv", *WORKBOOKS, *JSON, ".parquet")
SUFFIXES = (*TABLES, ".txt", ".zip", *documents.FORMATS)

_ABOUT_THE_DATA = re.compile(r"(.*/)?(readme|licen[cs]e|citation)[^/]*", re.IGNORECASE)
_STARTS_AS_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_STARTS_AS_MARKUP = re.compile(r"\s*(<[?!]|<\w+[^<>]*>|---\s*\n\s*(- |[^\n,;]+:))")
_NO_TABLE = (
    "this is no table. Give one as CSV, TSV, .xlsx, JSON or Parquet, or give a zip or folder of the students' files"
)
MAX_BYTES = 50_000_000
SEPARATORS = ",;\t"


def read_export(source: Source, expected: Sequence[str | None] = ()) -> Table:
    """A table of students, without what the system that wrote it has put around them."""
    return understood(read_table(source, expected), expected)


def stream_export(source: Source, expected: Sequence[str | None] = ()) -> Table:
    return understood(stream_table(source, expected), expected)


def read_table(source: Source, expected: Sequence[str | None] = ()) -> Table:
    """A table that is to be held in memory, so its size and rows are limited."""
    if isinstance(source, FrameSource):
        return source.table()
    if not source.is_folder:
        source.check_size()
        if source.suffix in JSON and has_lines(source):  # Finding its columns takes a whole pass.
            _check_rows(source, (line for line in source.lines() if not line.isspace()))
    table = stream_table(source, expected)
    check_rows = cache(lambda: _check_rows(source, table.rows()))

    def rows() -> Iterator[Row]:
        for count, row in enumerate(table.rows()):
            if count == MAX_ROWS // 5:  # Before the rest fills the memory.
                check_rows()
            yield row

    return replace(table, rows=rows)


def _check_rows(source: Source, rows: Iterator[object]) -> None:
    check_row_count(source, sum(1 for _ in islice(rows, MAX_ROWS + 1)))


def stream_table(source: Source, expected: Sequence[str | None] = ()) -> Table:
    """`expected` has column names that the user gave, which help to find the header."""
    if isinstance(source, FrameSource):
        return source.table()
    names = [name for name in expected if name]
    if source.is_folder:
        return _read_bundle(source, names)
    if source.format == ".html" and source.suffix in TABLES:
        return _read_web_page(source, names)
    if source.format in (".zip", *documents.FORMATS):
        return _read_bundle(source, names)
    if source.format in WORKBOOKS:
        return read_workbook(source, names)
    if source.format == ".parquet":
        return read_parquet(source)
    if source.format in (".doc", ".pages", ".xml", ".yml", ".yaml", *documents.PICTURES):
        raise source.error(_NO_TABLE)
    if source.format in JSON or _STARTS_AS_JSON.match(start := source.start(200)):
        return read_json(source)
    if _STARTS_AS_MARKUP.match(start):
        raise source.error(_NO_TABLE)
    return read_delimited(source, names)


def _read_web_page(source: Source, expected: Sequence[str]) -> Table:
    from annotate.files.documents import html

    try:
        rows = [Row(*numbered) for numbered in enumerate(html.rows_of(source.text(MAX_BYTES)), 1)]
    except Unreadable as fault:
        raise source.error(str(fault)) from None
    if not rows:
        raise source.error("it is a web page with no table in it. Sign in to the system, and download it again")
    return with_header(source, rows.__iter__, expected)


def _read_bundle(source: Source, expected: Sequence[str]) -> Table:
    with files_in(source) as members:
        tables = [member for member in members if member.suffix in TABLES]
        others = (member for member in members if member.suffix not in TABLES and not member.is_folder)
        if tables and all(_ABOUT_THE_DATA.fullmatch(member.path) for member in others):
            return read_table(_only_table(source, tables), expected)
        layout = layout_of(source, [member.path for member in members])
        if not (owners := layout.download.owners):
            raise source.error(_NO_TABLE)
        lists = [member for member in members if member.suffix in LISTS and member.path not in owners]
        manifest = manifests.find(lists, owners, read_table) if layout.one_per else None
        return read_submissions(source, members, layout, manifest)


def _only_table(source: Source, tables: Sequence[Member]) -> Source:
    named = [
        member for member in tables if source.sheet in (member.path, Path(member.path).name, Path(member.path).stem)
    ]
    candidates = named or tables
    if len(candidates) > 1:
        names = some([repr(member.path) for member in candidates], 10)
        raise source.error(f"the files {names} could each be the table; name one ({option('sheet')})", field="sheet")
    if candidates[0].size > MAX_FILE_BYTES:
        raise source.error(f"it is over the limit of {MAX_FILE_BYTES // 10**6:,} MB", candidates[0].path)
    try:
        content = candidates[0].read()
    except Unreadable as fault:
        raise source.error(str(fault), candidates[0].path) from None
    return replace(
        source, name=f"{source.name}/{candidates[0].path}", data=content, sheet=None if named else source.sheet
    )


def understood(table: Table, expected: Sequence[str | None] = ()) -> Table:
    """With a row for each student and no other, and with what the system's layout says of its columns."""
    if table.known.about:
        return table
    head = list(islice(table.rows(), 3))
    if not head:
        return table
    systems = (
        _survey,
        canvas.gradebook_as_table,
        brightspace.grades_as_table,
        moodle.worksheet_as_table,
        moodle.quiz_as_table,
    )
    recognised = next(filter(None, (recognise(table, head) for recognise in systems)), table)
    return quiz_rows.by_question(recognised, [name for name in expected if name])


def _survey(table: Table, head: Sequence[Row]) -> Table | None:
    """Qualtrics has the questions in a second header, and in a CSV its own names in a third. SurveyMonkey has two."""
    first = head[0].cells
    extra = [row.number for row in head[:2] if row.cells[0].startswith('{"ImportId"')]
    is_qualtrics = table.columns[0] == "StartDate" and first[0].strip() and not any(map(str.isdecimal, first[0]))
    is_survey_monkey = not first[0].strip() and "Open-Ended Response" in first
    if not (extra or is_qualtrics or is_survey_monkey):
        return None
    last = max(extra, default=head[0].number)
    about = "This is a survey's export, so the rows under its header that describe the questions are left out."
    return replace(table, known=Known(about=about)).only(lambda row: row.number > last)


@dataclass(frozen=True)
class FrameSource(Source):
    frame: pd.DataFrame = field(default_factory=pd.DataFrame, compare=False)

    def table(self) -> Table:
        """An index with a name counts as the first column."""
        is_named = any(name is not None and name not in self.frame.columns for name in self.frame.index.names)
        frame = self.frame.reset_index() if is_named else self.frame
        if frame.columns.empty:
            raise self.error("it has no columns")
        check_row_count(self, len(frame))

        def rows() -> Iterator[Row]:
            for number, values in enumerate(frame.itertuples(index=False, name=None), 1):
                yield Row(number, [as_cell(value) for value in values])

        return Table(self, distinct_names([" ".join(str(name).split()) for name in frame.columns]), rows)


def as_cell(value: Any) -> str:
    """A column of whole numbers with a gap holds floats, so 7.0 is 7."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    text = f"{value:.0f}" if isinstance(value, float) and value.is_integer() else str(value)
    return text.encode(errors="replace").decode()  # No database can store a lone surrogate.


def read_gradebook(source: Source) -> Gradebook:
    for grid in _readings(source):
        for at in range(min(len(grid.rows), HEADER_SEARCH_ROWS)):
            if book := canvas.gradebook_to_fill(source, grid, at) or moodle.gradebook_to_fill(source, grid, at):
                return book
    raise source.error(
        "this is not a gradebook that can be filled in; give the CSV from Canvas's Grades, Export, or from Moodle's "
        "Download grading worksheet, with its students in it"
    )


def check_csv_name(out: Path) -> None:
    if out.suffix.lower() != ".csv":
        raise AnnotateError(f"{out}: Canvas and Moodle take a gradebook as CSV, so end the name in .csv.")


def _readings(source: Source) -> Iterator[Grid]:
    """The table under each separator by which it can be read. Only its layout can say which is right."""
    if not isinstance(source, FrameSource):
        source.check_size(MAX_BYTES)
    if isinstance(source, FrameSource) or source.format in WORKBOOKS:
        table = read_table(source, ["Student", "Identifier"])
        yield Grid([table.columns, *(row.cells for row in table.rows())])
        return
    with source.open() as file:
        has_bom = file.read(3) == codecs.BOM_UTF8
    text = source.text(newline="")  # Line ends inside a cell are part of it.
    first_line = text.partition("\n")[0]
    line_end = "\r\n" if first_line.endswith("\r") else "\n"
    for separator in SEPARATORS:
        try:
            is_spaced = 0 < first_line.count(separator) == first_line.count(f"{separator} ")
            lines = io.StringIO(text, newline="")
            rows = list(csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=is_spaced))
        except csv.Error:
            continue
        yield Grid(rows, separator, line_end, has_bom)
