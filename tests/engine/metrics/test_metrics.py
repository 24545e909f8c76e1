import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from annotate.engine.metrics import confusion, pooled_smd, qwk, qwk_interval, smd

pairs = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=5).filter(
    lambda rows: len({human for human, _ in rows}) > 1
)


@given(pairs)
def test_qwk_and_confusion_match_scikit_learn(rows):
    human, machine = np.array(rows).T
    expected = cohen_kappa_score(human, machine, labels=range(7), weights="quadratic")
    assert qwk(human, machine) == pytest.approx(expected, abs=1e-9)
    assert np.array_equal(confusion(human, machine, 7), confusion_matrix(human, machine, labels=range(7)))


@given(pairs)
def test_the_interval_holds_the_estimate(rows):
    estimate = qwk_interval(*np.array(rows).T)
    assert -1 - 1e-9 <= estimate.low <= estimate.value <= estimate.high <= 1


def test_smd_is_in_human_standard_deviations():
    assert smd([0, 2, 4], [3, 3, 3]) == 0.5


def test_pooled_smd_is_in_the_root_mean_variance_of_both():
    assert pooled_smd(np.array([0, 1, 2]), np.array([-4, 3, 10])) == pytest.approx(2 / 5)


def test_scores_that_do_not_vary_are_not_estimable():
    assert qwk([2] * 9, range(9)) is qwk_interval([2] * 9, [2] * 9) is smd([], []) is None


def test_perfect_agreement_on_few_essays_is_not_certainty():
    assert qwk_interval([1, 2] * 5, [1, 2] * 5).low < 0.7 < qwk_interval([1, 2] * 50, [1, 2] * 50).low < 1


def test_the_interval_covers_the_truth_95_times_in_100():
    rng = np.random.default_rng(0)
    human, machine = np.rint(2 + rng.normal(size=100_000) + rng.normal(0, 0.5, (2, 100_000))).clip(0, 4)
    truth = qwk(human, machine)
    estimates = map(qwk_interval, human.reshape(-1, 100), machine.reshape(-1, 100))
    assert 0.93 <= np.mean([each.low <= truth <= each.high for each in estimates]) <= 0.97
