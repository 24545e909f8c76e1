"""An uncertain batch that is also spread out, as Miel's Discussion proposes: MMD among the least confident."""

import numpy as np

from annotate.arrays import Ints
from annotate.selection import confidence, mmd
from annotate.selection.base import Situation, highest

SHORTLIST_BATCHES = 3


def pick(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    shortlist = situation.candidates[highest(confidence.doubt(situation), SHORTLIST_BATCHES * n, rng)]
    return mmd.spread_out(mmd.euclidean(situation), shortlist, situation.training.rows, n, rng)
