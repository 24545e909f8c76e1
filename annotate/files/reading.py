"""Open any supported file as a table."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from annotate.errors import AnnotateError
from annotate.files.archive import read_archive
from annotate.files.delimited import read_delimited
from annotate.files.json_lines import read_json_lines
from annotate.files.source import Source
from annotate.files.table import Table
from annotate.files.workbook import read_workbook

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_LINES = (".jsonl", ".ndjson", ".json")
SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS, *JSON_LINES, ".zip")


def read_table(source: Source, expected: Iterable[str | None] = ()) -> Table:
    """`expected` has column names that the user gave, which help to find the header."""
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
