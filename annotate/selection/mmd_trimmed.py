"""MMD without outliers, as Miel's Discussion proposes."""

import numpy as np

from annotate.arrays import Ints
from annotate.selection import mmd
from annotate.selection.base import Situation, highest

TRIMMED_SHARE = 0.1


def pick(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    """An outlier is an essay whose mean distance to the other candidates is among the largest."""
    candidates, distance = situation.candidates, mmd.euclidean(situation)
    kept = max(n, round(len(candidates) * (1 - TRIMMED_SHARE)))
    typical = candidates[highest(-distance(candidates, candidates).mean(axis=1), kept, rng)]
    return mmd.spread_out(distance, typical, situation.training.rows, n, rng)
