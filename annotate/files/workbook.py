"""Spreadsheets."""

import re
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, BinaryIO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum
from xlsxwriter.utility import xl_col_to_name

from annotate.errors import option
from annotate.files.documents.looks import LOWERED, RAISED, Look, Transcript
from annotate.files.source import Source
from annotate.files.table import Row, Table, find_header, known_names, with_header

MAX_CELLS = 30_000_000
ERRORS = frozenset(("#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!", "#N/A", "#SPILL!", "#ERROR!"))

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^<>]{0,100}(?<!/)><(?!/)')
_LOOKS = re.compile(rb"<(?:vertAlign val=.su|strike ?/|strike val=.[1t])")
_ZEROS = re.compile(r"0(?:\\?[- ]?0)+")

Shown = dict[int, dict[int, str]]


def cell_name(column: int, row: int) -> str:
    return f"cell {xl_col_to_name(column)}{row}"


def read_workbook(source: Source, expected: Collection[str]) -> Table:
    source.check_size()
    try:
        with source.open() as file:
            shows_more = has_looks = False
            if zipfile.is_zipfile(file):
                source.check_unpacked_size(archive := zipfile.ZipFile(file))
                has_errors, has_looks = _check_extent(source, archive), _has_looks(archive)
                shows_more = has_errors or has_looks or _pads_numbers(archive)
            file.seek(0)
            sheet = _choose_sheet(source, CalamineWorkbook.from_filelike(file), expected)
            shown = _shown(file, sheet, has_looks) if shows_more else {}
    except (CalamineError, zipfile.BadZipFile, zlib.error):
        raise source.error("this is not a workbook, or it is damaged or has a password") from None
    return with_header(source, partial(_rows, sheet, shown), expected)


def _check_extent(source: Source, archive: zipfile.ZipFile) -> bool:
    """Calamine makes room for every cell up to the farthest that is filled, and ends the process if it cannot.

    Returns whether any cell is an error.
    """
    has_errors = False
    for name in filter(re.compile(r"xl/worksheets/[^/]+$").match, archive.namelist()):
        widest, last = b"A", 0
        with archive.open(name) as sheet:
            piece = b""
            while more := sheet.read(2**23):
                if found := _FILLED_CELL.findall(piece := piece[-200:] + more):
                    widest = max(widest, *{column for column, _ in found}, key=_column_number)
                    last = max(last, int(found[-1][1]))
                has_errors = has_errors or b' t="e"' in piece
                if last * _column_number(widest) > MAX_CELLS:
                    raise source.error(
                        f"a sheet reaches column {widest.decode()} and row {last:,}, which is over the limit of "
                        f"{MAX_CELLS:,} cells; delete any stray cell far from the table"
                    )
    return has_errors


def _pads_numbers(archive: zipfile.ZipFile) -> bool:
    if "xl/styles.xml" not in archive.namelist():
        return False
    with archive.open("xl/styles.xml") as styles:
        codes = re.findall(r'formatCode="([^"]*)"', styles.read(2**20).decode(errors="replace"))
    return any(map(_ZEROS.fullmatch, codes))


def _has_looks(archive: zipfile.ZipFile) -> bool:
    """Whether part of some text is raised, lowered or struck out."""
    for name in filter(re.compile(r"xl/(sharedStrings\.xml|worksheets/[^/]+)$").match, archive.namelist()):
        with archive.open(name) as part:
            if any(map(_LOOKS.search, iter(partial(part.read, 2**23), b""))):
                return True
    return False


def _as_seen(runs: Sequence[Any]) -> str:
    transcript, levels = Transcript(), {"superscript": RAISED, "subscript": LOWERED}
    pieces = (
        run
        if isinstance(run, str)
        else transcript.shown(run.text, Look(levels.get(run.font.vertAlign, 0), bool(run.font.strike)))
        for run in runs
    )
    return transcript.reading("".join(pieces)).text


def _shown(file: BinaryIO, sheet: CalamineSheet, has_looks: bool) -> Shown:
    """By row and column, errors, leading zeros and formatted text. Calamine gives none, and is far quicker."""
    import openpyxl

    shown: Shown = defaultdict(dict)
    with warnings.catch_warnings(action="ignore"):  # It warns of all that it would not save again.
        # Read-only, it takes far less memory, but drops the looks of text that is stored in its cell.
        cells = openpyxl.load_workbook(file, read_only=not has_looks, data_only=True, rich_text=True)[sheet.name]
        last_row, last_column = sheet.end or (0, 0)
        for cell in chain.from_iterable(cells.iter_rows(1, last_row + 1, 1, last_column + 1)):
            if cell.data_type == "e":
                shown[cell.row][cell.column - 1] = str(cell.value)
            elif isinstance(cell.value, list):
                shown[cell.row][cell.column - 1] = _as_seen(cell.value)
            elif type(cell.value) is int and cell.value >= 0 and _ZEROS.fullmatch(cell.number_format):
                shown[cell.row][cell.column - 1] = _padded(cell.value, cell.number_format.replace("\\", ""))
    return shown


def _padded(number: int, zeros: str) -> str:
    digits = str(number).zfill(zeros.count("0"))
    return digits if len(digits) > zeros.count("0") else zeros.replace("0", "{}").format(*digits)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _choose_sheet(source: Source, book: CalamineWorkbook, expected: Collection[str]) -> CalamineSheet:
    if source.sheet:
        for name in book.sheet_names:
            if name.casefold() == source.sheet.strip().casefold():
                return book.get_sheet_by_name(name)
        raise source.error(
            f"there is no sheet {source.sheet!r}; the sheets are {', '.join(book.sheet_names)}", field="sheet"
        )
    visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    ranked = [
        (known_names(header, expected), sheet)
        for sheet in map(book.get_sheet_by_name, visible)
        if (header := find_header(_rows(sheet, {}), expected))
    ]
    if not ranked:
        raise source.error("the file is empty")
    most = max(known for known, _ in ranked)
    best = [sheet for known, sheet in ranked if known == most]
    if len(best) > 1:
        names = ", ".join(repr(sheet.name) for sheet in best)
        raise source.error(f"the sheets {names} could each be the table; name one ({option('sheet')})", field="sheet")
    return best[0]


def _rows(sheet: CalamineSheet, shown: Shown) -> Iterator[Row]:
    """Calamine begins at row 1, but at the first column that is filled."""
    margin = [""] * sheet.start[1] if sheet.start else []
    if sheet.height:
        for number, values in enumerate(sheet.iter_rows(), 1):
            cells = margin + [_as_typed(value) for value in values]
            own = shown.get(number)
            yield Row(number, [own.get(at, cell) for at, cell in enumerate(cells)] if own else cells)


def _as_typed(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.15g}"
    if isinstance(value, bool):
        return str(value).upper()
    return str(value).replace("\r\n", "\n").replace("\r", "\n")
