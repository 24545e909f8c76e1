"""The two distances of Miel's paper, between rows of a pool."""

from collections.abc import Callable

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.features.gram import Gram

Distance = Callable[[Ints, Ints], Floats]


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
