"""Maximum-minimum distance selection: Algorithm 2 of Miel's paper."""

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.selection import distances
from annotate.selection.base import Situation
from annotate.selection.distances import Distance


def pick_jaccard(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    distance = distances.jaccard(situation.training.pool.lightside.presence)
    return spread_out(distance, situation.candidates, situation.training.rows, n, rng)


def pick_euclidean(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    distance = distances.euclidean(situation.training.pool.lightside.tfidf)
    return spread_out(distance, situation.candidates, situation.training.rows, n, rng)


def spread_out(distance: Distance, candidates: Ints, fixed: Ints, n: int, rng: np.random.Generator) -> Ints:
    """Choose n candidates that are far from each other, and from the `fixed` essays, which are never swapped."""
    between = distance(candidates, candidates)
    between = np.minimum(between, between.T)  # Rounding must not break the symmetry that makes the swaps end.
    np.fill_diagonal(between, 0)
    to_fixed = distance(candidates, fixed).min(axis=1, initial=np.inf)
    return candidates[algorithm_2(between, to_fixed, rng.choice(len(candidates), n, replace=False))]


def algorithm_2(between: Floats, to_fixed: Floats, start: Ints) -> Ints:
    """Swap each selected point for the one farthest from the rest of the selection, until none moves.

    A swap needs a strict gain. Then the sorted list of distances within the selection rises, so the loop ends.
    """
    selection = _Selection(between, to_fixed, start)
    done = False
    while not done:
        done = True
        for slot in range(len(start)):
            nearest = selection.nearest_without(slot)
            farthest = nearest.argmax()
            if nearest[farthest] > nearest[selection.points[slot]]:
                selection.swap(slot, farthest)
                done = False
    return selection.points


class _Selection:
    """Keeps each candidate's distance to its two nearest selected points, which makes a step linear."""

    def __init__(self, between: Floats, to_fixed: Floats, start: Ints) -> None:
        self.between, self.points = between, start.copy()
        # A column for each selected point, and a last one for the nearest fixed essay.
        self.table = np.column_stack([between[start].T, to_fixed])
        self.first: Floats
        self.second: Floats
        self.first, self.second = np.partition(self.table, 1, axis=1)[:, :2].T.copy()

    def nearest_without(self, slot: int) -> Floats:
        return np.where(self.between[self.points[slot]] == self.first, self.second, self.first)

    def swap(self, slot: int, point: np.intp) -> None:
        old, new = self.between[self.points[slot]], self.between[point]
        lost_one = np.flatnonzero(old <= self.second)
        self.points[slot], self.table[:, slot] = point, new
        np.minimum(self.second, np.maximum(self.first, new), out=self.second)
        np.minimum(self.first, new, out=self.first)
        self.first[lost_one], self.second[lost_one] = np.partition(self.table[lost_one], 1, axis=1)[:, :2].T
