"""MMD without outliers, as Miel's Discussion proposes."""

import numpy as np

from annotate.arrays import Ints
from annotate.selection import distances, mmd
from annotate.selection.base import Situation, highest
from annotate.selection.distances import View

TRIMMED_SHARE = 0.1


def pick(situation: Situation, n: int, rng: np.random.Generator, view: View = distances.whole) -> Ints:
    """An outlier is an essay whose mean distance to the other candidates is among the largest."""
    candidates = situation.candidates
    pool = situation.training.pool
    distance = view(distances.euclidean(pool.lightside.tfidf), len(pool))
    kept = max(n, round(len(candidates) * (1 - TRIMMED_SHARE)))
    typical = candidates[highest(-distance(candidates, candidates).mean(axis=1), kept, rng)]
    return mmd.spread_out(distance, typical, situation.training.rows, n, rng)
