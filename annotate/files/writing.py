"""Tables out, as CSV or .xlsx. Text stays text, and the same table always gives the same bytes."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TextIO

import xlsxwriter

from annotate.errors import AnnotateError
from annotate.files.formulas import guard

XLSX_CELL_CHARACTERS = 32_767
XLSX_ROWS = 1_048_575

Cell = str | float | None


@dataclass(frozen=True)
class Sheet:
    """`rows` may be a stream. Text in the `scores` columns becomes numbers in a workbook where it can."""

    columns: Sequence[str]
    rows: Iterable[Sequence[Cell]]
    scores: Sequence[str] = ()


def write_csv(sheet: Sheet, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(guard, sheet.columns))
    writer.writerows([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in sheet.rows)


def csv_bytes(sheet: Sheet) -> bytes:
    """Excel needs a byte-order mark to read UTF-8, so there is one unless the table is plain ASCII."""
    write_csv(sheet, buffer := io.StringIO())
    text = buffer.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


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
    replace_file(path, xlsx_bytes(sheet) if path.suffix.lower() == ".xlsx" else csv_bytes(sheet))


def replace_file(path: Path, content: bytes) -> None:
    """Write the whole file, or leave what was there."""
    partial = path.with_name(path.name + ".partial")
    try:
        partial.write_bytes(content)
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
