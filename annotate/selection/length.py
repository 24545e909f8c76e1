"""Stratified selection on length (Miel, section II): one random essay from each of n equal bins of length."""

import numpy as np

from annotate.arrays import Ints
from annotate.selection.base import Situation, highest


def pick(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    candidates = situation.candidates
    words = situation.training.pool.parts.counts["words"].to_numpy()[candidates]
    by_length = candidates[highest(words, len(candidates), rng)]
    edges = np.arange(n + 1) * len(candidates) // n
    return by_length[rng.integers(edges[:-1], edges[1:])]
