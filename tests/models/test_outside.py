"""What the model makes of outside numbers."""

import numpy as np

from annotate.features.pool import Pool
from annotate.features.texts import Texts
from annotate.models.signals.outside import Outside
from tests.helpers import TEXTS

NOISE = np.random.default_rng(0).normal(size=100)


def pool_with(numbers):
    pool = Pool(TEXTS[:100])
    pool.outside = {"vendor": numbers}
    return pool


def test_numbers_count_as_far_as_they_follow_the_scores_either_way():
    rows, points = np.arange(50), np.random.default_rng(1).integers(5, size=100)
    for numbers, is_relevant in ((NOISE, False), (points + NOISE, True), (-points - NOISE, True)):
        chance = Outside("vendor").relevance(pool_with(numbers), rows, points[rows])
        assert chance > 0.95 if is_relevant else chance < 0.1


def test_the_imitation_of_a_text_does_not_repeat_its_own_number():
    signal, again = Outside("vendor").fitted(pool_with(NOISE)), Texts(TEXTS[:100])
    again.outside = {"vendor": NOISE}
    own, usual = signal.values(again).T
    assert np.corrcoef(own, usual)[0, 1] < 0.2
