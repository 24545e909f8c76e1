"""A system's table of students and grades, which is to go back to it filled in."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import ClassVar

from annotate.domain import plain
from annotate.errors import option
from annotate.files import Source
from annotate.files.table import Grid

CANVAS, MOODLE = "Canvas", "Moodle"

_NUMBER = re.compile(r"(\d+|\d{1,3}(?:[,. \xa0\u202f]\d{3})+(?=[.,]))(?:[.,](\d+))?")


def number_in(cell: str) -> Decimal | None:
    """`10`, `10.00`, `10,00` or `1,000.00`."""
    number = _NUMBER.fullmatch(cell.strip())
    if number is None:
        return None
    whole = re.sub(r"\D", "", number[1])
    return Decimal(f"{whole}.{number[2] or 0}")


def scale_in(cell: str) -> list[str]:
    """The labels of a Moodle scale, lowest first. There are none where the cell has a maximum."""
    labels = [label.strip() for label in re.split(r"[\r\n,]+", cell) if label.strip()]
    return labels if len(labels) > 1 and number_in(cell) is None else []


@dataclass(frozen=True)
class Line:
    """A student's row. `at` is its place in the grid."""

    at: int
    id: str
    name: str
    cells: Sequence[str]


@dataclass(frozen=True)
class Gradebook:
    """`limits` has each column that could take the grades, with its maximum or its scale as the file spells it.

    `identity` has the columns that could tell who a student is.
    """

    system: ClassVar[str]

    source: Source
    grid: Grid
    header_at: int
    lines: Sequence[Line]
    identity: Sequence[int]
    limits: dict[int, str]

    @property
    def header(self) -> list[str]:
        return [" ".join(cell.split()) for cell in self.grid.rows[self.header_at]]

    @property
    def assignments(self) -> list[str]:
        return [self.header[column] for column in self.limits]

    def called(self, name: str) -> list[int]:
        """The columns with this heading, or else with this as another of their names."""
        exact = [column for column in self.limits if self.header[column] == name]
        return exact or [column for column in self.limits if plain(name) in self._names_of(self.header[column])]

    def likely(self, project_name: str) -> int | None:
        """The only column that there is, or the only one that is named as the project is."""
        columns = list(self.limits) if len(self.limits) == 1 else self.called(project_name)
        return columns[0] if len(columns) == 1 else None

    def column(self, assignment: str | None, project_name: str) -> int:
        columns = self.called(assignment) if assignment else [self.likely(project_name)]
        if len(columns) == 1 and columns[0] is not None:
            return columns[0]
        listing = ", ".join(map(repr, self.assignments))
        if assignment and not columns:
            raise self.source.error(f"there is no assignment {assignment!r}; choose from {listing}", field="assignment")
        cause = f"the grades could go in any of {listing}; choose one with {option('assignment')}"
        raise self.source.error(cause, field="assignment")

    def id_for(self, essay_id: str) -> str:
        """The id of the line that an essay with this id belongs to."""
        return essay_id

    def says_complete(self, column: int) -> bool:
        """Whether the file's own words show that the assignment is only complete or incomplete."""
        return False

    def may_be_complete(self, column: int) -> bool:
        return False

    def comments_column(self, grades: int) -> int | None:
        return None

    def cut_to(self, column: int, graded: Collection[int]) -> Grid:
        """What to upload, once the lines at the places `graded` have their grades in this column."""
        return self.grid

    def _names_of(self, heading: str) -> set[str]:
        return {plain(heading)}
