"""Predictions for a model's own training essays, each made without that essay's score."""

from dataclasses import astuple

import numpy as np
import pytest

from annotate.engine.features.texts import Texts
from annotate.engine.learner import BASELINE, Learner
from annotate.engine.metrics import qwk
from annotate.engine.models import MODELS
from annotate.engine.models.kernel import Posterior
from tests.helpers import POINTS, TEXTS

LEARNER = Learner.over(TEXTS[:120], 5, 0)
SCORES = {row: POINTS[row] for row in range(119, 20, -1) if row % 3}
ROWS = sorted(SCORES)

each_quick_model = pytest.mark.parametrize(
    "recipe", [name for name in MODELS if not MODELS[name].is_slow], indirect=True
)


@each_quick_model
def test_it_gives_the_same_model_and_predictions_in_the_order_of_rows(recipe):
    model, left_out = LEARNER.fit_with_left_out(recipe, SCORES)
    new = Texts(TEXTS[200:210])
    assert all(map(np.array_equal, astuple(model.predict(new)), astuple(LEARNER.fit(recipe, SCORES).predict(new))))
    assert {len(column) for column in astuple(left_out)} == {len(SCORES)}
    assert qwk([SCORES[row] for row in ROWS], left_out.points) > 0.5


@each_quick_model
def test_scores_that_are_noise_are_learnt_by_heart_but_not_predicted(recipe):
    noise = np.random.default_rng(0).integers(5, size=100)
    model, left_out = LEARNER.fit_with_left_out(recipe, dict(enumerate(noise.tolist())))
    assert qwk(noise, left_out.points) < 0.2 < qwk(noise, model.predict(Texts(TEXTS[:100])).points)


@pytest.mark.parametrize("model", ["naive-bayes", BASELINE])
def test_with_folds_an_essays_own_score_changes_nothing_of_its_prediction(model):
    low, high = (LEARNER.fit_with_left_out(model, SCORES | {ROWS[7]: point}).left_out for point in (0, 4))
    assert all(np.array_equal(one[7], other[7]) for one, other in zip(astuple(low), astuple(high), strict=True))
    assert not np.array_equal(low.log_probabilities, high.log_probabilities)


def test_a_process_with_signals_is_fitted_once(signals, monkeypatch):
    kernels, real = [], Posterior.of
    monkeypatch.setattr(Posterior, "of", lambda prior, *scores: kernels.append(prior) or real(prior, *scores))
    # Outside numbers get a second opinion, which is another fit, and an earlier model has a fit of its own kind.
    signals = [signal for name, signal in signals.items() if name not in ("outside", "earlier")]
    model, _ = LEARNER.with_signals(signals).fit_with_left_out("gp", SCORES)
    assert len(kernels) == 1 and len(model.terms) == len(signals)


@pytest.mark.parametrize("model", ["gp", "logistic"])
def test_it_takes_two_scores(model):
    assert LEARNER.fit_with_left_out(model, {0: 1, 1: 3}).left_out.raw == pytest.approx([3, 1], abs=0.2)
    with pytest.raises(ValueError, match="at least two"):
        LEARNER.fit_with_left_out(model, {0: 1})
