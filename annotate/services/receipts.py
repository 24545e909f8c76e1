"""What was understood of an upload. It is the same before the upload is stored, and after."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annotate.errors import AnnotateError, option
from annotate.errors import some as some
from annotate.errors import start_of as start_of
from annotate.files import Cell, Sheet

FIRST_ROWS = 3


class Doubt(NamedTuple):
    """A page asks about every doubt. A program is stopped by a `grave` one, and told of the others."""

    text: str
    grave: bool = False


@dataclass(frozen=True)
class Receipt:
    """`upload` is the number by which it can be undone, once something has been stored."""

    columns: str
    counts: str
    first_rows: Sheet
    doubts: Sequence[Doubt] = ()
    upload: int | None = None

    def check(self, confirmed: bool) -> None:
        grave = [doubt.text for doubt in self.doubts if doubt.grave]
        if grave and not confirmed:
            advice = f"If the file is right, confirm it with {option('confirm')}."
            raise AnnotateError(f"{' '.join(grave)} Nothing was stored. {advice}", "confirm")

    def __str__(self) -> str:
        rows = ["  " + " | ".join(map(str, row)) for row in self.first_rows.rows]
        doubts = [f"Warning: {doubt.text}" for doubt in self.doubts]
        return "\n".join(filter(None, [self.columns, *rows, self.counts, *doubts]))


def first_rows(columns: Sequence[str], rows: Sequence[Sequence[Cell]]) -> Sheet:
    return Sheet(columns, [[start_of(str(cell)) for cell in row] for row in rows[:FIRST_ROWS]])
