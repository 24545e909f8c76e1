"""MMD for the Gaussian process: the same distances, along their leading directions only.

Among thousands of n-grams, the essays farthest from all others are the short and the misspelt, which share little
with any essay and so say little about any. Miel's MMD fills a batch with them, and the model learns too little of
good essays. Along the few directions in which whole groups of essays differ, such oddities lie in the middle.
"""

import numpy as np
from scipy.spatial.distance import cdist

from annotate.arrays import Floats, Ints
from annotate.features.gram import centred
from annotate.selection.base import Situation
from annotate.selection.distances import Distance

DIRECTIONS = 10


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
