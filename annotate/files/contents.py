"""What a column holds, judged by a sample of its cells and never by its heading."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import fmean

from annotate.files.table import Table

SAMPLE_ROWS = 200

_TIME = re.compile(r"(?=.*\d{4}|.*\d+[-/.]\d+[-/.]\d\d).*\d:\d\d.{0,22}|\d{1,4}([-/.])\d\d?\1(\d\d|\d{4})")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?( ?/ ?\d+([.,]\d+)?)?")


@dataclass(frozen=True)
class Contents:
    cells: Sequence[str]

    @cached_property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip() not in ("", "-")]

    @property
    def length(self) -> float:
        return fmean(map(len, self.cells)) if self.cells else 0

    @property
    def is_whole(self) -> bool:
        return all(cell.strip() for cell in self.cells)

    @property
    def share_distinct(self) -> float:
        return len(set(self.filled)) / len(self.filled) if self.filled else 0

    @property
    def are_distinct(self) -> bool:
        return self.is_whole and self.share_distinct == 1

    @property
    def repeats(self) -> bool:
        return len(self.filled) > 1 and self.share_distinct <= 0.5

    @property
    def are_times(self) -> bool:
        return self._mostly(_TIME, 60)

    @property
    def are_emails(self) -> bool:
        return self._mostly(_EMAIL, 100)

    @property
    def are_numbers(self) -> bool:
        return self._mostly(_NUMBER, 30)

    @property
    def are_names(self) -> bool:
        """Two to five words, of which the first and the last have a capital, and no sentence."""

        def is_name(cell: str) -> bool:
            words = cell[:100].split()
            return 2 <= len(words) <= 5 and words[0][0].isupper() and words[-1][0].isupper() and cell[-1].isalpha()

        return bool(self.filled) and sum(map(is_name, self.filled)) >= 0.8 * len(self.filled)

    @property
    def could_be_answers(self) -> bool:
        return not (self.are_times or self.are_emails or self.are_numbers or self.are_names)

    def goes_with(self, other: "Contents") -> bool:
        """Each value here has one value there, and the other way round."""
        return len(set(zip(self.cells, other.cells, strict=True))) == len(set(self.cells)) == len(set(other.cells))

    def _mostly(self, pattern: re.Pattern[str], longest: int) -> bool:
        fitting = sum(len(cell) <= longest and bool(pattern.fullmatch(cell)) for cell in self.filled)
        return fitting > 0 and fitting >= 0.9 * len(self.filled)


def is_number(cell: str) -> bool:
    """With or without what it is out of."""
    return bool(_NUMBER.fullmatch(cell))


def of_columns(table: Table) -> list[Contents]:
    sample = [row.cells for row in islice(table.rows(), SAMPLE_ROWS)]
    return [Contents([cells[at] for cells in sample]) for at in range(len(table.columns))]
