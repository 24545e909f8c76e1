"""Spreadsheets."""

import zipfile
from collections.abc import Collection, Iterator
from functools import partial

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from annotate.files.source import Source
from annotate.files.table import Row, Table, find_header, known_names, with_header


def read_workbook(source: Source, expected: Collection[str]) -> Table:
    source.check_size()
    try:
        with source.open() as file:
            if zipfile.is_zipfile(file):
                source.check_unpacked_size(zipfile.ZipFile(file))
            file.seek(0)
            sheet = _choose_sheet(source, CalamineWorkbook.from_filelike(file), expected)
    except (CalamineError, zipfile.BadZipFile):
        raise source.error("this is not a workbook, or it is damaged or has a password") from None
    return with_header(source, partial(_rows, sheet), expected)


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
