import re
import shutil

import numpy as np
import pandas as pd
import pytest

import annotate
from annotate import AnnotateError
from annotate.engine.metrics import qwk
from annotate.services.scoring.desk import Desk
from annotate.store import Store
from tests.helpers import find_project
from tests.services.exams.science import ANSWERS, CHOICE, ITEMS, LABELS, NOISY, create, export, finish, score_batch

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
WEIGHTS = pd.Series({"Puddle": 1, "Plants": 1, "Ramp": 3})
TRUE = NOISY.fillna(0) @ WEIGHTS + ANSWERS.set_index("student_id")[CHOICE].astype(int)
GOAL = 0.96


@pytest.fixture(scope="module")
def _finished(tmp_path_factory):
    test = create(folder := tmp_path_factory.mktemp("finished"), ANSWERS.head(230), weights=WEIGHTS)
    test.goal(qwk=GOAL, of="total")
    return folder, finish(test, NOISY)


@pytest.fixture
def test(_finished, tmp_path):
    return annotate.Workspace(shutil.copytree(_finished[0], tmp_path / "ws")).test()


def test_the_goal_on_the_total_is_met_with_most_reads_on_the_item_that_weighs_most(test, _finished):
    status, totals = test.status(), export(test)["total"].dropna().astype(int)
    assert status["advice"] == "ready" and len(_finished[1]) > 2
    assert GOAL <= status["delivered_qwk_low"] <= qwk(TRUE[totals.index], totals) < 1
    assert status["machine_qwk"] < status["delivered_qwk"]
    reads = {item["item"]: item["reads"] for item in status["items"]}
    assert reads["Ramp"] - 50 > 2 * (reads["Puddle"] - 50) and sum(reads.values()) == status["reads"]
    assert {test.item(item).status()["advice"] for item in ITEMS} == {"ready"}


def test_an_item_is_not_called_ready_before_its_test_is(tmp_path):
    test = create(tmp_path)
    test.goal(qwk=GOAL, of="total")
    plants = test.item("Plants")
    while len(batch := plants.batch()):
        plants.record(LABELS["Plants"][batch["essay_id"]], scorer="Ann")
    assert plants.status()["advice"] == "waiting" and test.status()["advice"] == "train"
    with pytest.warns(UserWarning, match="goal is not met yet"):
        plants.export()
    test.goal(qwk=0.5, of="items")
    assert plants.status()["advice"] == "ready"


def test_a_useless_item_is_read_in_full_however_little_it_weighs(tmp_path):
    answers = ANSWERS.head(90)
    shuffled = LABELS.assign(Plants=np.random.default_rng(0).integers(3, size=len(LABELS)))
    test = create(tmp_path, answers, weights={"Plants": 0.01}, batch_size=20)
    test.goal(qwk=0.7, of="total")
    finish(test, shuffled)
    assert "machine" not in set(test.item("Plants").export()["source"])
    assert "machine" in set(test.item("Ramp").export()["source"])


@pytest.mark.parametrize("of", ["total", "items"])
def test_the_budget_holds_for_all_items_together(tmp_path, of):
    test = create(tmp_path)
    test.goal(qwk=0.995, budget=175, of=of)
    finish(test, NOISY)
    assert (test.status()["reads"], test.status()["advice"]) == (175, "unreachable")
    assert test.goal(budget=190)["advice"] == "train" and len(test.batch()) == 15


def test_a_missing_answer_is_never_a_silent_zero(test):
    test.item("Ramp").regrade("s002", "off topic", scorer="Lead", reason="It is about trains.")
    before = export(test)
    assert before["total"].isna()[lambda missing: missing].index.tolist() == ["s002", "s010", "s085"]
    assert before.loc[["s002", "s010"], "missing"].tolist() == ["Ramp: off topic", "Puddle: blank"]
    assert test.results()["students"][0] == 227
    test.blanks()
    after = export(test)
    assert after["missing"].equals(before["missing"]) and test.results()["students"][0] == 230
    parts = after[[*ITEMS, CHOICE]].fillna(0).astype(int)
    assert after["total"].astype(int).equals(parts[ITEMS] @ WEIGHTS + parts[CHOICE])
    with pytest.raises(AnnotateError, match="total would change: 3"):
        test.blanks("blank")
    test.blanks("blank", confirm=True)
    assert export(test)["total"].equals(before["total"])


def test_results_hold_the_truth_and_become_it_once_all_is_read(test):
    test.blanks()
    true, classes = TRUE.head(230), ANSWERS.set_index("student_id")["class"].head(230)
    expected = pd.DataFrame({"mean": true, "pass_share": true >= 14}).groupby(classes).mean()
    found = test.results(pass_mark=14, group="Class").set_index("group").drop("all")
    assert found["pass_low"].le(expected["pass_share"]).all() and found["pass_high"].ge(expected["pass_share"]).all()
    assert found["mean_low"].lt(expected["mean"]).all() and found["mean_high"].gt(expected["mean"]).all()
    assert test.results(distribution=True)["share"].sum() == pytest.approx(1, abs=0.002)
    test.configure(batch_size=500)
    test.goal(all_by_hand=True)
    finish(test, NOISY)
    given = export(test)["total"].astype(int)
    found = test.results(pass_mark=14).iloc[0]
    assert found["pass_low"] == found["pass_high"] == pytest.approx((given >= 14).mean(), abs=1e-4)
    assert test.status()["delivered_qwk_low"] == 1
    with pytest.raises(AnnotateError, match="outside the totals"):
        test.results(pass_mark=99)


