"""Active learning by confidence (Miel, section II): the essays whose predicted score is least probable."""

import numpy as np
from scipy import special

from annotate.arrays import Floats, Ints
from annotate.selection import random
from annotate.selection.base import Situation, highest


def pick(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    if not situation.has_scores:
        return random.pick(situation, n, rng)
    return situation.candidates[highest(doubt(situation), n, rng)]


def doubt(situation: Situation) -> Floats:
    """For each candidate, the log chance of any other score. Naive Bayes's chance of its own rounds to 1."""
    prediction = situation.model().predict(situation.training.pool)
    others = np.arange(situation.training.scale_size) != prediction.points[:, None]
    return special.logsumexp(np.where(others, prediction.log_probabilities, -np.inf), axis=1)[situation.candidates]
