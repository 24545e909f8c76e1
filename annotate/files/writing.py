"""Tables out, as CSV or .xlsx. Text stays text, and the same table always gives the same bytes."""

import codecs
import csv
import io
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import zip_longest
from typing import IO

import xlsxwriter

from annotate.errors import AnnotateError
from annotate.files.table import guard

XLSX_CELL_CHARACTERS = 32_767
SPOOL_BYTES = 20_000_000
XLSX_ROWS, XLSX_COLUMNS = 1_048_575, 16_384
# A column's width in characters. Longer text is wrapped.
NARROWEST, WIDEST = 12, 90
_WRAPPED = {"text_wrap": True, "valign": "top"}
_SHADED = {"bg_color": "#FFF8DC", "border": 1, "border_color": "#BFBFBF"}

ITEM = "item"

Cell = str | float | None


@dataclass(frozen=True)
class Sheet:
    """`rows` may be a stream. Text in the `scores` columns becomes numbers in a workbook where it can.

    Someone is to type in the `to_fill` columns. A workbook shades them, and adds any that `columns` lacks.
    """

    columns: Sequence[str]
    rows: Iterable[Sequence[Cell]]
    scores: Sequence[str] = ()
    to_fill: Sequence[str] = ()


def stacked(by_item: Mapping[str, Sheet]) -> Sheet:
    """The items' tables as one, with a second column that names the item. A column that one lacks is left empty."""
    columns, scores, to_fill = (
        list(dict.fromkeys(name for sheet in by_item.values() for name in getattr(sheet, part)))
        for part in ("columns", "scores", "to_fill")
    )
    if set(to_fill) & set(columns):
        columns = [*(name for name in columns if name not in to_fill), *to_fill]
    columns.insert(1, ITEM)

    def rows() -> Iterator[list[Cell]]:
        for item, sheet in by_item.items():
            for row in sheet.rows:
                cells = dict(zip(sheet.columns, row, strict=True)) | {ITEM: item}
                yield [cells.get(name) for name in columns]

    return Sheet(columns, list(rows()), scores, to_fill)


@dataclass(frozen=True)
class _LineFeeds:
    """Before Python 3.13, `csv` quotes a carriage return only if its own rows end in one. This takes that one off."""

    file: IO[str]

    def write(self, row: str) -> None:
        self.file.write(row.removesuffix("\r\n") + "\n")


def write_csv(sheet: Sheet, file: IO[str]) -> None:
    writer = csv.writer(_LineFeeds(file), lineterminator="\r\n")
    writer.writerow(map(guard, sheet.columns))
    writer.writerows([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in sheet.rows)


def csv_bytes(sheet: Sheet) -> bytes:
    return b"".join(csv_pieces(sheet))


def csv_pieces(sheet: Sheet) -> Iterator[bytes]:
    """Excel needs a byte-order mark to read UTF-8, so there is one unless the table is plain ASCII."""
    with tempfile.SpooledTemporaryFile(SPOOL_BYTES, "w+", encoding="utf-8", newline="") as spool:
        write_csv(sheet, spool)
        spool.seek(0)
        if not all(piece.isascii() for piece in iter(lambda: spool.read(2**20), "")):
            yield codecs.BOM_UTF8
        spool.seek(0)
        yield from (piece.encode() for piece in iter(lambda: spool.read(2**20), ""))


def xlsx_bytes(sheet: Sheet) -> bytes:
    columns = [*sheet.columns, *(name for name in sheet.to_fill if name not in sheet.columns)]
    _check_fit(0, columns)
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})
        page = book.add_worksheet()
        page.freeze_panes(1, 0)
        bold, wrapped, shaded = (book.add_format(_WRAPPED | more) for more in ({"bold": True}, {}, _SHADED))
        for column, name in enumerate(columns):
            page.write_string(0, column, name, bold)
        longest = [len(name) for name in columns]
        for number, row in enumerate(sheet.rows, 1):
            _check_fit(number, row)
            for column, (name, cell) in enumerate(zip_longest(columns, row)):
                value = _number(cell) if name in sheet.scores else cell
                if value not in (None, ""):
                    (page.write_string if isinstance(value, str) else page.write_number)(number, column, value)
                    longest[column] = max(longest[column], len(str(cell)))
                elif name in sheet.to_fill:
                    page.write_blank(number, column, None, shaded)
        for column, length in enumerate(longest):
            page.set_column(column, column, min(max(length + 2, NARROWEST), WIDEST), wrapped)
    return buffer.getvalue()


def _check_fit(number: int, row: Sequence[Cell]) -> None:
    """XlsxWriter would drop or cut what does not fit, with no error."""
    if len(row) > XLSX_COLUMNS:
        raise AnnotateError(f"The table has {len(row):,} columns, and an .xlsx file holds {XLSX_COLUMNS:,}. Use CSV.")
    if number > XLSX_ROWS:
        raise AnnotateError(f"The table has more than the {XLSX_ROWS:,} rows that an .xlsx file holds. Use CSV.")
    if any(len(str(cell)) > XLSX_CELL_CHARACTERS for cell in row):
        raise AnnotateError(
            f"Row {number + 1} has more than the {XLSX_CELL_CHARACTERS:,} characters that fit in a cell of an .xlsx "
            "file. Use CSV."
        )


def _number(cell: Cell) -> Cell:
    try:
        number = float(cell or "")
    except ValueError:
        return cell
    return number if f"{number:g}" == cell and abs(number) < 1e9 else cell


def as_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
