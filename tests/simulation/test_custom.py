import re
import sys
import threading
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import (
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    VotingRegressor,
)
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import LinearSVC

import annotate
from annotate import AnnotateError
from annotate.simulation import replay
from tests.helpers import POINTS, ROOT, TEXTS

SCORED = pd.DataFrame({"essay": [f"{text}\n\nThe “end”." for text in TEXTS[:150]], "score": POINTS[:150]})


@pytest.fixture(autouse=True)
def no_charts(monkeypatch):
    monkeypatch.setattr("annotate.simulation.summary.png", lambda _: b"")


def trials(folder, **options):
    usual = {"strategies": "random", "sizes": [20, 40], "batch_size": 20, "runs": 1}
    return annotate.simulate(SCORED, folder, **usual | options)["trials"]


def first(pool, n, rng):
    return pool.candidates[:n]


def lengths(texts):
    return np.log([[len(text.split())] for text in texts])


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SCORED.to_csv("scored.csv", index=False)
    names, seen = {}, []
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "simulation.md").read_text("utf-8"), re.DOTALL):
        exec(example, names)
        seen.append(names["tables"]["trials"])
    assert list(seen[0]["model"].unique()) == ["gp", "ridge", "words"]
    by_strategy = seen[1].groupby("strategy", sort=False)["qwk"].mean()
    assert list(by_strategy.index) == ["random", "least_confident"]
    assert by_strategy.nunique() == 2 and by_strategy.min() > 0.4


def test_estimators_of_every_kind_learn_and_can_steer_a_strategy(tmp_path):
    words = make_pipeline(TfidfVectorizer(use_idf=False, norm=None), Ridge())
    models = {
        "classifier": LogisticRegression(),
        "margins only": LinearSVC(),
        "dense only": HistGradientBoostingRegressor(min_samples_leaf=3, max_iter=20),
        "scaled": make_pipeline(StandardScaler(), KNeighborsRegressor()),
        "counts only": MultinomialNB(alpha=0.001),
        "words": words,
        "search": GridSearchCV(words, {"ridge__alpha": [1, 10]}, cv=2),
        "search of a forest": GridSearchCV(RandomForestRegressor(10), {"max_depth": [2, 4]}, cv=2),
        "vote": VotingRegressor([("words", words)]),
        "union": make_pipeline(make_union(CountVectorizer(), HashingVectorizer(n_features=64)), Ridge()),
        "own step": make_pipeline(FunctionTransformer(lengths), Ridge(0.01)),
        "own step on features": make_pipeline("passthrough", FunctionTransformer(np.tanh), Ridge()),
    }
    table = trials(tmp_path, model=models, strategies=["confidence", "committee"])
    reached = table[table["size"] == 40].groupby("model", sort=False)["qwk"].mean()
    assert list(reached.index) == list(models) and reached.min() > 0.3, reached


def test_own_code_sees_the_texts_as_written_and_only_the_scores_that_it_picked(tmp_path):
    seen, score_of = [], dict(zip(SCORED["essay"], SCORED["score"] - SCORED["score"].min(), strict=True))

    def spy(pool, n, rng):
        assert pool.scores.tolist() == [score_of[pool.texts[row]] for row in pool.scored]
        assert len(pool.features) == len(pool.probabilities) == len(pool.texts) == 105
        seen.append((set(pool.scored), set(pool.candidates[:n])))
        picks = pool.candidates[:n].tolist()
        pool.scores[:], pool.features[:], pool.candidates[:] = 0, 0, 0  # Its copies are its own to spoil.
        return picks

    def looked_up(texts):
        return [[score_of[text]] for text in texts]

    oracle = make_pipeline(FunctionTransformer(looked_up), Ridge(1e-6))
    assert trials(tmp_path, model=oracle, strategies=spy)["qwk"].tolist() == [1, 1]
    assert [scored for scored, _ in seen] == [set(), seen[0][1]]


def test_a_classifier_copes_with_one_score(tmp_path):
    assert trials(tmp_path, model=LogisticRegression(), sizes=[1], batch_size=1)["qwk"].tolist() == [0]


def test_unnamed_ones_get_names_of_their_own(tmp_path):
    def random(pool, n, rng):
        return first(pool, n, rng)

    models = [Ridge, Ridge(5), {"mine": Ridge()}, "gp", make_pipeline(TfidfVectorizer(), Ridge())]
    table = trials(tmp_path, model=models, strategies=[random, partial(first), lambda *given: first(*given)], sizes=[9])
    assert list(table["model"].unique()) == ["Ridge", "Ridge 2", "mine", "gp", "TfidfVectorizer+Ridge"]
    assert list(table["strategy"].unique()) == ["random 2", "first", "lambda"]


