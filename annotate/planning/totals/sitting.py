"""All that the plan knows of a test: its items' evidence, and which text each student gave to each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotate.arrays import Bools, Floats, Ints
from annotate.planning.chances import Chances
from annotate.planning.evidence import Evidence

NO_TEXT = -1


@dataclass(frozen=True)
class Item:
    """Its evidence has one trait, and `values` says what each of its points adds to the total.

    `ranks` has each student's text, or NO_TEXT where their part of the total is known in some other way.
    """

    evidence: Evidence
    values: Floats
    ranks: Ints

    @cached_property
    def chances(self) -> Chances:
        return Chances.of(self.evidence, self.evidence.traits[0])

    @cached_property
    def human(self) -> Floats:
        """By text, as are the next four. This one means something only where the text was read."""
        return self.values[self.evidence.traits[0].human]

    @cached_property
    def machine(self) -> Floats:
        return self.values[self.chances.machine[self.chances.cells]]

    @cached_property
    def expected(self) -> Floats:
        return (self.chances.table @ self.values)[self.chances.cells]

    @cached_property
    def variance(self) -> Floats:
        return self.chances.variance(np.broadcast_to(self.values, self.chances.table.shape))[self.chances.cells]

    @cached_property
    def squared_error(self) -> Floats:
        return self.variance + (self.expected - self.machine) ** 2

    def by_student(self, by_text: Floats | Ints | Bools) -> np.ndarray:
        """A student with no text gets zero, or false."""
        return np.append(by_text, np.zeros(1, by_text.dtype))[self.ranks]


@dataclass(frozen=True)
class Sitting:
    """The students are in their random order. `given` is the part of each one's total that rests on no text."""

    items: Sequence[Item]
    given: Floats
    seed: int

    @cached_property
    def first_unread(self) -> int:
        """The place of the first student who has an answer that can still be read."""
        waits = self._any([item.by_student(item.evidence.can_be_read) for item in self.items])
        return int(waits.argmax()) if waits.any() else len(waits)

    @cached_property
    def sample(self) -> Ints:
        """The students at the head of the order whose answers have all been read."""
        lacks = [item.by_student(item.evidence.is_unread | ~item.evidence.is_predicted) for item in self.items]
        return np.flatnonzero(~self._any(lacks)[: self.first_unread])

    def _any(self, by_item: list[Bools]) -> Bools:
        return np.logical_or.reduce([np.zeros(len(self.given), bool), *by_item])
