"""The default goal, in a live project and a test."""

import re

import numpy as np
import pandas as pd
import pytest

import annotate
from annotate.engine import learner
from annotate.services.progress import advice, status_text
from annotate.services.progress.next_step import Do
from tests.helpers import DEMO, LABELS, write_csv
from tests.services.exams import science
from tests.services.training.test_steering import ESSAYS, finish, score, start, step

__all__ = ["start"]


def noisy(name):
    """One score in three is a point off."""
    return abs(LABELS[name] - (int(name[-3:]) % 3 == 0))


def by_machine(export):
    return export[export["source"] == "machine"]["score"].astype(int)


def test_status_export_and_report_give_one_count_of_students_which_holds_the_truth(cli):
    write_csv("essays.csv", ["essay_id", "essay"], [(each.id, each.text) for each in DEMO[:220]])
    cli("init", "ws", "--essays", "essays.csv", "--scale", "0-4")
    assert cli.status()["students_differing"] is None
    while cli.score_round():
        pass
    status, exported = cli.status(), cli("export", "ws")
    machine = [row for row in exported.rows if row["source"] == "machine"]
    value, low, high = (status[f"students_differing{end}"] for end in ("", "_low", "_high"))
    assert status["students_by_machine"] == len(machine) and status["lower_bound"] >= status["goal"] == 0.83
    assert low <= sum(int(row["score"]) != LABELS[row["essay_id"]] for row in machine) <= high
    said = f"scores {len(machine)} students. You would give another score to about {value} of them ({low} to {high})."
    report = cli("report", "ws")
    assert all(said in text for text in (exported.err, cli("status", "ws").out, cli("goal", "ws").out, report.out))
    assert "more reads would bring" in exported.err
    assert "meet the standard" in report.err and ">fails<" not in report.out and "is assumed" in report.out


def test_the_goal_that_is_offered_for_fewer_differences_gives_them(start):
    project = start()
    before = finish(project)[0]["students_differing"]
    percent = re.search(r"at most (\d+)% of students differ", advice.students(project._handle.progress()))[1]
    project.goal(differ=int(percent))
    assert len(project.batch()) and finish(project)[0]["students_differing"] < before


def test_a_weak_machine_is_said_to_save_little_after_one_round_and_scores_nobody(start):
    project, rng = start(ESSAYS[:150]), np.random.default_rng(0)
    wild = {name: int(np.clip(label + rng.integers(-2, 3), 0, 4)) for name, label in LABELS.items()}
    score(project, wild.get)
    assert project.status()["saves_little"] and "gp-reader" in status_text.little_saved(project._handle.progress())
    status, export = finish(project, wild.get)
    assert set(export["source"]) == {"human"} and status["students_differing_high"] == 0


def test_a_goal_in_students_is_a_percentage_in_the_command_and_in_python(cli):
    write_csv("essays.csv", ["essay_id", "essay"], [(each.id, each.text) for each in DEMO[:220]])
    cli("init", "ws", "--essays", "essays.csv", "--scale", "0-4")
    assert "0.05% or 5%" in cli("goal", "ws", "--differ", 0.05, fails=True).err
    assert "goal: 0.5%" in cli("goal", "ws", "--differ", "0,5").out
    assert "--of" in cli("goal", "ws", "--qwk", 0.8, fails=True).err
    assert "give a percentage" in cli("goal", "ws", "--differ", "few", fails=True).err
    project = annotate.Workspace("ws").project()
    assert project.goal(differ=15)["goal_differ"] == 15
    status, export = finish(project, noisy)
    scores = by_machine(export)
    assert status["advice"] == "ready" and status["students_differing_high"] <= 33
    assert 0 < (scores != scores.index.map(noisy)).sum() <= 33


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_second_reads_move_the_bar_but_not_those_of_a_scorer_who_is_off(start):
    project = start()
    names = score(project)
    project.record({name: LABELS[name] for name in names[:30]}, scorer="Bob")
    score(project)
    raised = project.status()["goal"]
    later = project.batch()["essay_id"].tolist()
    assert raised > 0.88 and later
    score(project)
    others = [*names[30:], *later]
    project.record({name: max(LABELS[name] - 2, 0) for name in others}, scorer="Cy", confirm=True)
    project.record({name: LABELS[name] for name in others}, scorer="Di")
    score(project)
    assert project._handle.progress().scorer_warnings and project.status()["goal"] >= 0.83


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("is_wrong", [False, True])
def test_an_audit_asks_the_same_question_and_every_page_gives_its_answer(start, is_wrong):
    project = start()
    finish(project)
    project.freeze()
    project.audit(60)
    names = project.batch()["essay_id"]
    project.record({name: (LABELS[name] + 2 * is_wrong) % 5 for name in names}, scorer="Ann", confirm=True)
    status, handle = project.status(), project._handle
    assert (status["advice"] != "ready", step(project).do is Do.FINISH) == (is_wrong, is_wrong)
    assert ("audit shows" in handle.report().conclusion) == is_wrong
    assert any("audit shows" in warning for warning in handle.status().export_warnings()) == is_wrong
    assert (status["students_differing"] > status["students_by_machine"] / 2) == is_wrong


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_late_work_in_a_frozen_project_gets_no_score_that_is_less_sure_than_the_others(start):
    project = start(ESSAYS[:200])
    _, before = finish(project)
    project.freeze()
    project.add(ESSAYS[200:])
    late = project.export().set_index("essay_id")[200:]
    earlier, now = (each[each["source"] == "machine"].groupby("score")["confidence"].min() for each in (before, late))
    assert (now >= earlier[now.index]).all() and len(by_machine(late)) > len(late) / 2
    waiting = late.index[(late["source"] == "pending") & (late["flags"] == "")]
    assert len(waiting) and set(project.batch()["essay_id"]) >= set(waiting)


def test_a_pool_larger_than_the_working_set_is_looked_at_whole_before_it_is_ready(start, monkeypatch):
    monkeypatch.setattr(learner, "SAMPLE", 90)
    status, export = finish(start(ESSAYS))
    zeros = by_machine(export).loc[lambda scores: scores == 0]
    assert status["advice"] == "ready" and len(by_machine(export)) > 100
    assert (pd.Series(LABELS)[zeros.index] == 0).all()


def test_a_tests_items_are_held_to_it_also_under_a_bare_qwk(tmp_path):
    test = science.create(tmp_path)

    def kinds(status):
        return status["goal"], {item["goal_of"] for item in status["items"]}

    assert kinds(test.status()) == (None, {"standard"})
    assert kinds(test.goal(qwk=0.9)) == (0.9, {"standard"})
    assert kinds(test.goal(of="total")) == (0.9, {"delivered"})
    assert kinds(test.goal(differ=5)) == (None, {"differ"})
    assert kinds(test.goal(of="standard")) == (None, {"standard"})
    science.finish(test)
    status = test.status()
    assert status["advice"] == "ready" and status["students_by_machine"] == science.export(test)["machine_scored"].sum()
    assert status["students_differing"] == sum(item["students_differing"] for item in status["items"])
    assert "meet the goal, which is the standard" in test._handle.report().conclusion
