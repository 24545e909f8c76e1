"""K-means centre/border selection (Miel, section II; after Lughofer 2012).

Essays are clustered on 10 principal components of tf-idf, with one cluster for each score point. Half the batch
comes from the clusters' centres, evenly, and half from the borders between them. Of the ways to read that, this
is the one that came nearest to the paper's tables.
"""

import warnings

import numpy as np
from threadpoolctl import threadpool_limits

from annotate.arrays import Floats, Ints
from annotate.engine.selection.base import Situation, highest


def pick(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    training, candidates = situation.training, rng.permutation(situation.candidates)
    points = whitened(training.pool.components)
    to_centres = _cluster(points, training.scale_size, rng)[candidates]
    nearest, second = np.sort(to_centres, axis=1)[:, :2].T

    # An essay's turn is its place in its own cluster, by distance from the centre.
    cluster, turn = to_centres.argmin(axis=1), np.zeros(len(candidates), int)
    for members in (np.flatnonzero(cluster == each) for each in np.unique(cluster)):
        turn[members[np.argsort(nearest[members], kind="stable")]] = np.arange(len(members))
    central = np.lexsort((nearest, turn))[: n - n // 2]

    on_border = border(nearest, second)
    on_border[central] = -np.inf
    return candidates[np.concatenate([central, highest(on_border, n // 2, rng)])]


def whitened(points: Floats) -> Floats:
    return points / np.maximum(points.std(axis=0), 1e-6)


def border(nearest: Floats, second: Floats) -> Floats:
    """The paper does not say what puts an essay on a border. This takes its distances to the two nearest centres."""
    return nearest / np.maximum(second, 1e-12)


def _cluster(points: Floats, k: int, rng: np.random.Generator) -> Floats:
    """Each point's distance to each centre."""
    from sklearn.cluster import KMeans  # Slow to import, and the default strategy has no use for it.

    with threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Number of distinct clusters")
        return KMeans(min(k, len(points)), random_state=rng.integers(2**31)).fit_transform(points)
