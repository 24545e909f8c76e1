"""What becomes of the goals of projects that were stored before the standard."""

import csv
import io
import json
import lzma

import pandas as pd
import pytest

import annotate
from annotate.services.progress import status_text
from tests.formats.make_goals import FOLDER, SCORES
from tests.formats.test_formats import check_export


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "annotate.db").write_bytes(lzma.decompress((FOLDER / "goals.db.xz").read_bytes()))
    return annotate.Workspace(tmp_path)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ["ready", "frozen"])
def test_a_finished_project_keeps_its_scores_and_is_told_in_students(workspace, name):
    project = workspace.project(name)
    export, status = project.export(), project.status()
    released = json.loads(lzma.decompress((FOLDER / "goals.json.xz").read_bytes()))[name]
    columns, *rows = csv.reader(io.StringIO(export.to_csv()))
    check_export(columns, rows, list(csv.reader(io.StringIO(released)))[1:], keeps_scores=True)
    assert (status["goal_of"], status["goal"], len(project.batch())) == ("delivered", 0.7, 0)
    by_machine = export[export["source"] == "machine"].set_index("essay_id")["score"].astype(int)
    assert status["students_by_machine"] == len(by_machine) > 0
    truly = (by_machine != SCORES[by_machine.index]).sum()
    assert status["students_differing_low"] <= truly <= status["students_differing_high"]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_one_that_was_ready_keeps_its_scores_when_its_first_step_takes_its_model_away(workspace):
    project = workspace.project("ready")
    project.undo(project.uploads()["upload"].max(), confirm=True)
    released = json.loads(lzma.decompress((FOLDER / "goals.json.xz").read_bytes()))["ready"]
    before = pd.read_csv(io.StringIO(released), dtype=str).set_index("essay_id").query("source == 'machine'")["score"]
    assert project.export().set_index("essay_id")["score"][before.index].tolist() == before.tolist()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_one_whose_verdict_late_essays_had_withdrawn_keeps_the_scores_of_the_others(workspace):
    released = json.loads(lzma.decompress((FOLDER / "goals.json.xz").read_bytes()))["late"]
    before, now = pd.read_csv(io.StringIO(released), dtype=str), workspace.project("late").export()
    assert "machine" in set(now["source"][:110]) and now["score"][:110].tolist() == before["score"][:110].tolist()
    assert set(now["source"][110:]) == {"pending"}


@pytest.mark.parametrize("name", ["under way", "budget", "Puddle"])
def test_one_that_is_under_way_moves_to_the_standard_and_says_so_until_a_goal_is_set(workspace, name):
    project = workspace.project(name)
    status = project.status()
    assert status["goal_of"] == "standard" and "has moved to a stricter goal" in status["warnings"][0]
    assert project.export(log=True)["action"].str.contains("to the standard").any() and len(project.batch())
    assert not project.goal(of="delivered")["warnings"]


@pytest.mark.parametrize(("name", "qwk"), [("own goal", 0.9), ("back again", 0.7)])
def test_a_goal_that_the_lead_set_stays(workspace, name, qwk):
    status = workspace.project(name).status()
    assert (status["goal_of"], status["goal"], status["warnings"]) == ("delivered", qwk, [])


def test_progress_is_worded_for_every_project_whose_verdict_has_no_students(tmp_path):
    (tmp_path / "annotate.db").write_bytes(lzma.decompress((FOLDER / "6.db.xz").read_bytes()))
    said = status_text.as_text(annotate.Workspace(tmp_path).project("planned")._handle.progress())
    assert "You would give another score to about" in said
