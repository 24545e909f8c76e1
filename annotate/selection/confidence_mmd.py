"""An uncertain batch that is also spread out, as Miel's Discussion proposes: MMD among the least confident."""

import numpy as np

from annotate.arrays import Ints
from annotate.selection import confidence, distances, mmd, random
from annotate.selection.base import Situation, highest

SHORTLIST_BATCHES = 3


def pick(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    if not situation.has_scores:
        return random.pick(situation, n, rng)
    shortlist = situation.candidates[highest(confidence.doubt(situation), SHORTLIST_BATCHES * n, rng)]
    distance = distances.euclidean(situation.training.pool.lightside.tfidf)
    return mmd.spread_out(distance, shortlist, situation.training.rows, n, rng)
