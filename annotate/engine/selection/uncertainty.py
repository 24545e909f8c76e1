"""Active learning (Miel, section II): the essays of which one model is unsure, or on which two differ."""

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.engine.selection import mmd
from annotate.engine.selection.base import Situation, highest

SHORTLIST_BATCHES = 3


def pick_by_confidence(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    return situation.candidates[highest(doubt(situation), n, rng)]


def doubt(situation: Situation) -> Floats:
    return situation.model().predict(situation.training.pool).doubt[situation.candidates]


def pick_by_committee(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    first, second = (member.predict(situation.training.pool).points for member in situation.committee())
    return situation.candidates[highest(np.abs(first - second)[situation.candidates], n, rng)]


def pick_spread_out(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    shortlist = situation.candidates[highest(doubt(situation), SHORTLIST_BATCHES * n, rng)]
    return mmd.spread_out(mmd.euclidean_for(situation), shortlist, situation.training.rows, n, rng)
