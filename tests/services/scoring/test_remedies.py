"""A team of five made-up scorers, of whom one is harsh."""

import shutil

import numpy as np
import pytest

import annotate
from tests.services.decisions import CLASS, create, exported, finish, score

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TEAM = ("Ann", "Bob", "Cy", "Di", "Ed")
HARSH = CLASS.assign(score=(CLASS["score"] - 1).clip(lower=0))


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    project = create(folder := tmp_path_factory.mktemp("held"))
    project.goal(pass_mark=2)
    while len(ids := project.batch()["essay_id"]):
        for at, name in enumerate(TEAM):
            score(project, ids[at::5], name, table=HARSH if name == "Ed" else CLASS)
        for name in TEAM[:2]:
            score(project, project.batch(second_reader=name)["essay_id"], name)
    return folder / "ws"


@pytest.fixture
def project(held, tmp_path):
    return annotate.Workspace(shutil.copytree(held, tmp_path / "ws")).project()


def theirs(project):
    return project.export(reads=True).query("scorer == 'Ed' and purpose == 'first'")["essay_id"].unique()


def test_nothing_is_ready_while_a_scorer_is_off(project):
    status = project.status()
    assert (status["advice"], status["scorers_off"], status["second_share"]) == ("held", ["Ed"], 0.1)
    assert "machine" not in set(exported(project)["source"]) and status["wrong_decisions_by_scorers"] is not None
    assert "The scores are not ready. Ed scores more harshly" in project.report()
    severities = {each["name"]: each["traits"]["Overall"]["severity"]["value"] for each in project.team()["scorers"]}
    assert severities.pop("Ed") < -0.6 and max(map(abs, severities.values())) < 0.3


def test_their_essays_are_read_again_and_those_near_the_mark_first(project):
    ids = theirs(project)
    project.team(withdraw="Ed")
    again = project.batch()["essay_id"]
    assert set(again) <= set(ids) and (HARSH["score"][again[:5]] == 1).all()
    assert finish(project).status()["advice"] == "ready"
    assert (exported(project)["score"][ids].astype(int) == CLASS["score"][ids]).all()


def test_an_adjustment_is_shown_first_is_on_record_and_can_be_undone(project):
    ids = theirs(project)
    with pytest.raises(annotate.AnnotateError, match="nothing to adjust"):
        project.team(adjust="Ann")
    with pytest.raises(annotate.AnnotateError, match=r"(?s)severity is -.*would change"):
        project.team(adjust="Ed")
    before = exported(project)["score"][ids].astype(int)
    assert (before == HARSH["score"][ids]).all()
    project.team(adjust="Ed", confirm=True)
    upload = project.uploads()["upload"].max()
    assert abs(np.mean(exported(project)["score"][ids].astype(int) - CLASS["score"][ids])) < 0.15
    assert project.status()["scorers_off"] == [] and project.export(reads=True)["adjusted_by"].notna().any()
    project.undo(upload, confirm=True)
    assert exported(project)["score"][ids].astype(int).equals(before) and project.status()["scorers_off"] == ["Ed"]


def test_an_open_dispute_holds_the_scores_and_shows_in_the_figures(tmp_path):
    project = create(tmp_path)
    project.rules(second_reads=20)
    score(project, project.batch()["essay_id"])
    seconds = project.batch(second_reader="Bob")["essay_id"]
    table = CLASS.copy()
    table.loc[seconds[0], "score"] = (table["score"][seconds[0]] + 2) % 5
    score(project, seconds, "Bob", table=table)
    project.goal(all_by_hand=True)
    status = finish(project).status()
    assert (status["advice"], status["disputed"]) == ("held", 1) and status["delivered_qwk"] < 0.95
    [result] = project.results().itertuples()
    assert result.mean_low < result.mean < result.mean_high
    project.record(CLASS.loc[seconds[:1], ["score"]].reset_index(), scorer="Lee", adjudicate=True)
    assert project.status()["advice"] == "ready"


def test_of_two_scorers_the_lead_is_told_that_either_may_be_the_standard(tmp_path):
    project = create(tmp_path)
    for _ in range(3):
        ids = project.batch()["essay_id"]
        score(project, ids[::2])
        score(project, ids[1::2], "Ed", table=HARSH)
    assert project.status()["scorers_off"] == ["Ann", "Ed"] and "whose standard is yours" in project.report()
    with pytest.raises(annotate.AnnotateError, match="takes Ed's scores as the standard"):
        project.team(adjust="Ann")


def test_a_lead_who_chose_no_second_reads_gets_none(tmp_path):
    project = create(tmp_path)
    project.rules(second_reads=0)
    ids = project.batch()["essay_id"]
    score(project, ids[:20])
    score(project, ids[20:], "Bob")
    assert (project.status()["second_share"], project.status()["rereads_waiting"]) == (0, 0)
