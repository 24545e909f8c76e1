"""What a project can do, a test does once for all its items."""

import io
import zipfile

import pandas as pd
import pytest

import annotate
from annotate import AnnotateError, Unconfirmed
from tests.services.exams import science
from tests.services.exams.science import ANSWERS, CHOICE, ITEMS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CLASS = ANSWERS.head(24)


@pytest.fixture
def test(tmp_path):
    return science.create(tmp_path / "ws", CLASS)


@pytest.fixture
def finished(test):
    science.finish(test)
    test.blanks("lowest")
    return test


def gradebook(points):
    rows = "".join(f'"Student, {name}",{at},{name},A,\n' for at, name in enumerate(CLASS["student_id"], 9000))
    return f"Student,ID,SIS User ID,Section,Science (7)\n    Points Possible,,,,{points}\n{rows}"


def test_one_file_of_scores_is_one_upload_and_is_undone_in_every_item(test):
    before = test.batch()
    some = before.groupby("item").head(3)
    receipt = test.record(some.assign(score=1), scorer="Ann")
    assert list(test.uploads()["upload"]) == [receipt.upload]
    assert len(test.batch()) == len(before) - 3 * len(ITEMS)
    test.undo(receipt.upload)
    assert test.batch().equals(before)
    assert set(test.export(reads=True)["status"]) == {"undone"}
    with pytest.raises(AnnotateError, match="undone already"):
        test.undo(receipt.upload)


def test_a_changed_score_from_elsewhere_asks_first_and_can_be_undone(finished):
    before, late = science.export(finished), CLASS.head(1).assign(**{CHOICE: "0"})
    student = late["student_id"].iloc[0]
    with pytest.raises(Unconfirmed) as question:
        finished.add(late)
    assert [row[0] for row in question.value.rows[1:]] == [student]
    receipt = finished.add(late, confirm=True)
    assert science.export(finished).at[student, CHOICE] == "0" != before.at[student, CHOICE]
    finished.undo(receipt.upload, confirm=True)
    assert science.export(finished).equals(before)


def test_the_totals_reach_the_gradebook_and_each_students_one_page(finished, tmp_path):
    (book := tmp_path / "canvas.csv").write_text(gradebook(40))
    with pytest.raises(AnnotateError) as refusal:
        finished.gradebook(book)
    assert refusal.value.field == "total_out_of"
    with pytest.raises(AnnotateError, match="one item of the test"):
        finished.gradebook(book, item="Ramp")
    filled = pd.read_csv(io.StringIO(finished.gradebook(book, total_out_of=20).attrs["csv"]), skiprows=[1])
    totals = science.export(finished)["total"].astype(float)
    assert filled.set_index("SIS User ID")["Science (7)"].to_dict() == (2 * totals).to_dict()

    finished.feedback_pages(tmp_path / "pages.zip")
    with zipfile.ZipFile(tmp_path / "pages.zip") as pages:
        assert len(pages.namelist()) == len(CLASS)
        first = CLASS.iloc[0]
        page = pages.read(f"{first['student_id']} feedback.html").decode()
    total = totals[first["student_id"]]
    assert f"Total: {total:g}" in page and f"{2 * total:g} out of 40" in page
    assert all(item in page for item in ITEMS)


def test_rules_and_what_is_done_to_a_scorer_hold_in_every_item(test):
    assert test.rules(second_reads=20)["second_share"] == 0.2
    test.rules(second_reads=50, item="Ramp")
    assert test.rules()["second_share"] == {"Puddle": 0.2, "Plants": 0.2, "Ramp": 0.5}
    test.record(test.batch().groupby("item").head(2).assign(score=1), scorer="Ann")
    team = test.team(withdraw="Ann")["items"]
    assert {name: own["scorers"][0]["withdrawn"] for name, own in team.items()} == dict.fromkeys(ITEMS, 2)


def test_a_change_that_one_item_refuses_is_made_in_none(test):
    science.score_batch(test)
    test.freeze(item="Ramp")
    with pytest.raises(AnnotateError, match=r"Ramp: .* No item was changed"):
        test.configure(batch_size=7)
    assert test.configure()["batch_size"] == 10


def test_alerts_and_essays_are_listed_with_their_items(tmp_path):
    answers = CLASS.copy()
    answers.loc[3, "Plants"] = "I want to kill myself."
    test, student = science.create(tmp_path, answers), answers.at[3, "student_id"]
    assert test.alerts()[["essay_id", "item"]].drop_duplicates().to_numpy().tolist() == [[student, "Plants"]]
    assert list(test.essays(search=student)["item"]) == ITEMS
    test.alerts(close=student, note="Spoke to them.")
    assert test.status()["alerts"] == 0


def test_a_regrade_needs_its_item_and_moves_only_that_total(finished):
    before = science.export(finished)
    student = before.index[before["Ramp"] != "3"][0]
    with pytest.raises(AnnotateError) as refusal:
        finished.regrade(student, 3, scorer="Lead", reason="Appeal")
    assert refusal.value.field == "item"
    finished.regrade(student, 3, scorer="Lead", reason="Appeal", item="Ramp")
    assert list(before.index[science.export(finished)["total"] != before["total"]]) == [student]
    assert finished.export(log=True).query("action.str.startswith('Regraded')")["item"].tolist() == ["Ramp"]


def test_new_answers_are_predicted_by_each_item_as_its_saved_model_would(finished, tmp_path):
    new = ANSWERS.tail(3)
    finished.save_model(model := tmp_path / "science.model")
    predicted = finished.predict(new)
    assert list(predicted["item"].unique()) == ITEMS
    assert list(annotate.predict(model, new, item="Ramp")["essay_id"]) == list(new["student_id"])


def test_one_item_takes_no_other_items_scores(test):
    batch = test.batch().drop(columns="essay")
    of_plants = batch.assign(score=[1 if item == "Plants" else None for item in batch["item"]])
    with pytest.raises(AnnotateError, match="is for 'Plants', and not for 'Ramp'"):
        test.record(of_plants, scorer="Ann", item="Ramp", confirm=True)
    test.record(of_plants, scorer="Ann", item="Plants", confirm=True)
    assert set(test.export(reads=True)["item"]) == {"Plants"}


def test_a_file_has_one_number_everywhere(test):
    test.record(test.batch().groupby("item").head(3).assign(score=1), scorer="Ann")
    assert list(test.uploads(item="Plants")["upload"]) == [1]
    assert all("as upload 1." in action for action in test.export(log=True)["action"] if "as upload" in action)
    with pytest.raises(AnnotateError, match="no upload 2"):
        test.undo(2)
    test.undo(1, item="Ramp")
    assert "That was undone." in test.uploads()["stored"].item()


def test_late_students_come_and_go_with_all_their_answers(finished):
    late = ANSWERS.tail(2)
    with pytest.raises(AnnotateError, match="Add it to the whole test"):
        finished.add(late, item="Ramp")
    receipt = finished.add(late.rename(columns={"student_id": "Pupil"}), id_column="Pupil")
    assert len(science.export(finished)) == len(CLASS) + 2
    with pytest.raises(AnnotateError, match="Undo it for the whole test"):
        finished.undo(receipt.upload, item="Ramp", confirm=True)


def test_a_rule_that_moves_scores_asks_about_the_totals(finished):
    science.export(finished)
    [scorer] = set(finished.export(reads=True)["scorer"]) - {"Python"}
    with pytest.raises(Unconfirmed, match="whose total would change"):
        finished.team(withdraw=scorer)
