"""The whole plan, with a real learner."""

from dataclasses import replace

import numpy as np
import pytest

from annotate.domain import STANDARD, Goal, Scale
from annotate.engine import learner
from annotate.errors import AnnotateError
from annotate.files.corpora import Dataset
from annotate.simulation.rehearsal import Cohort, rehearse
from annotate.simulation.whole_plan import Rehearsals
from tests.helpers import POINTS, TEXTS

DATASET = Dataset.of("demo", [*TEXTS[:160], TEXTS[0], "asdf " * 80], [*POINTS[:160], POINTS[0], 0], Scale.parse("0-4"))


@pytest.fixture(scope="module")
def cohort():
    return Cohort.of(DATASET)


def unflagged():
    cohort = Cohort.of(DATASET)
    return replace(cohort, held=np.zeros_like(cohort.held))


@pytest.mark.parametrize(
    ("model", "strategy"),
    [("gp", "variance"), ("gp", "mmd-euclidean"), ("gp", "committee"), ("naive-bayes", "confidence")],
)
def test_a_project_is_read_until_it_is_done(cohort, model, strategy, monkeypatch):
    picked, pick = [], learner.Learner.pick
    monkeypatch.setattr(learner.Learner, "pick", lambda *given: picked.append(given[2]) or pick(*given))
    *_, last = rehearse(cohort.in_order(cohort.rows[::-1], 1), Goal(0.97), model, strategy)
    assert last.plan.step == "done" and last.truth.delivered >= 0.97
    assert sum(picked) >= 13
    assert last.evidence.held.any() and last.evidence.is_read[last.evidence.held].all()


def test_a_budget_ends_it(cohort):
    *_, last = rehearse(cohort, Goal(0.99), budget=60)
    assert last.reads == 60 and not last.plan.is_ready


def test_a_pool_larger_than_the_working_set_is_judged_whole_at_the_end(monkeypatch):
    monkeypatch.setattr(learner, "SAMPLE", 90)
    _, second, *_, last = rehearse(unflagged(), Goal(0.99), budget=70)
    assert second.truth is None and np.isnan(second.evidence.traits[0].raw).any()
    assert last.plan.weakest.bound < last.truth.delivered < 1


def test_a_slow_model_is_refused():
    with pytest.raises(AnnotateError, match="too slow"):
        Rehearsals(["bilstm"]).check([DATASET])


def test_the_standard_looks_at_every_text_before_it_is_met(monkeypatch):
    monkeypatch.setattr(learner, "SAMPLE", 90)
    stages = list(rehearse(unflagged(), STANDARD))
    ready = [stage for stage in stages if stage.plan.is_ready]
    assert ready and all(stage.evidence.is_predicted.all() for stage in ready)
    assert stages[-1].truth.by_machine > 0 and stages[-1].truth.agreement >= 0.83
