"""The students whose total the machine may put on the other side of a pass mark than people would."""

from collections.abc import Sequence

import numpy as np

from annotate.arrays import Bools, Floats
from annotate.engine.planning.decisions import Wrong
from annotate.engine.planning.sitting import Item, Sitting

# Totals are drawn for each student, since a few unread answers are far from normal. So many in all, and for each.
DRAWS, FEWEST_DRAWS, MOST_DRAWS = 2_000_000, 50, 1000
STREAM = 3
# The relative error of the count. The items' errors are drawn apart, though a student's are somewhat alike.
UNLIKE_THE_DRAWS = 0.3
SLACK = 1e-6


class TotalDecisions:
    """`too_high` and `too_low` have each student's chance of that. With `scorers`, people's reads may err too."""

    def __init__(self, sitting: Sitting, marks: Sequence[float], scorers: bool = False) -> None:
        self.sitting, size = sitting, len(sitting.given)
        rng, draws = np.random.default_rng([sitting.seed, STREAM]), np.clip(DRAWS // size, FEWEST_DRAWS, MOST_DRAWS)
        delivered, gaps = sitting.given.copy(), np.zeros((size, draws), np.float32)
        for item in sitting.items:
            evidence, is_left = item.evidence, item.by_student(item.evidence.is_left)
            given = item.by_student(np.where(evidence.is_read, item.human, item.machine))
            delivered += given
            chances = item.chances.table.cumsum(axis=1)[item.by_student(item.chances.cells)[is_left]]
            luck = rng.random((len(chances), draws), np.float32)
            points = sum((luck > each[:, None] for each in chances.T[:-1]), np.zeros(luck.shape, np.int16))
            gaps[is_left] += item.values[points] - given[is_left, None]
            if scorers:
                self._add_scorers(item, item.by_student(evidence.is_read), gaps, rng)
        edges = np.sort(marks) - SLACK
        moves = (
            np.searchsorted(edges, (delivered[:, None] + gaps).round(4)) - np.searchsorted(edges, delivered)[:, None]
        )
        self.too_high, self.too_low = (moves < 0).mean(axis=1), (moves > 0).mean(axis=1)
        self.chance: Floats = self.too_high + self.too_low

    @staticmethod
    def _add_scorers(item: Item, is_read: Bools, gaps: np.ndarray, rng: np.random.Generator) -> None:
        seconds = item.evidence.traits[0].second_reads
        if seconds.noise(item.values):
            seen = np.diff(item.values[np.array(seconds.every)]).ravel() / (1 + seconds.are_added)
            gaps[is_read] += rng.choice(np.append(seen, -seen), (is_read.sum(), gaps.shape[1]))

    @property
    def wrong(self) -> Wrong:
        by_luck = self.chance @ (1 - self.chance) / max(self.chance.sum() ** 2, 1e-9)
        error = float(np.sqrt(UNLIKE_THE_DRAWS**2 + by_luck))
        return Wrong(len(self.chance), float(self.too_high.sum()), float(self.too_low.sum()), error)

    def worths(self) -> list[Floats]:
        """For each item's texts, the wrong decisions that a read takes away. A student's answers share their risk."""
        items = self.sitting.items
        errors = [item.by_student(item.squared_error * item.evidence.is_left) for item in items]
        each = self.chance / np.maximum(np.sum(errors, axis=0), 1e-12)
        return [
            np.bincount(item.ranks + 1, own * each, len(item.evidence.students) + 1)[1:].astype(float)
            for item, own in zip(items, errors, strict=True)
        ]
