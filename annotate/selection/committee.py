"""Active learning by committee (Miel, section II): the essays on which two models' scores differ most."""

import numpy as np

from annotate.arrays import Ints
from annotate.selection import random
from annotate.selection.base import Situation, highest


def pick(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    if not situation.has_scores:
        return random.pick(situation, n, rng)
    pool, candidates = situation.training.pool, situation.candidates
    difference = np.abs(situation.model().predict(pool).points - situation.rival().predict(pool).points)
    return candidates[highest(difference[candidates], n, rng)]
