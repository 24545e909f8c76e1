"""CSV and TSV."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from annotate.files.source import MAX_LINE_CHARACTERS, Source
from annotate.files.table import Row, Table, filled, find_header, known_names, unguard, with_header

SAMPLE_CHARACTERS = 500_000
TSV_SAMPLE_CHARACTERS = 32_000_000

# Of those that fit a file equally well, the first wins.
DIALECTS: list[dict[str, Any]] = [
    {"delimiter": ","},
    {"delimiter": "\t"},
    {"delimiter": ";"},
    {"delimiter": "|"},
    {"delimiter": ",", "skipinitialspace": True},
    {"delimiter": "\t", "quoting": csv.QUOTE_NONE},
]

csv.field_size_limit(MAX_LINE_CHARACTERS)


def read_delimited(source: Source, expected: Collection[str]) -> Table:
    sample = source.start(SAMPLE_CHARACTERS + 1)
    if _is_binary(sample[:200]):
        raise source.error(
            "it has NUL characters in place of text, so it is damaged or is no CSV; "
            "save the table again, as .xlsx or as CSV in UTF-8"
        )
    dialect = max(DIALECTS, key=lambda each: _fit(sample, SAMPLE_CHARACTERS, each, expected))
    if dialect["delimiter"] == "\t":
        # Whether a TSV uses quoting may show only in one essay, far down.
        tabs = [each for each in DIALECTS if each["delimiter"] == "\t"]
        sample = source.start(TSV_SAMPLE_CHARACTERS + 1)
        dialect = max(tabs, key=lambda each: _fit(sample, TSV_SAMPLE_CHARACTERS, each, expected))

    def rows() -> Iterator[Row]:
        number = 0
        try:
            for row in _parse(source.lines(), dialect):
                number = row.number
                yield row
        except csv.Error:
            raise source.error(
                'a double quote is not closed, or one inside quoted text is not doubled ("")',
                f"row {number + 1}",
            ) from None

    return with_header(source, rows, expected)


def _is_binary(head: str) -> bool:
    """A stray NUL in an essay is kept, like any other character."""
    first_line = head.partition("\n")[0]
    return "\0" in first_line or head.count("\0") > len(head) / 10


def _parse(lines: Iterable[str], dialect: dict[str, Any]) -> Iterator[Row]:
    # Strict, because a lenient reader lets one stray quote swallow the essays after it.
    for number, cells in enumerate(csv.reader(lines, strict=True, **dialect), 1):
        yield Row(number, [unguard(cell) for cell in cells])


def _fit(
    sample: str, size: int, dialect: dict[str, Any], expected: Collection[str]
) -> tuple[int, bool, float, int, bool]:
    """How well a dialect explains the file: by the names in its header, then by its rows' widths."""
    rows: list[Row] = []
    lines = io.StringIO(sample[:size])
    broken = False
    try:
        rows.extend(filter(filled, _parse(lines, dialect)))
    except csv.Error:
        broken = bool(lines.read(1)) or len(sample) < size
    header = find_header(iter(rows), expected)
    if header is None:
        return 0, False, 0, 0, False
    width = len(header.cells)
    widths = [len(row.cells) for row in rows if row.number >= header.number]
    even = widths.count(width) / (len(widths) + broken)
    spaced = all(cell.startswith(" ") for cell in header.cells[1:])
    return known_names(header, expected), width > 1 and even > 0.5, even, width, not spaced
