"""The contract that every strategy meets, then the algorithms against plain, slow versions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from annotate.engine import learner as learner_module
from annotate.engine.features.pool import Pool
from annotate.engine.learner import Learner
from annotate.engine.models import MODELS
from annotate.engine.selection import STRATEGIES, mmd, variance
from tests.helpers import POINTS, TEXTS

SCORES = dict(enumerate(POINTS[:30]))
LEARNER = Learner.over(TEXTS[:120], 5, seed=0)

each_strategy = pytest.mark.parametrize("strategy", STRATEGIES)


@each_strategy
@pytest.mark.parametrize("recipe", MODELS, indirect=True)
@pytest.mark.parametrize("scores", [{}, {7: 2}, dict.fromkeys(range(9), 3), SCORES], ids=len)
def test_it_picks_n_different_unscored_essays(strategy, recipe, scores):
    picks = LEARNER.pick(strategy, 11, scores, recipe, barred=range(40, 60))
    assert len(set(picks)) == len(picks) == 11
    assert set(picks) <= set(range(120)) - set(scores) - set(range(40, 60))


@each_strategy
def test_the_same_pool_seed_and_scores_give_the_same_picks(strategy):
    fresh = Learner.over(TEXTS[:120], 5, seed=0)
    backwards = dict(reversed(SCORES.items()))
    assert fresh.pick(strategy, 10, backwards, "gp") == LEARNER.pick(strategy, 10, SCORES, "gp")


@each_strategy
@pytest.mark.parametrize("texts", [["a", "b", "c", "d"], ["Same.", "same.", "SAME.", "sAme.", "saMe.", "samE."]])
@pytest.mark.parametrize("n", [1, 2, 9])
def test_tiny_pools_and_ties(strategy, texts, n):
    picks = Learner.over(texts, 5, seed=0).pick(strategy, n, {0: 1}, "gp")
    assert len(set(picks) - {0}) == min(n, len(texts) - 1)


@each_strategy
def test_a_large_pool_is_only_sampled_and_can_be_used_up(strategy, monkeypatch):
    monkeypatch.setattr(learner_module, "SAMPLE", 20)
    monkeypatch.setattr(learner_module, "SAMPLE_STEP", 10)
    fetched, scores = set(), {59: 2}
    learner = Learner(60, lambda rows: fetched.update(rows) or Pool([TEXTS[row] for row in rows]), 5, seed=0)
    learner.pick(strategy, 5, scores, "gp")
    assert fetched == {*range(20), 59}
    while picks := learner.pick(strategy, 25, scores, "gp"):
        scores |= {row: POINTS[row] for row in picks}
    assert len(scores) == 60


@pytest.mark.parametrize("strategy", [name for name, kind in STRATEGIES.items() if kind.active])
def test_active_strategies_start_at_random(strategy):
    assert LEARNER.pick(strategy, 10, {}, "gp") == LEARNER.pick("random", 10, {}, "gp")


@pytest.mark.parametrize("model", ["gp", "naive-bayes"])
def test_confidence_picks_the_least_confident(model):
    confidence = LEARNER.fit(model, SCORES).predict(LEARNER.working_set(SCORES)[1]).confidence
    picks = LEARNER.pick("confidence", 10, SCORES, model)
    assert confidence[picks].max() <= np.delete(confidence, [*picks, *SCORES]).min()


def test_committee_picks_the_widest_disagreements():
    pool = LEARNER.working_set(SCORES)[1]
    bayes, logistic = (LEARNER.fit(model, SCORES).predict(pool).points for model in ("naive-bayes", "logistic"))
    gaps, picks = np.abs(bayes - logistic), LEARNER.pick("committee", 10, SCORES, "naive-bayes")
    assert gaps[picks].min() >= np.delete(gaps, [*picks, *SCORES]).max()
    assert gaps[picks].max() > 0


def test_length_takes_one_essay_from_each_bin():
    picks = Learner.over(["word " * (n % 10 + 1) + f"x{n}" for n in range(60)], 5, 0).pick("length", 10, {}, "gp")
    assert sorted(row % 10 for row in picks) == list(range(10))


def test_kmeans_takes_half_from_centres_and_half_from_the_border():
    pool = Pool(["text"] * 65)
    groups = [np.linspace(-1, 1, 31), np.linspace(19, 21, 31), [9.9, 10, 10.1]]
    pool.components = np.concatenate(groups)[:, None]
    picks = Learner(65, lambda _: pool, 2, 0).pick("kmeans", 6, {}, "gp")
    assert set(picks[3:]) == {62, 63, 64}
    assert {row // 31 for row in picks[:3]} == {0, 1}


def test_trimming_drops_the_outliers_that_mmd_picks_first():
    odd = [" ".join(text.split()[:2]) for text in TEXTS[100:104]]
    learner = Learner.over([*odd, *sorted(TEXTS, key=len)[-80:]], 5, 0)
    plain, trimmed = (set(learner.pick(name, 8, {}, "naive-bayes")) for name in ("mmd-euclidean", "mmd-trimmed"))
    assert plain & set(range(4)) and not trimmed & set(range(4))


@pytest.mark.parametrize("strategy", ["mmd-euclidean", "mmd-jaccard"])
def test_mmd_favours_short_essays_for_miels_engine_but_less_for_the_gaussian_process(strategy):
    def words(model):
        return np.mean([len(TEXTS[row].split()) for row in LEARNER.pick(strategy, 20, {}, model)])

    assert words("naive-bayes") < words("gp")


@each_strategy
def test_a_shortlist_limits_the_choice_even_beyond_the_working_set(strategy, monkeypatch):
    monkeypatch.setattr(learner_module, "SAMPLE", 40)
    picks = Learner.over(TEXTS[:70], 5, seed=0).pick(strategy, 5, SCORES, "gp", barred=[35], among=range(25, 70, 2))
    assert len(set(picks)) == 5 and set(picks) <= set(range(31, 70, 2)) - {35}


def test_confidence_mmd_spreads_out_within_the_least_confident():
    picks = set(LEARNER.pick("confidence-mmd", 10, SCORES, "gp"))
    assert (
        set(LEARNER.pick("confidence", 10, SCORES, "gp")) != picks < set(LEARNER.pick("confidence", 30, SCORES, "gp"))
    )


def plain_algorithm_2(between, to_fixed, start):
    selected, done = list(start), False
    while not done:
        done = True
        for slot, point in enumerate(selected):
            rest = selected[:slot] + selected[slot + 1 :]
            nearest = {i: min([to_fixed[i], *between[i, rest]]) for i in range(len(between)) if i not in rest}
            farthest = max(nearest, key=nearest.get)
            if nearest[farthest] > nearest[point]:
                selected[slot], done = farthest, False
    return selected


@given(seed=st.integers(0, 10**6), grid=st.sampled_from([2, 4, 1000]), n=st.integers(1, 20), fixed=st.integers(0, 3))
def test_mmd_matches_the_plain_algorithm_with_duplicates_and_ties(seed, grid, n, fixed):
    rng = np.random.default_rng(seed)
    points, start = rng.integers(grid, size=(30 + fixed, 2)), rng.permutation(30)[:n]
    between, to_fixed = cdist(points[:30], points[:30]), cdist(points[:30], points[30:]).min(axis=1, initial=np.inf)
    assert mmd.algorithm_2(between, to_fixed, start).tolist() == plain_algorithm_2(between, to_fixed, start)


def test_distances_match_scipy():
    vectors, rows = Pool(TEXTS[:40]).lightside, np.arange(40)
    tfidf, present = vectors.tfidf.matrix.toarray(), vectors.presence.matrix.toarray() > 0
    assert mmd.euclidean(vectors.tfidf)(rows, rows) == pytest.approx(cdist(tfidf, tfidf) ** 2, abs=1e-4)
    assert mmd.jaccard(vectors.presence)(rows, rows) == pytest.approx(cdist(present, present, "jaccard"))


def test_variance_matches_conditioning_one_essay_at_a_time():
    features = np.random.default_rng(0).normal(size=(40, 15))
    covariance, expected = features @ features.T, []
    picks = variance.most_informative(covariance, np.full(40, 0.3), students := np.arange(40) % 3 + 1, 12)
    for _ in range(12):
        gains = {
            i: (covariance[i] ** 2 @ students - covariance[i, i] ** 2) / (covariance[i, i] + 0.3) for i in range(40)
        }
        expected.append(best := max(gains.keys() - set(expected), key=gains.get))
        covariance = covariance - np.outer(covariance[best], covariance[best]) / (covariance[best, best] + 0.3)
    assert picks.tolist() == expected
