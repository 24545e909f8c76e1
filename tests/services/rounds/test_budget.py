"""Nobody is served a round's essay that the budget does not pay for."""

import pytest

import annotate
from annotate.services.exams import wording
from tests.helpers import LABELS
from tests.services.exams import science
from tests.services.training.test_steering import ESSAYS, score, step

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def project(tmp_path):
    return annotate.Workspace(tmp_path).create_project(ESSAYS[:80], scale="0-4")


def test_a_budget_cuts_the_open_round_and_outlasts_scoring_by_hand(project):
    first = project.batch()["essay_id"].tolist()
    project.record({name: LABELS[name] for name in first[:5]}, scorer="Ann")
    project.goal(budget=20)
    assert project.batch()["essay_id"].tolist() == first[5:20]
    assert step(project).sentence.startswith("The budget of 20 reads is likely too small.")
    assert "budget of 20 reads" in project._handle.set_goal(all_by_hand=True)
    while score(project):
        pass
    state = project.goal(all_by_hand=False)
    assert (state["reads"], state["budget"]) == (20, 20)
    project.goal(budget=0)
    assert project.batch()["essay_id"].tolist() == first[20:]


def test_a_budget_that_is_spent_already_closes_the_round(project):
    project.record({name: LABELS[name] for name in project.batch()["essay_id"][:5]}, scorer="Ann")
    assert project.goal(budget=3)["advice"] == "unreachable" and project.batch().empty


def test_second_reads_that_are_asked_for_later_come_out_of_the_budget(project):
    project.goal(budget=60)
    project.rules(resolution="sum")
    assert len(project.batch()) == 30


def test_a_tests_items_share_the_cut_and_its_headline_says_that_it_is_too_small(tmp_path):
    test = science.create(tmp_path, science.ANSWERS.head(80))
    test.goal(budget=60)
    assert test.batch()["item"].value_counts().tolist() == [20, 20, 20]
    assert "budget of 60 reads is likely too small" in wording.next_step(test._handle.status().progress).sentence
    test.goal(all_by_hand=True)
    assert test.goal(all_by_hand=False)["budget"] == 60
    test.goal(budget=1000)
    assert "budget" not in wording.next_step(test._handle.status().progress).sentence