def test_they_are_seeded_and_give_the_same_in_other_processes(tmp_path):
    forest = RandomForestClassifier(3)
    options = {"model": forest, "strategies": lambda pool, n, rng: rng.choice(pool.candidates, n, False), "runs": 2}
    pd.testing.assert_frame_equal(trials(tmp_path / "1", **options), trials(tmp_path / "2", jobs=2, **options))
    assert forest.random_state is None and not hasattr(forest, "classes_")


def test_a_folder_reuses_only_what_is_sure_to_be_the_same(tmp_path):
    def new_results(**options):
        before = (tmp_path / replay.FILE).read_text("utf-8")
        trials(tmp_path, **options)
        return (tmp_path / replay.FILE).read_text("utf-8").removeprefix(before).count("\n")

    trials(tmp_path)
    words, own = (make_pipeline(step, Ridge()) for step in (TfidfVectorizer(), FunctionTransformer(lengths)))
    assert [new_results(model={"a": model}) for model in (Ridge(), Ridge(), Ridge(9), words, words)] == [1, 0, 1, 1, 0]
    assert [new_results(model=own), new_results(model=own)] == [1, 1]
    assert [new_results(strategies=first), new_results(strategies=first)] == [1, 1]


def test_a_whole_project_takes_them(tmp_path):
    calls = []

    def counted(pool, n, rng):
        calls.append(n)
        return first(pool, n, rng)

    goal = {"qwk": 0.97, "of": "delivered"}
    runs = annotate.simulate(SCORED, tmp_path, model=Ridge(), strategies=counted, plan=True, runs=1, **goal)["runs"]
    [end] = runs.itertuples()
    assert (end.model, end.strategy) == ("Ridge", "counted") and calls and end.delivered_qwk > 0.95


class NoNumbers(RegressorMixin, BaseEstimator):
    def fit(self, features, scores):
        return self

    def predict(self, features):
        return np.full(len(features), np.nan)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategies": lambda pool, n, rng: None}, "lambda must return 20 different rows .* it returned None"),
        ({"strategies": lambda pool, n, rng: pool.candidates[:3]}, "but it returned 3"),
        ({"strategies": lambda pool, n, rng: [pool.candidates[0]] * n}, "more than once"),
        ({"strategies": lambda pool, n, rng: range(n)}, "row 0 is not among them"),
        ({"strategies": lambda pool, n, rng: pool.texts[:n]}, "values such as"),
        ({"strategies": lambda pool, n, rng: pool.features[:n]}, "an array of shape"),
        ({"strategies": lambda pool, n, rng: 1 / 0}, "failed with 0 essays scored. ZeroDivisionError"),
        ({"strategies": lambda pool: []}, r"takes \(pool, n, rng\)"),
        ({"strategies": 3}, "must be a function"),
        ({"strategies": {"random": first}}, "'random' is blank or taken"),
        ({"strategies": "nowhere:pick"}, "cannot be imported. ModuleNotFoundError"),
        ({"strategies": partial(lambda lock, *given: first(*given), threading.Lock()), "jobs": 2}, "cannot be sent"),
        ({"model": {"ours": "gp"}}, "gp keeps its own name"),
        ({"model": []}, "at least one model"),
        ({"model": first}, "first is not a scikit-learn"),
        ({"model": TfidfVectorizer()}, "needs both fit"),
        ({"model": Ridge(alpha=-1)}, "Ridge failed to fit 20 scores, given Annotate's features. InvalidParameter"),
        ({"model": NoNumbers()}, "failed to predict.*one finite number"),
        ({"model": Ridge(alpha=-1), "runs": 2, "jobs": 2}, "Ridge failed to fit"),
    ],
)
def test_what_goes_wrong_is_named(tmp_path, options, message):
    with pytest.raises(AnnotateError, match=message):
        trials(tmp_path, **options)


def test_the_command_imports_them_by_name(cli, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    SCORED.to_csv("scored.csv", index=False)
    Path("my_methods.py").write_text("def First(pool, n, rng):\n    return pool.candidates[:n]\n", "utf-8")
    methods = ["--model", "sklearn.svm:SVR", "--strategies", "Random,my_methods:First"]
    cli("simulate", "scored.csv", "--out", "out", "--runs", "2", "--sizes", "20", "--jobs", "2", *methods)
    table = pd.read_csv("out/trials.csv")
    assert set(zip(table["model"], table["strategy"], strict=True)) == {("SVR", "random"), ("SVR", "First")}
