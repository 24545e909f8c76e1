import numpy as np
import pandas as pd
import pytest

from annotate.engine.features.texts import Texts
from annotate.engine.learner import Learner
from annotate.engine.models import kernel, storage
from annotate.engine.selection import variance
from tests.helpers import ROOT

ESSAYS = pd.read_csv(ROOT / "data" / "essays.csv").drop_duplicates("essay").dropna().sample(frac=1, random_state=0)
TEXTS, SCORES = ESSAYS["essay"].tolist(), dict(enumerate(ESSAYS["model_label"].astype(int).head(200)))


@pytest.fixture(scope="module")
def learner():
    return Learner.over(TEXTS, 5, 0)


@pytest.fixture
def at_scale(monkeypatch):
    def switch():
        monkeypatch.setattr(kernel, "MOST_EXACT", 100)
        monkeypatch.setattr(variance, "MOST_EXACT", 100)
        monkeypatch.setattr(variance, "AT_SCALE", 60)
        monkeypatch.setattr(kernel, "LANDMARKS", 80)

    return switch


def test_it_predicts_as_the_exact_solution_does_and_can_be_stored(learner, at_scale, unblurred):
    exact = learner.fit("gp", SCORES).predict(Texts(TEXTS)).raw
    at_scale()
    model = storage.load(storage.dump(learner.fit("gp", SCORES)))
    assert 0 < np.abs(model.predict(Texts(TEXTS)).raw - exact).mean() < 0.03
    assert len(model.regression.curved.centres) == 80


def test_a_left_out_prediction_knows_nothing_of_its_own_score(learner, at_scale, monkeypatch):
    monkeypatch.setattr(kernel.Kernel, "fitted", lambda prior, *_: prior)
    at_scale()
    before, after = (learner.fit_with_left_out("gp", SCORES | {7: score}) for score in (0, 4))
    seen = [each.model.predict(Texts(TEXTS[7:8])).raw[0] for each in (before, after)]
    assert abs(after.left_out.raw[7] - before.left_out.raw[7]) < 0.05 and seen[1] - seen[0] > 0.5


def test_scores_that_are_all_alike_are_predicted(learner, at_scale):
    at_scale()
    assert set(learner.fit("gp", dict.fromkeys(SCORES, 2)).predict(Texts(TEXTS[-9:])).points) == {2}


def test_picks_are_new_and_as_many_as_asked(learner, at_scale):
    at_scale()
    assert len(set(learner.pick("variance", 35, SCORES, "gp")) - SCORES.keys()) == 35
