"""Spreadsheets."""

import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from functools import partial

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from annotate.files.source import Source
from annotate.files.table import Row, Table, find_header, known_names, with_header

MAX_CELLS = 30_000_000

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^<>]{0,100}(?<!/)><(?!/)')


def read_workbook(source: Source, expected: Collection[str]) -> Table:
    source.check_size()
    try:
        with source.open() as file:
            if zipfile.is_zipfile(file):
                source.check_unpacked_size(archive := zipfile.ZipFile(file))
                _check_extent(source, archive)
            file.seek(0)
            sheet = _choose_sheet(source, CalamineWorkbook.from_filelike(file), expected)
    except (CalamineError, zipfile.BadZipFile, zlib.error):
        raise source.error("this is not a workbook, or it is damaged or has a password") from None
    return with_header(source, partial(_rows, sheet), expected)


def _check_extent(source: Source, archive: zipfile.ZipFile) -> None:
    """Calamine makes room for every cell up to the farthest that is filled, and ends the process if it cannot."""
    for name in filter(re.compile(r"xl/worksheets/[^/]+$").match, archive.namelist()):
        widest, last = b"A", 0
        with archive.open(name) as sheet:
            piece = b""
            while more := sheet.read(2**23):
                if found := _FILLED_CELL.findall(piece := piece[-200:] + more):
                    widest = max(widest, *{column for column, _ in found}, key=_column_number)
                    last = max(last, int(found[-1][1]))
                if last * _column_number(widest) > MAX_CELLS:
                    raise source.error(
                        f"a sheet reaches column {widest.decode()} and row {last:,}, which is over the limit of "
                        f"{MAX_CELLS:,} cells; delete any stray cell far from the table"
                    )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _choose_sheet(source: Source, book: CalamineWorkbook, expected: Collection[str]) -> CalamineSheet:
    if source.sheet:
        for name in book.sheet_names:
            if name.casefold() == source.sheet.strip().casefold():
                return book.get_sheet_by_name(name)
        raise source.error(f"there is no sheet {source.sheet!r}; the sheets are {', '.join(book.sheet_names)}")
    visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    ranked = [
        (known_names(header, expected), sheet)
        for sheet in map(book.get_sheet_by_name, visible)
        if (header := find_header(_rows(sheet), expected))
    ]
    if not ranked:
        raise source.error("the file is empty")
    most = max(known for known, _ in ranked)
    best = [sheet for known, sheet in ranked if known == most]
    if len(best) > 1:
        names = ", ".join(repr(sheet.name) for sheet in best)
        raise source.error(f"the sheets {names} could each be the table; name one (--sheet)")
    return best[0]


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.height:
        for number, values in enumerate(sheet.iter_rows(), 1):
            yield Row(number, [_as_typed(value) for value in values])


def _as_typed(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.15g}"
    if isinstance(value, bool):
        return str(value).upper()
    return str(value).replace("\r\n", "\n").replace("\r", "\n")
