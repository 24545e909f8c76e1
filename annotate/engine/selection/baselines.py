"""Random selection, which is the industry's standard, and selection by length (Miel, section II)."""

import numpy as np

from annotate.arrays import Ints
from annotate.engine.selection.base import Situation, highest


def pick_at_random(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    return rng.choice(situation.candidates, n, replace=False)


def pick_by_length(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    candidates = situation.candidates
    words = situation.training.pool.parts.counts["words"].to_numpy()[candidates]
    by_length = candidates[highest(words, len(candidates), rng)]
    edges = np.arange(n + 1) * len(candidates) // n
    return by_length[rng.integers(edges[:-1], edges[1:])]
