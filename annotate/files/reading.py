"""Open any supported file as a table."""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

from annotate.errors import AnnotateError
from annotate.files.archive import read_archive
from annotate.files.delimited import read_delimited
from annotate.files.frames import FrameSource
from annotate.files.json_lines import read_json_lines
from annotate.files.source import Source
from annotate.files.table import MAX_ROWS, Row, Table
from annotate.files.workbook import read_workbook

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_LINES = (".jsonl", ".ndjson", ".json")
SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS, *JSON_LINES, ".zip")


def read_table(source: Source, expected: Iterable[str | None] = ()) -> Table:
    """A table that is to be held in memory, so its size and rows are limited."""
    if isinstance(source, FrameSource):
        return source.table()
    source.check_size()
    if source.suffix in JSON_LINES:  # Finding its columns takes a whole pass.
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
    if next(islice(rows, MAX_ROWS, None), None):
        raise source.error(f"it has more rows than the limit of {MAX_ROWS:,}")


def stream_table(source: Source, expected: Iterable[str | None] = ()) -> Table:
    """`expected` has column names that the user gave, which help to find the header."""
    if isinstance(source, FrameSource):
        return source.table()
    names = [name for name in expected if name]
    if source.suffix in WORKBOOKS:
        return read_workbook(source, names)
    if source.suffix in JSON_LINES:
        return read_json_lines(source)
    if source.suffix == ".zip":
        return read_archive(source)
    if source.suffix in (".doc", ".docx", ".pdf"):
        raise source.error("give a table (CSV, TSV, .xlsx, JSON Lines), or a zip of .txt or .docx files")
    return read_delimited(source, names)


def keep_if_worked_on(path: Path) -> Path | None:
    """Before a batch is overwritten: if someone has put more in it, say scores, copy it aside."""
    try:
        table = read_table(Source(str(path)))
        ours = table.named(["essayid", "essay", *(f"read{number}" for number in range(10))])
        if not any(cell.strip() for row in table.rows() for at, cell in enumerate(row.cells) if at not in ours):
            return None
        return Path(shutil.copy(path, path.with_stem(f"{path.stem}.previous")))
    except (AnnotateError, OSError):
        return None
