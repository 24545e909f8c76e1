"""The two distances of Miel's paper, between rows of a pool."""

from collections.abc import Callable

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.features.gram import Gram

Distance = Callable[[Ints, Ints], Floats]


def euclidean(tfidf: Gram) -> Distance:
    """Equation 2, squared: the order of distances is all that MMD uses."""

    def between(rows: Ints, columns: Ints) -> Floats:
        sums = tfidf.diagonal[rows][:, None] + tfidf.diagonal[columns]
        return np.maximum(sums - 2 * tfidf.block(rows, columns), 0)

    return between


def jaccard(presence: Gram) -> Distance:
    """Equation 4."""

    def between(rows: Ints, columns: Ints) -> Floats:
        both = presence.block(rows, columns)
        either = presence.diagonal[rows][:, None] + presence.diagonal[columns] - both
        return (either - both) / np.maximum(either, 1)

    return between
