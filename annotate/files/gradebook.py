"""Open a gradebook that is to be filled in."""

import codecs
import csv
import io
from collections.abc import Iterator
from pathlib import Path

from annotate.errors import AnnotateError
from annotate.files.reading import WORKBOOKS, FrameSource, read_table
from annotate.files.source import Source
from annotate.files.table import HEADER_SEARCH_ROWS, Grid
from annotate.lms import canvas, moodle
from annotate.lms.gradebook import Gradebook

MAX_BYTES = 50_000_000
SEPARATORS = ",;\t"


def read_gradebook(source: Source) -> Gradebook:
    for grid in _readings(source):
        for at in range(min(len(grid.rows), HEADER_SEARCH_ROWS)):
            if book := canvas.gradebook_to_fill(source, grid, at) or moodle.gradebook_to_fill(source, grid, at):
                return book
    raise source.error(
        "this is not a gradebook that can be filled in; give the CSV from Canvas's Grades, Export, or from Moodle's "
        "Download grading worksheet, with its students in it"
    )


def check_csv_name(out: Path) -> None:
    if out.suffix.lower() != ".csv":
        raise AnnotateError(f"{out}: Canvas and Moodle take a gradebook as CSV, so end the name in .csv.")


def _readings(source: Source) -> Iterator[Grid]:
    """The table under each separator by which it can be read. Only its layout can say which is right."""
    if not isinstance(source, FrameSource):
        source.check_size(MAX_BYTES)
    if isinstance(source, FrameSource) or source.suffix in WORKBOOKS:
        table = read_table(source, ["Student", "Identifier"])
        yield Grid([table.columns, *(row.cells for row in table.rows())])
        return
    with source.open() as file:
        has_bom = file.read(3) == codecs.BOM_UTF8
    text = source.text(newline="")  # Line ends inside a cell are part of it.
    line_end = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
    for separator in SEPARATORS:
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))
        except csv.Error:
            continue
        yield Grid(rows, separator, line_end, has_bom)
