from pathlib import Path

import pandas as pd
import pytest

import annotate
from annotate import AnnotateError
from annotate.services.intake import importing
from tests.helpers import TEXTS, write_csv
from tests.services.exams.science import ANSWERS, CHOICE, ITEMS, create, export

FEW = ANSWERS.head(70)
LONG = FEW.melt(["student_id", "class", CHOICE], ITEMS, "item", "answer").query("answer != ''")
BY_ROWS = {"text_columns": (), "item_column": "item"}


def test_every_item_begins_with_the_same_students(tmp_path):
    distinct = FEW.assign(**{item: FEW[item] + " " + FEW["student_id"] for item in ITEMS})
    batch = create(tmp_path, distinct).batch()
    [students] = {tuple(own) for _, own in batch.groupby("item")["essay_id"]}
    assert len(students) == 50 and list(students) != sorted(students)


def test_a_row_for_each_answer_makes_the_same_test(tmp_path):
    shouting = LONG.assign(item=LONG["item"].where(LONG["student_id"] != "s005", LONG["item"].str.upper() + " "))
    long = shouting.sort_values("student_id", kind="stable").assign(id=range(len(LONG)))
    by_rows, by_columns = create(tmp_path / "a", long, **BY_ROWS), create(tmp_path / "b", FEW)
    assert by_rows.batch().equals(by_columns.batch())
    assert export(by_rows).equals(export(by_columns))
    assert "Puddle: blank" in export(by_rows).at["s010", "missing"]


def test_an_item_that_was_scored_elsewhere_may_have_rows_too(tmp_path):
    choice = FEW.assign(item=CHOICE, answer=FEW[CHOICE] + " / 10")
    test = create(tmp_path, pd.concat([LONG, choice])[["student_id", "item", "answer"]], **BY_ROWS)
    assert test.items() == ITEMS and export(test)[CHOICE].to_dict() == FEW.set_index("student_id")[CHOICE].to_dict()


def test_no_item_holds_another_items_answers(tmp_path):
    assert list(create(tmp_path, FEW).item("plants").export().columns)[-2:] == ["flags", "class"]


def test_an_attempt_is_kept_whole(tmp_path):
    again = FEW.head(1).assign(Puddle="", Plants="A second try.", attempt="2")
    test = create(tmp_path, pd.concat([FEW.assign(attempt="1"), again]))
    answers = {
        item: test.item(item).export(with_text=True).set_index("essay_id").at["s001", "essay"] for item in ITEMS[:2]
    }
    assert answers == {"Puddle": "", "Plants": "A second try."}


def test_a_question_as_a_heading_becomes_the_task_of_an_item_with_a_short_name(tmp_path):
    asked = {item: f"In your own words, and in full sentences, explain the {item}." for item in ITEMS}
    test = create(tmp_path, FEW.rename(columns=asked), scale="0-3", text_columns=list(asked.values()))
    assert [name[:6] for name in test.items()] == ["1. In ", "2. In ", "3. In "]
    assert asked["Ramp"] in test.item(test.items()[2]).rubric()


@pytest.mark.parametrize(
    ("answers", "options", "said"),
    [
        (FEW, {"scale": {"Puddle": "0-3"}}, "'Plants' needs a scale"),
        (FEW, {"scale": ["0-3", "0-2"]}, "2 scales for 3 items"),
        (FEW, {"scale": "A,B,C"}, "needs a scale of numbers"),
        (FEW, {"weights": {"Pudle": 2}}, "no item 'Pudle'"),
        (FEW, {"weights": {"Ramp": "heavy"}}, "must be a number"),
        (FEW, {"weights": 0}, "weight above 0"),
        (FEW, {"model": "bilstm"}, "sealed holdout"),
        (FEW, {"text_columns": ["Ramp", "ramp"]}, "named twice"),
        (FEW, {"scored_items": "class"}, "row 1: '7A' in 'class' is no number"),
        (FEW.rename(columns={CHOICE: "Total"}), {"scored_items": "Total"}, "that name is taken"),
        (pd.concat([FEW, FEW.head(1)]), {}, "'s001' is used twice"),
        (pd.concat([LONG, LONG.head(1)]), BY_ROWS, "'s001' is used twice"),
        (LONG.assign(student_id=range(len(LONG))), BY_ROWS, "task_column="),
    ],
)
def test_bad_input_is_refused_and_nothing_is_made(tmp_path, answers, options, said):
    with pytest.raises(AnnotateError, match=said):
        create(tmp_path, answers, **options)
    assert annotate.Workspace(tmp_path).projects() == []


def test_an_import_that_fails_at_its_last_item_leaves_nothing(tmp_path, monkeypatch):
    def fail_on_ramp(db, project_id, actor, new, publish=importing.publish):
        if new.name == "Ramp":
            raise KeyboardInterrupt
        return publish(db, project_id, actor, new)

    monkeypatch.setattr(importing, "publish", fail_on_ramp)
    with pytest.raises(KeyboardInterrupt):
        create(tmp_path, FEW)
    monkeypatch.undo()
    assert annotate.Workspace(tmp_path).tests() == annotate.Workspace(tmp_path).projects() == []
    assert create(tmp_path, FEW).items() == ITEMS


def test_the_commands_tell_two_tests_with_the_same_items_apart(cli):
    write_csv("answers.csv", FEW.columns, FEW.to_numpy().tolist())
    init = [
        "init",
        "ws",
        "--essays",
        "answers.csv",
        "--scale",
        "0-3",
        "--text-column",
        "Puddle",
        "--text-column",
        "Ramp",
    ]
    assert "--test" in cli(*init, fails=True).err
    cli(*init, "--test", "Autumn")
    assert cli.status()["test"] == "Autumn"
    assert "already a test" in cli(*init, "--test", "autumn", fails=True).err
    cli(*init, "--test", "Spring", "--scale", "Ramp=0-9", "--weight", "Ramp=0,5")
    assert "--test from 'Autumn', 'Spring'" in cli("export", "ws", fails=True).err
    assert cli("rubric", "ws", "--project", "Spring: Ramp").out == cli("rubric", "ws", "--project", "Ramp (Spring)").out
    assert '"9"' in cli("rubric", "ws", "--project", "Spring: Ramp").out
    assert list(cli("export", "ws", "--test", "spring").rows[0])[:4] == ["student_id", "Puddle", "Ramp", "total"]
    assert "--item from 'Puddle', 'Ramp'" in cli("rubric", "ws", "--test", "Spring", fails=True).err
    cli("delete-project", "ws", "--test", "Autumn", "--yes")
    cli("delete-project", "ws", "--project", "Ramp (Spring)", "--yes")
    assert [item["item"] for item in cli.status()["items"]] == ["Puddle"]
    assert FEW.at[1, "Ramp"].encode() not in Path("ws/annotate.db").read_bytes()


def test_short_answers_are_items_beside_an_essay(tmp_path):
    mixed = FEW.assign(Letter=TEXTS[: len(FEW)], name=[f"Student number {at}" for at in range(len(FEW))])
    assert create(tmp_path, mixed, text_columns=(), scale="0-3").items() == [*ITEMS, "Letter"]
