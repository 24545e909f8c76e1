"""Open any supported file as a table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

from annotate.errors import option
from annotate.files import documents, exports
from annotate.files.delimited import read_delimited
from annotate.files.documents.base import Unreadable
from annotate.files.frames import FrameSource
from annotate.files.json_tables import has_lines, read_json
from annotate.files.parquet import read_parquet
from annotate.files.source import MAX_FILE_BYTES, Source
from annotate.files.submissions import bundles, layouts
from annotate.files.submissions.bundles import Member
from annotate.files.submissions.gathering import read_submissions
from annotate.files.table import MAX_ROWS, Row, Table, check_row_count
from annotate.files.wording import some
from annotate.files.workbook import read_workbook

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON = (".jsonl", ".ndjson", ".json")
TABLES = (".csv", ".tsv", *WORKBOOKS, *JSON, ".parquet")
SUFFIXES = (*TABLES, ".txt", ".zip", *documents.FORMATS)

_ABOUT_THE_DATA = re.compile(r"(.*/)?(readme|licen[cs]e|citation)[^/]*", re.IGNORECASE)


def read_export(source: Source, expected: Iterable[str | None] = ()) -> Table:
    """A table of students, without what the system that wrote it has put around them."""
    return exports.understood(read_table(source, expected))


def stream_export(source: Source, expected: Iterable[str | None] = ()) -> Table:
    return exports.understood(stream_table(source, expected))


def read_table(source: Source, expected: Iterable[str | None] = ()) -> Table:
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


def stream_table(source: Source, expected: Iterable[str | None] = ()) -> Table:
    """`expected` has column names that the user gave, which help to find the header."""
    if isinstance(source, FrameSource):
        return source.table()
    names = [name for name in expected if name]
    if source.is_folder or source.suffix in (".zip", *documents.FORMATS):
        return _read_bundle(source, names)
    if source.suffix in WORKBOOKS:
        return read_workbook(source, names)
    if source.suffix in JSON:
        return read_json(source)
    if source.suffix == ".parquet":
        return read_parquet(source)
    if source.suffix in (".doc", ".pages", *documents.PICTURES):
        raise source.error("give a table (CSV, TSV, .xlsx, JSON, Parquet), or a zip or folder of the students' files")
    return read_delimited(source, names)


def _read_bundle(source: Source, expected: Sequence[str]) -> Table:
    with bundles.members(source) as members:
        layout = layouts.of_a_system([member.path for member in members]) if source.one_per is None else None
        if layout:
            return read_submissions(source, members, layout)
        tables = [member for member in members if member.suffix in TABLES]
        others = [member for member in members if member.suffix not in TABLES]
        if tables and all(_ABOUT_THE_DATA.fullmatch(member.path) for member in others):
            return read_table(_only_table(source, tables), expected)
        left_out = [f"Tables among the files, which are left out: {some([repr(table.path) for table in tables])}."]
        layout = layouts.of_no_system([member.path for member in others], source.one_per)
        return read_submissions(source, others, layout, left_out if tables else [])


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
