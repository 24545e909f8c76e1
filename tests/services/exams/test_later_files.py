"""Tables that come after a test's first, with items missing or named in some other way."""

import pandas as pd
import pytest

import annotate
from annotate import AnnotateError
from tests.helpers import ROOT
from tests.services.exams.science import ANSWERS, CHOICE, ITEMS, LABELS, create, export, finish, score_batch

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUESTIONS = {item: f"Explain what you saw in the lesson about the {item.lower()}" for item in ITEMS}


def test_long_questions_that_begin_alike_are_known_by_their_headings(tmp_path):
    options = {"scale": "0-3", "text_columns": list(QUESTIONS.values())}
    test = create(tmp_path / "now", ANSWERS.head(60).rename(columns=QUESTIONS), **options)
    test.record(LABELS.head(60).rename(columns=QUESTIONS).reset_index(), scorer="Ann")
    assert all(item["reads"] >= 55 for item in test.status()["items"])
    test.save_model(tmp_path / "fall.model")
    later = ANSWERS.tail(60).rename(columns=QUESTIONS)
    create(tmp_path / "next", later, **options | {"scale": (), "start_from": tmp_path / "fall.model"})
    name = test.status()["items"][2]["item"]
    project = annotate.Workspace(tmp_path / "one").create_project(
        later, name="Spring", text_column=QUESTIONS["Ramp"], start_from=tmp_path / "fall.model", earlier_item=name
    )
    assert project.status()["project"] == "Spring"


@pytest.mark.parametrize("renamed", [{"Ramp": "Ramp question"}, {CHOICE: "MC"}, {"Plants": "Plant"}])
def test_a_misnamed_item_is_refused_and_not_left_blank(tmp_path, renamed):
    test = create(tmp_path, ANSWERS.head(50))
    with pytest.raises(AnnotateError, match=f"there is no column {next(iter(renamed))!r}"):
        test.add(ANSWERS.tail(3).rename(columns=renamed))
    assert test.status()["students"] == 50


def test_a_misnamed_column_of_scores_is_refused(tmp_path):
    with pytest.raises(AnnotateError, match="If 'Plant' is that item"):
        create(tmp_path).record(LABELS.head(5).rename(columns={"Plants": "Plant"}).reset_index(), scorer="Ann")


def test_items_that_a_late_table_lacks_are_named_and_can_come_alone(tmp_path):
    test, late = create(tmp_path, ANSWERS.head(50)), ANSWERS.tail(3)
    assert f"have nothing for {CHOICE!r}" in str(test.add(late.drop(columns=CHOICE)))
    assert "added or changed: 3" in str(test.add(late[["student_id", CHOICE]]))
    finish(test)
    assert export(test).loc[late["student_id"], "total"].notna().all()


def test_results_can_be_had_once_late_students_are_read(tmp_path):
    test = create(tmp_path, ANSWERS.head(150))
    finish(test)
    test.add(ANSWERS.tail(90))
    finish(test)
    assert test.status()["advice"] == "ready" and len(test.results())


def test_students_who_lose_their_total_to_a_code_are_counted(tmp_path):
    whole = ANSWERS[(ANSWERS[[*ITEMS, CHOICE]] != "").all(axis=1)].head(80)
    test = create(tmp_path, whole)
    labels = LABELS.astype(object)
    labels.loc[test.batch()["essay_id"][0], ITEMS] = "off topic"
    score_batch(test, labels)
    finish(test, labels)
    lacking = pd.isna(export(test)["total"]).sum()
    assert lacking and any(f"condition code: {lacking}." in text for text in test.status()["warnings"])


def test_an_item_that_nobody_answered_does_not_hold_up_the_rest(tmp_path):
    answers = ANSWERS.head(80).assign(Ramp=["no idea", "pass"] + [""] * 78)
    test = create(tmp_path, answers)
    finish(test, LABELS.astype(object).assign(Ramp="insufficient"))
    test.blanks("lowest")
    test.freeze()
    test.audit(40)
    finish(test)
    test.save_model(tmp_path / "fall.model")
    assert test.status()["frozen"] and "No score depends on the machine." in test.report()


def test_resubmissions_are_taken_by_student_and_their_alerts_hold_up_erasing(tmp_path):
    answers = ANSWERS.head(20).copy()
    first, second = answers["student_id"][:2]
    answers.loc[0, "Ramp"] = "I want to die."
    test = create(tmp_path, answers)
    again = answers.head(2).assign(Ramp=["It rolls faster.", "It rolls further."])
    assert f"{second}, Ramp handed in new work" in str(test.add(again, preview=True))
    assert "resubmissions are taken: 1." in test.add(again, take=first).counts
    assert test.item("Ramp").versions()["essay"].tolist() == ["I want to die.", "It rolls faster."]
    assert len(export(test)) == 20
    for destroy in (lambda: test.erase(first), test.delete):
        with pytest.raises(AnnotateError, match=r"(?s)in Ramp, from the watch list: want to die.*open_alerts="):
            destroy()
    test.erase(first, open_alerts=1)
    assert test.item("Ramp").alerts().empty


@pytest.mark.parametrize("filled", [{"points": "1 2"}, {"score": "2"}])
def test_a_batch_is_recorded_though_the_quiz_came_with_a_score_and_points(tmp_path, filled):
    quiz = pd.read_csv(ROOT / "data" / "quiz" / "report.csv", dtype=str).assign(points="0")
    rubrics = [ROOT / "data" / "items" / f"{item}.toml" for item in ("Puddle", "Ramp")]
    test = annotate.Workspace(tmp_path / "ws").create_test(quiz, name="Quiz", rubric=rubrics)
    test.record(test.batch().groupby("item").head(2).assign(**filled), scorer="Ann")
    assert test.export(reads=True)["score"].tolist() == ["2"] * 4
