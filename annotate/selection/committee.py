"""Active learning by committee (Miel, section II): the essays on which two models' scores differ most."""

import numpy as np

from annotate.arrays import Ints
from annotate.selection.base import Situation, highest


def pick(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    first, second = (member.predict(situation.training.pool).points for member in situation.committee())
    return situation.candidates[highest(np.abs(first - second)[situation.candidates], n, rng)]
