"""Someone else's table, cell for cell, so that it can go back with only some cells changed."""

import codecs
import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass

from annotate.files.frames import FrameSource
from annotate.files.reading import WORKBOOKS, read_table
from annotate.files.source import Source

MAX_BYTES = 50_000_000
SEPARATORS = ",;\t"


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]]
    separator: str = ","
    line_end: str = "\r\n"
    has_bom: bool = False

    def as_csv(self) -> bytes:
        """In UTF-8, which is what an LMS reads. No cell is guarded against formulas, since that would change it."""
        lines = []
        for row in self.rows:
            line = io.StringIO()
            csv.writer(line, delimiter=self.separator).writerow(row)
            lines.append(line.getvalue().removesuffix("\r\n") + self.line_end)
        return "".join(lines).encode("utf-8-sig" if self.has_bom else "utf-8")


def readings(source: Source) -> Iterator[Grid]:
    """The table under each separator by which it can be read. Only its layout can say which is right."""
    if not isinstance(source, FrameSource):
        source.check_size(MAX_BYTES)
    if isinstance(source, FrameSource) or source.suffix in WORKBOOKS:
        table = read_table(source, ["Student", "Identifier"])
        yield Grid([table.columns, *(row.cells for row in table.rows())])
        return
    with source.open() as file:
        has_bom = file.read(3) == codecs.BOM_UTF8
    text = _text(source)
    line_end = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
    for separator in SEPARATORS:
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))
        except csv.Error:
            continue
        yield Grid(rows, separator, line_end, has_bom)


def _text(source: Source) -> str:
    try:
        with source.open_text() as file:
            file.reconfigure(newline="")  # Line ends inside a cell are part of it.
            return file.read().removeprefix("\ufeff")
    except UnicodeError:
        raise source.undecodable() from None
