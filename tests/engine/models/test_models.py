"""The contract that every model meets, then each model against a plain version."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB

from annotate.engine.features.ngrams import presence
from annotate.engine.features.pool import Pool
from annotate.engine.features.texts import Texts
from annotate.engine.metrics import qwk
from annotate.engine.models import MODELS, Recipe, storage
from annotate.engine.models.base import Ordinal, Training
from annotate.engine.models.kernel import Kernel, Posterior, parts_of
from annotate.engine.models.length import LengthOnly
from tests.helpers import POINTS, TEXTS
from tests.networks import small_networks

POOL, NEW = Pool(TEXTS[:200]), Texts(TEXTS[200:])
TRAINING = Training(POOL, np.arange(120), np.array(POINTS[:120]), 5)


@pytest.fixture(scope="module", params=MODELS)
def fit(request, tiny_encoder):
    signals = Recipe(request.param, tiny_encoder).signals
    return lambda training: MODELS[request.param].model.fit(replace(training, encoder=tiny_encoder, signals=signals))


@pytest.fixture(scope="module")
def model(fit):
    return fit(TRAINING)


def check_is_a_prediction(prediction, count, scale_size):
    assert prediction.log_probabilities.shape == (count, scale_size)
    assert np.exp(prediction.log_probabilities).sum(axis=1) == pytest.approx(np.ones(count))
    assert set(prediction.points) <= set(range(scale_size))
    assert np.isfinite(prediction.raw).all()


def test_it_learns(model):
    prediction = model.predict(NEW)
    check_is_a_prediction(prediction, len(NEW), 5)
    assert qwk(POINTS[200:], prediction.points) > 0.6


def check_reads_the_words(fit):
    """A point for each of two words. The wrong word for each is just as long, so length says nothing."""
    rng = np.random.default_rng(0)
    fillers = ["the", "we", "it", "is", "a", "for", "and", "because", "people", "would"]
    is_right = rng.integers(2, size=(200, 2))
    answers = np.where(is_right, ["trail", "train"], ["think", "thing"])
    texts = [" ".join(rng.permutation([*words, *rng.choice(fillers, rng.integers(3, 7))])) for words in answers]
    points = is_right.sum(axis=1)
    with small_networks(epochs=3):
        model = fit(Training(Pool(texts[:140]), np.arange(120), points[:120], 3))
    assert qwk(points[140:], model.predict(Texts(texts[140:])).points) > 0.7, "It did not learn from the words."


def test_it_learns_what_length_cannot_tell(fit):
    check_reads_the_words(fit)


def test_a_length_only_model_fails_the_contract():
    with pytest.raises(AssertionError, match="did not learn from the words"):
        check_reads_the_words(LengthOnly.fit)


def test_its_confidence_is_near_how_often_it_is_right(model):
    prediction = model.predict(NEW)
    assert prediction.confidence.mean() == pytest.approx(np.mean(prediction.points == POINTS[200:]), abs=0.15)


def test_it_follows_the_scores_where_they_run_against_length(fit):
    reversed_scale = Training(POOL, TRAINING.rows, 4 - TRAINING.points, 5)
    assert qwk(4 - np.array(POINTS[200:]), fit(reversed_scale).predict(NEW).points) > 0.6


def test_it_predicts_the_same_after_storage(model):
    again = storage.load(storage.dump(model))
    assert np.array_equal(again.predict(NEW).log_probabilities, model.predict(NEW).log_probabilities)


def test_a_score_does_not_depend_on_the_other_essays_in_the_file(model):
    assert model.predict(Texts([TEXTS[203]])).raw[0] == pytest.approx(model.predict(NEW).raw[3], abs=1e-3)


def test_an_essay_of_the_pool_gets_the_same_score_from_a_file(model):
    assert model.predict(Texts(TEXTS[150:200])).raw == pytest.approx(model.predict(POOL).raw[150:], abs=1e-3)


def test_odd_texts_get_a_score(model):
    check_is_a_prediction(model.predict(Texts(["", "?", "作文", "x" * 5000, "\0"])), 5, 5)


@pytest.mark.parametrize("points", [[3], [3] * 8])
def test_scores_that_are_all_the_same(fit, points):
    prediction = fit(Training(POOL, np.arange(len(points)), np.array(points), 5)).predict(NEW)
    check_is_a_prediction(prediction, len(NEW), 5)
    assert set(prediction.points) == {3}


@pytest.mark.parametrize("scale_size", [2, 31])
def test_a_pool_with_no_word_in_common(fit, scale_size):
    training = Training(Pool(["a", "b", "c"]), np.arange(2), np.array([0, scale_size - 1]), scale_size)
    check_is_a_prediction(fit(training).predict(NEW), len(NEW), scale_size)


def plain_features():
    bag = Texts(TEXTS[:120]).tagged_ngrams
    common = bag.keys[bag.documents >= 5]
    return common, presence(bag.over(common))


def test_naive_bayes_matches_scikit_learn():
    keys, present = plain_features()
    prior = (np.bincount(TRAINING.points) + 1) / (len(TRAINING.points) + 5)
    plain = BernoulliNB(class_prior=prior).fit(present.astype(float), TRAINING.points)
    expected = plain.predict_log_proba(presence(NEW.tagged_ngrams.over(keys)))
    assert MODELS["naive-bayes"].model.fit(TRAINING).predict(NEW).log_probabilities == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("points", [TRAINING.points, TRAINING.points // 3])
def test_logistic_in_the_span_of_the_essays_matches_scikit_learn(points):
    training = Training(POOL, TRAINING.rows, points, points.max() + 1)
    keys, present = plain_features()
    plain = LogisticRegression(max_iter=5000, tol=1e-5).fit(present.astype(float), points)
    expected = plain.predict_proba(presence(NEW.tagged_ngrams.over(keys)))
    fitted = MODELS["logistic"].model.fit(training)
    assert np.exp(fitted.predict(NEW).log_probabilities) == pytest.approx(expected, abs=0.03)


def test_the_folded_gp_matches_the_textbook_formulas(unblurred):
    rows, points = TRAINING.rows, TRAINING.points
    posterior = Posterior.of(Kernel.prior(parts_of(POOL)), rows, points)
    kernel = Kernel.prior(parts_of(POOL)).fitted(rows, (points - points.mean()) / points.std())
    observed, y = kernel.observed(rows), points - points.mean()
    expected = points.mean() + kernel.block(np.arange(200), rows) @ np.linalg.solve(observed, y)
    assert MODELS["gp"].model.fit(TRAINING).predict(POOL).raw == pytest.approx(expected, abs=1e-3)
    without_first = points.mean() + observed[0, 1:] @ np.linalg.solve(observed[1:, 1:], y[1:])
    assert posterior.left_out[0] == pytest.approx(without_first)


def test_machine_scores_have_the_human_spread_and_an_honest_confidence():
    rng = np.random.default_rng(0)
    raw = rng.normal(5, 1.2, 6000)
    human = np.rint(raw + rng.normal(0, 0.9, 6000)).clip(0, 10).astype(int)
    extremes = np.argsort(-np.abs(raw - 5.5))[:400]
    prediction = Ordinal.fit(Training(Pool([""] * 6000), extremes, human[extremes], 11), raw, raw[extremes]).predict(
        raw
    )
    assert prediction.points.mean() == pytest.approx(human.mean(), abs=0.05)
    assert prediction.points.std() == pytest.approx(human.std(), rel=0.05)
    assert prediction.confidence.mean() == pytest.approx(np.mean(prediction.points == human), abs=0.03)
