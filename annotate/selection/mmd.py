"""Maximum-minimum distance selection: Algorithm 2 of Miel's paper."""

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.selection import distances, leading
from annotate.selection.base import Situation
from annotate.selection.distances import Distance


def pick_jaccard(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    distance = leading.for_model(distances.jaccard(situation.training.pool.lightside.presence), situation)
    return spread_out(distance, situation.candidates, situation.training.rows, n, rng)


def pick_euclidean(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    return spread_out(euclidean(situation), situation.candidates, situation.training.rows, n, rng)


def euclidean(situation: Situation) -> Distance:
    return leading.for_model(distances.euclidean(situation.training.pool.lightside.tfidf), situation)


def spread_out(distance: Distance, candidates: Ints, fixed: Ints, n: int, rng: np.random.Generator) -> Ints:
    """Choose n candidates that are far from each other, and from the `fixed` essays, which are never swapped."""
    to_fixed = distance(candidates, fixed).min(axis=1, initial=np.inf)
    start = rng.choice(len(candidates), n, replace=False)
    return candidates[algorithm_2(distance(candidates, candidates), to_fixed, start)]


def algorithm_2(between: Floats, to_fixed: Floats, start: Ints) -> Ints:
    """Swap each selected point for the one farthest from the rest of the selection, until none moves.

    A swap needs a strict gain. Then the sorted list of distances within the selection rises, so the loop ends.
    `between` must be exactly symmetric, with zeros on its diagonal.
    """
    selection = _Selection(between, to_fixed, start)
    slot = 0
    while len(movable := selection.movable_slots()):
        slot = movable[movable.searchsorted(slot) % len(movable)]  # The next in turn, starting over at the end.
        selection.swap(slot, selection.nearest_without(slot).argmax())
        slot += 1
    return selection.points


class _Selection:
    """Keeps each candidate's distance to its two nearest selected points, and the slot of the nearest."""

    def __init__(self, between: Floats, to_fixed: Floats, start: Ints) -> None:
        self.between, self.points = between, start.copy()
        # A column for each slot, and a last one for the nearest fixed essay.
        self.table = np.column_stack([between[start].T, to_fixed.astype(between.dtype)])
        self.slot, self.first, self.second = _two_nearest(self.table.copy())

    def nearest_without(self, slot: int) -> Floats:
        return np.where(self.slot == slot, self.second, self.first)

    def movable_slots(self) -> Ints:
        """Where `nearest_without(slot)` is larger for some candidate than for the slot's own point."""
        best = np.full(self.table.shape[1], self.first.max())
        np.maximum.at(best, self.slot, self.second)
        return np.flatnonzero(best[:-1] > self.second[self.points])

    def swap(self, slot: int, point: np.intp) -> None:
        old, new = self.between[self.points[slot]], self.between[point]
        stale = np.flatnonzero((old <= self.second) | (new < self.first))
        self.points[slot], self.table[:, slot] = point, new
        np.minimum(self.second, new, out=self.second)
        self.slot[stale], self.first[stale], self.second[stale] = _two_nearest(self.table[stale])


def _two_nearest(table: Floats) -> tuple[Ints, Floats, Floats]:
    """For each row: the column of its least value, that value, and the next. Overwrites the table."""
    rows, nearest = np.arange(len(table)), table.argmin(axis=1)
    first, table[rows, nearest] = table[rows, nearest], np.inf
    return nearest, first, table[rows, table.argmin(axis=1)]
