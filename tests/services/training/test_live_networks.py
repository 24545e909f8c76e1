"""The networks as a project's model, and the marks that train their error head."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from annotate.domain import Marked
from annotate.engine.features.pool import Pool
from annotate.engine.features.texts import Texts
from annotate.engine.metrics import qwk
from annotate.engine.models import MODELS, storage
from annotate.engine.models.base import Training
from annotate.engine.neural import tasks
from annotate.engine.neural.packed import Detector
from annotate.errors import AnnotateError
from annotate.files import Source
from annotate.files.corpora import read_marked
from annotate.services import lanes, worker
from annotate.services.exports import feedback, grades
from annotate.services.progress import status_text
from annotate.store import versions
from tests.engine.neural.test_neural import ESSAYS
from tests.helpers import (
    DEMO,
    LABEL_OF_TEXT,
    ROOT,
    TEXTS,
    advance,
    as_dicts,
    batch_ids,
    desk_for,
    handle_of,
    progress,
    record,
    score_round,
    start_sealed,
)
from tests.networks import marks_of, small_networks

LANE = lanes.LANES[lanes.FIT]
NETWORKS = pytest.mark.parametrize("recipe", ["bilstm", "transformer"], indirect=True)


def models(store, project):
    return [point.model.partition(":")[0] for point in progress(store, project.id).main.curve]


def latest_network(store, project):
    with store.reading() as db:
        return storage.load(versions.arrays(db, versions.latest(db, project.id).id)[0]).network


def objective(network):
    return json.loads(network.about)["settings"]["objective"]


@pytest.mark.parametrize("name", ["bilstm", "transformer"])
def test_it_learns_what_length_cannot_tell_and_from_the_marks_that_there_are(name, tiny_encoder):
    points = np.array([essay.point for essay in ESSAYS])
    training = Training(Pool([essay.text for essay in ESSAYS]), np.arange(80), points[:80], 5, encoder=tiny_encoder)
    with small_networks(epochs=30):
        model = MODELS[name].model.fit(replace(training, marked=[Marked(each.text, each.errors) for each in ESSAYS]))
    assert qwk(points[80:], model.predict(Texts(training.pool.texts[80:])).points) > 0.8
    assert tasks.likely_errors(Detector(model.network, 0.5, 0, 0, 0), [ESSAYS[90].text]) == [ESSAYS[90].errors]


@NETWORKS
def test_no_round_waits_for_a_network(store, recipe, monkeypatch):
    project = start_sealed(store, model=recipe, strategy="committee", scale="A1,A2,B1,B2,C1")
    with monkeypatch.context() as without_network:
        without_network.setattr(tasks, "fit_scorer", None)
        score_round(store, project)
        score_round(store, project)
    assert models(store, project) == ["gp", "gp"] and "0% trained" in status_text.as_text(progress(store, project.id))
    assert worker.run_next(store, LANE)
    name = recipe.partition(":")[0]
    assert models(store, project) == ["gp", name] and "ged" not in objective(latest_network(store, project))
    with monkeypatch.context() as without_network:
        without_network.setattr(tasks, "fit_scorer", None)
        without_network.setattr(tasks, "scores", None)
        score_round(store, project)
    assert models(store, project) == ["gp", name] and len(batch_ids(store, project)) == 5
    assert worker.run_next(store, LANE) and models(store, project) == ["gp", name, name]
    exported = [row["machine_score"] for row in as_dicts(grades.sheet(store, project))]
    predicted = [row[1] for row in handle_of(store, project).predict(DEMO[:80]).rows]
    assert exported.count(None) == progress(store, project.id).training_scores
    assert all(given in (None, own) for given, own in zip(exported, predicted, strict=True))


def test_a_network_that_arrives_after_a_later_round_is_the_model_that_is_measured(store, tiny_encoder, monkeypatch):
    project, fit = start_sealed(store, model=f"bilstm:{tiny_encoder}"), tasks.fit_scorer
    score_round(store, project)
    monkeypatch.setattr(tasks, "fit_scorer", lambda *given: score_round(store, project) and fit(*given))
    assert worker.run_next(store, LANE)
    assert models(store, project) == ["bilstm"]


def test_a_network_that_the_lead_gave_up_is_not_stored(store, tiny_encoder, monkeypatch):
    project, fit = start_sealed(store, model=f"bilstm:{tiny_encoder}"), tasks.fit_scorer
    score_round(store, project)
    monkeypatch.setattr(
        tasks, "fit_scorer", lambda *given: handle_of(store, project).configure(model="gp") and fit(*given)
    )
    assert worker.run_next(store, LANE) and advance(store, project) is None
    assert models(store, project) == ["gp"] and not progress(store, project.id).error


def test_a_network_that_fails_is_reported_and_gp_goes_on(store, tmp_path):
    project = start_sealed(store, model=f"transformer:{tmp_path}")
    score_round(store, project)
    assert worker.run_next(store, LANE)
    score_round(store, project)
    assert models(store, project) == ["gp", "gp"] and "could not be loaded" in progress(store, project.id).error


def test_when_a_later_fit_fails_gp_replaces_the_old_network(store, tiny_encoder, monkeypatch):
    project = start_sealed(store, model=f"bilstm:{tiny_encoder}")
    score_round(store, project)
    assert worker.run_next(store, LANE)
    score_round(store, project)
    monkeypatch.setattr(tasks, "fit_scorer", None)
    assert worker.run_next(store, LANE) and not worker.run_next(store, LANE)
    assert models(store, project) == ["bilstm", "gp"]


def test_only_marks_on_training_essays_reach_the_network(store, tiny_encoder, monkeypatch, no_minimum_time):
    project, seen, fit = start_sealed(store, model=f"bilstm:{tiny_encoder}"), [], tasks.fit_scorer
    ann, count = desk_for(store, project, "Ann"), 0
    while (view := ann.current()).text:
        ann.submit(view.ticket, [str(LABEL_OF_TEXT[view.text])], errors=marks_of(view.text) if count < 7 else None)
        count += 1
    monkeypatch.setattr(tasks, "fit_scorer", lambda *given: seen.extend(given[2]) or fit(*given))
    assert worker.work_alone(store, project.id) is None
    assert objective(latest_network(store, project)) == "aes+ged" and len(seen) == 5
    assert {essay.errors is None for essay in seen} == {True, False}
    exported, _ = read_marked(Source("marks.json", feedback.marks_file(store, project)))
    assert {essay.text for essay in exported} == {essay.text for essay in seen if essay.errors is not None}
    assert all(essay.errors is None or list(essay.errors) == marks_of(essay.text) for essay in seen)


def test_marks_are_checked_corrected_and_outlive_a_score_from_a_file(store, project, no_minimum_time):
    ann = desk_for(store, project, "Ann")
    view = ann.current()
    with pytest.raises(AnnotateError, match="outside the essay"):
        ann.submit(view.ticket, ["2"], errors=[(0, len(view.text) + 1)])
    ann.submit(view.ticket, ["2"], errors=[])
    assert ann.revisit(None, earlier=True).errors == ()
    ann.submit(view.ticket, ["2"], errors=[(2, 6), (0, 3)])
    record(store, project, [name := DEMO[TEXTS.index(view.text)].id], "Ann", lambda _: 3)
    rows = {row["essay_id"]: row for row in as_dicts(feedback.sheet(store, project))}
    assert rows.pop(name)["essay"] == f"[[{view.text[:6]}]]{view.text[6:]}"
    assert {row["errors"] for row in rows.values()} == {None}


@NETWORKS
def test_the_simulator_takes_a_network(cli, recipe):
    options = ["--score-column", "model_label", "--sizes", 20, "--runs", 1, "--jobs", 1, "--out", "out"]
    cli("simulate", ROOT / "data" / "essays.csv", "--model", recipe, "--strategies", "random", *options)
    assert recipe in Path("out/trials.csv").read_text()
