"""Active learning by confidence (Miel, section II): the essays whose predicted score is least probable."""

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.selection.base import Situation, highest


def pick(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    return situation.candidates[highest(doubt(situation), n, rng)]


def doubt(situation: Situation) -> Floats:
    return situation.model().predict(situation.training.pool).doubt[situation.candidates]
