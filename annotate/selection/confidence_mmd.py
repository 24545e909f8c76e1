"""An uncertain batch that is also spread out, as Miel's Discussion proposes: MMD among the least confident."""

import numpy as np

from annotate.arrays import Ints
from annotate.selection import confidence, distances, mmd, random
from annotate.selection.base import Situation, highest
from annotate.selection.distances import View

SHORTLIST_BATCHES = 3


def pick(situation: Situation, n: int, rng: np.random.Generator, view: View = distances.whole) -> Ints:
    if not situation.has_scores:
        return random.pick(situation, n, rng)
    shortlist = situation.candidates[highest(confidence.doubt(situation), SHORTLIST_BATCHES * n, rng)]
    pool = situation.training.pool
    distance = view(distances.euclidean(pool.lightside.tfidf), len(pool))
    return mmd.spread_out(distance, shortlist, situation.training.rows, n, rng)
