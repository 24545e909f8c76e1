"""Maximum-minimum distance selection: Algorithm 2 of Miel's paper."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from annotate.arrays import Floats, Ints
from annotate.engine.features.gram import Gram, centred
from annotate.engine.selection.base import Situation, highest

Distance = Callable[[Ints, Ints], Floats]
TRIMMED_SHARE = 0.1
DIRECTIONS = 10


def euclidean(tfidf: Gram) -> Distance:
    """Equation 2, squared: the order of distances is all that MMD uses."""

    def between(rows: Ints, columns: Ints) -> Floats:
        distances = tfidf.diagonal[rows][:, None] + tfidf.diagonal[columns]
        distances -= 2 * tfidf.block(rows, columns)
        if rows is columns:
            np.fill_diagonal(distances, 0)
        return np.maximum(distances, 0, out=distances)

    return between


def jaccard(presence: Gram) -> Distance:
    """Equation 4."""

    def between(rows: Ints, columns: Ints) -> Floats:
        both = presence.block(rows, columns)
        either = presence.diagonal[rows][:, None] + presence.diagonal[columns]
        either -= both
        differing = np.subtract(either, both, out=both)
        return np.divide(differing, np.maximum(either, 1, out=either), out=differing)

    return between


def pick_jaccard(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    distance = for_model(jaccard(situation.training.pool.lightside.presence), situation)
    return spread_out(distance, situation.candidates, situation.training.rows, n, rng)


def pick_euclidean(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    return spread_out(euclidean_for(situation), situation.candidates, situation.training.rows, n, rng)


def euclidean_for(situation: Situation) -> Distance:
    return for_model(euclidean(situation.training.pool.lightside.tfidf), situation)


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


def pick_trimmed(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    """An outlier is an essay whose mean distance to the other candidates is among the largest."""
    candidates, distance = situation.candidates, euclidean_for(situation)
    kept = max(n, round(len(candidates) * (1 - TRIMMED_SHARE)))
    typical = candidates[highest(-distance(candidates, candidates).mean(axis=1), kept, rng)]
    return spread_out(distance, typical, situation.training.rows, n, rng)


# MMD for the Gaussian process: the same distances, along their leading directions only.
# Among thousands of n-grams, the essays farthest from all others are the short and the misspelt, which share little
# with any essay and so say little about any. Miel's MMD fills a batch with them, and the model learns too little of
# good essays. Along the few directions in which whole groups of essays differ, such oddities lie in the middle.


def for_model(distance: Distance, situation: Situation) -> Distance:
    """By classical scaling. Both of Miel's distances can be read as squared Euclidean ones."""
    if not situation.model_is_process:
        return distance
    from sklearn.utils.extmath import randomized_svd  # Slow to import, and the default strategy has no use for it.

    everyone = np.arange(len(situation.training.pool))
    products = centred(distance(everyone, everyone) / -2)
    vectors, values, _ = randomized_svd(products, min(DIRECTIONS, len(everyone)), n_iter=3, random_state=0)
    places = vectors * np.sqrt(values)

    def between(rows: Ints, columns: Ints) -> Floats:
        return cdist(places[rows], places[columns], "sqeuclidean").astype(np.float32)

    return between