def test_one_freeze_one_audit_and_one_report(test):
    assert "Provisional" in test.report() and "as delivered" not in test.report()
    test.freeze()
    frozen = export(test)
    with pytest.raises(AnnotateError, match="frozen"):
        test.configure(weights={"Ramp": 1})
    test.audit(60)
    [batch] = finish(test, NOISY)
    others = frozen.index.difference(test._handle.exam.audit)
    alike = ANSWERS.set_index("student_id")[ITEMS].isin(set(batch["essay"])).any(axis=1)
    assert batch["essay_id"].nunique() <= 60 and not export(test).equals(frozen)
    assert export(test).loc[others[~alike[others]]].equals(frozen.loc[others[~alike[others]]])
    report = test.report(groups="class")
    assert "Provisional" not in report and "The scores meet the goal" in report
    assert "Delivered QWK of the total" in report and "; the audit finds 0.9" in report
    assert all(f"<h2>Item {item}</h2>" in report for item in ITEMS)
    test.reopen()
    test.freeze()
    assert "Provisional" in test.report()


def test_an_audit_shows_up_totals_that_people_would_not_have_given(test):
    test.freeze()
    test.audit(100)
    finish(test, LABELS * 0)
    assert "The audit shows that the scores miss the goal on the total" in test.report()
    assert test.status()["advice"] != "ready"


def test_new_weights_or_late_students_are_judged_again(test):
    test.configure(weights={"Puddle": 9, CHOICE: 0})
    assert test.status()["advice"] == "train" and test.batch()["item"].mode()[0] == "Puddle"
    test.configure(weights={"Puddle": 1, CHOICE: 1})
    late = ANSWERS.tail(12).drop(columns="Plants")
    assert "New students: 10." in str(test.add(late)) and "New students: 0." in str(test.add(late))
    finish(test, NOISY)
    assert export(test).at["s240", "missing"] == "Plants: blank" and test.status()["advice"] == "ready"
    with pytest.raises(AnnotateError, match="Nothing was added"):
        test.add(late.assign(Ramp="Something else."))


def test_an_erased_student_keeps_their_total_and_leaves_no_word(test, tmp_path):
    before = export(test).loc["s002"]
    test.erase("s002")
    after = export(test).loc["s002"]
    assert (after["total"], after["class"]) == (before["total"], "")
    stored = (tmp_path / "ws" / "annotate.db").read_bytes()
    assert not any(ANSWERS.at[1, item].encode() in stored for item in ITEMS)


def test_scores_come_back_for_all_items_or_none(tmp_path):
    test = create(tmp_path)
    batch = test.batch().assign(score=1)
    with pytest.raises(AnnotateError, match="row 150: the score '7'"):
        test.record(batch.assign(score=[1] * 149 + [7]), scorer="Ann")
    with pytest.raises(AnnotateError, match="row 1: there is no item 'Pool'"):
        test.record(batch.replace("Puddle", "Pool"), scorer="Ann")
    with pytest.raises(AnnotateError, match="the machine's scores too"):
        test.record(test.export(), scorer="Ann")
    assert test.status()["reads"] == 0
    test.record(LABELS.head(5), scorer="Ann")
    assert test.status()["reads"] == 15


def test_one_link_keeps_a_scorer_on_an_item_and_then_leads_to_the_next(tmp_path, no_minimum_time):
    test = create(tmp_path)
    test.goal(qwk=GOAL, of="total")
    token, store = annotate.Workspace(tmp_path).invite("Bo").rpartition("/")[2], Store(tmp_path)
    desk, seen = Desk(store, token, find_project(store, "Plants").id), []
    while (view := desk.current()).ticket:
        seen.append(view.text)
        desk.submit(view.ticket, [str(int(LABELS["Plants"][list(ANSWERS["Plants"]).index(view.text) :].iloc[0]))])
    assert len(seen) == 50 and view.elsewhere is None
    test.batch()
    view = desk.current()
    assert "Next is Puddle" in view.message
    assert Desk(store, token, view.elsewhere).current().text in set(ANSWERS["Puddle"])
    score_batch(test)


def test_a_report_has_one_verdict_and_nothing_that_cannot_be_estimated(test):
    report = test.report(groups="class")
    assert report.count('class="verdict"') == 1 and "The delivered scores, by group" in report
    assert not re.search("would tell|undecided|not estimable", report)


def test_a_totals_second_reads_are_compared_with_its_first(test):
    test.freeze()
    test.audit(40, read_twice=50)
    finish(test, NOISY)
    batch = test.batch(second_reader="Bo")
    again = [LABELS.at[each] for each in zip(batch["essay_id"], batch["item"], strict=True)]
    test.record(batch.assign(score=again), scorer="Bo")
    section = test._handle.report().sections[0]
    twice, students = section.sample.read_twice, batch["essay_id"].value_counts()[lambda answers: answers == 3].index
    expected = ((LABELS - NOISY) @ WEIGHTS)[students]
    assert len(twice) >= 10 and sorted(twice.reads[:, 1] - twice.reads[:, 0]) == sorted(expected)
    assert all(each.estimate for each in section.main if each.key in ("human_qwk", "qwk_fall", "prmse"))
