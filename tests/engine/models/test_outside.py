"""What the model makes of outside numbers."""

import numpy as np
import pytest

from annotate.engine.features.pool import Pool
from annotate.engine.features.texts import Texts
from annotate.engine.metrics import qwk
from annotate.engine.models.base import Training
from annotate.engine.models.gp import SignalProcess
from annotate.engine.models.signals.outside import Outside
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


def strong_signal(seed):
    """Scores that the texts say nothing of, with rare full marks, and a source that gives most of them exactly."""
    rng = np.random.default_rng(seed)
    numbers = rng.choice(4, 220, p=[0.7, 0.22, 0.05, 0.03])
    return numbers, (numbers + rng.choice([-1, 0, 1], 220, p=[0.06, 0.88, 0.06])).clip(0, 3)


def fit(numbers, points):
    return SignalProcess.fit_with_left_out(
        Training(pool_with(numbers[:100]), np.arange(50), points[:50], 4, signals=[Outside("vendor")])
    )


@pytest.mark.parametrize("slope, height", [(1.0, 0), (-100 / 3, 100)])
def test_a_strong_signal_is_not_made_worse_on_any_scale(slope, height):
    losses = []
    for seed in range(6):
        own, points = strong_signal(seed)
        numbers = height + slope * own
        machine = fit(numbers, points)[0].predict(Texts(TEXTS[100:220], None, {"vendor": numbers[100:]})).points
        losses.append(qwk(points[100:], own[100:]) - qwk(points[100:], machine))
    assert np.mean(losses) < 0.01


def test_a_top_score_that_the_pool_lacks_is_still_given():
    own = strong_signal(0)[0].clip(0, 2)
    model, _ = fit(own.astype(float), own)
    assert model.predict(Texts(TEXTS[100:104], None, {"vendor": np.arange(4.0)})).points.tolist() == [0, 1, 2, 3]


def test_a_trusted_signal_does_not_let_a_score_predict_itself():
    own, points = strong_signal(0)
    row = np.flatnonzero(own == 1)[0]
    low, high = (fit(own.astype(float), np.where(np.arange(220) == row, point, points))[1] for point in (0, 2))
    assert low.raw[row] == pytest.approx(high.raw[row], abs=0.02)


def test_a_wild_number_does_not_flatten_the_rest():
    own, _ = Outside("vendor").fitted(pool := pool_with(np.append(1e6, NOISE[1:]))).values(pool).T
    assert own[0] == 1 and np.ptp(own[1:]) == pytest.approx(0.5)
