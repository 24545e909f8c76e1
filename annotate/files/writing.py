"""Tables out, as CSV or .xlsx. Text stays text, and the same table always gives the same bytes."""

import codecs
import csv
import io
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO

import xlsxwriter

from annotate.errors import AnnotateError
from annotate.files.formulas import guard

XLSX_CELL_CHARACTERS = 32_767
SPOOL_BYTES = 20_000_000
XLSX_ROWS = 1_048_575

Cell = str | float | None


@dataclass(frozen=True)
class Sheet:
    """`rows` may be a stream. Text in the `scores` columns becomes numbers in a workbook where it can."""

    columns: Sequence[str]
    rows: Iterable[Sequence[Cell]]
    scores: Sequence[str] = ()


def write_csv(sheet: Sheet, file: IO[str]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(guard, sheet.columns))
    writer.writerows([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in sheet.rows)


def csv_bytes(sheet: Sheet) -> bytes:
    return b"".join(_csv_pieces(sheet))


def _csv_pieces(sheet: Sheet) -> Iterator[bytes]:
    """Excel needs a byte-order mark to read UTF-8, so there is one unless the table is plain ASCII."""
    with tempfile.SpooledTemporaryFile(SPOOL_BYTES, "w+", encoding="utf-8", newline="") as spool:
        write_csv(sheet, spool)
        spool.seek(0)
        if not all(piece.isascii() for piece in iter(lambda: spool.read(2**20), "")):
            yield codecs.BOM_UTF8
        spool.seek(0)
        yield from (piece.encode() for piece in iter(lambda: spool.read(2**20), ""))


def xlsx_bytes(sheet: Sheet) -> bytes:
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})
        page = book.add_worksheet()
        page.freeze_panes(1, 0)
        page.set_column(0, len(sheet.columns) - 1, 15)
        bold = book.add_format({"bold": True})
        for column, name in enumerate(sheet.columns):
            page.write_string(0, column, name, bold)
        for number, row in enumerate(sheet.rows, 1):
            if number > XLSX_ROWS or any(len(str(cell)) > XLSX_CELL_CHARACTERS for cell in row):
                raise AnnotateError(f"Row {number + 1} does not fit in an .xlsx file. Use CSV.")
            for column, cell in enumerate(row):
                value = _number(cell) if sheet.columns[column] in sheet.scores else cell
                if value not in (None, ""):
                    (page.write_string if isinstance(value, str) else page.write_number)(number, column, value)
    return buffer.getvalue()


def save(sheet: Sheet, path: Path) -> None:
    if path.suffix.lower() in (".xls", ".ods", ".tsv", ".json", ".jsonl", ".zip"):
        raise AnnotateError(f"{path}: tables are written as .csv or .xlsx.")
    replace_file(path, [xlsx_bytes(sheet)] if path.suffix.lower() == ".xlsx" else _csv_pieces(sheet))


def replace_file(path: Path, pieces: Iterable[bytes]) -> None:
    """Write the whole file, or leave what was there."""
    partial = path.with_name(path.name + ".partial")
    try:
        with partial.open("wb") as file:
            file.writelines(pieces)
        partial.replace(path)
    except OSError as error:
        raise AnnotateError(f"{path}: cannot be written ({error.strerror}).") from None
    finally:
        partial.unlink(missing_ok=True)


def _number(cell: Cell) -> Cell:
    try:
        number = float(cell or "")
    except ValueError:
        return cell
    return number if f"{number:g}" == cell and abs(number) < 1e9 else cell
