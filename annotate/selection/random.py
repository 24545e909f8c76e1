"""Random selection: the industry's standard, and the baseline."""

import numpy as np

from annotate.arrays import Ints
from annotate.selection.base import Situation


def pick(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    return rng.choice(situation.candidates, n, replace=False)
