"""A test that starts from last term's adds up its total in the same way."""

import zipfile

import pytest

import annotate
from tests.services.exams.science import ANSWERS, CHOICE, ITEMS, save_last_term

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
LATER = ANSWERS.tail(30)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save_last_term(tmp_path_factory.mktemp("fall"))


def weights(folder):
    handle = annotate.Workspace(folder).test()._handle
    return {name: item.project.item.weight for name, item in handle.items().items()} | handle.exam.scored_items


def start(folder, model, answers=LATER, **options):
    annotate.Workspace(folder).create_test(answers, name="Spring", start_from=model, **options)
    return weights(folder)


def test_the_command_keeps_the_weights_and_the_multiple_choice(cli, model):
    LATER.to_csv("spring.csv", index=False)
    cli("init", "ws", "--essays", "spring.csv", "--test", "Spring", "--start-from", model)
    assert weights("ws") == {"Puddle": 1, "Plants": 1, "Ramp": 3, CHOICE: 0.5}


def test_a_weight_that_is_given_goes_first_also_with_a_row_for_each_answer(tmp_path, model):
    rows = LATER.melt("student_id", [*ITEMS, CHOICE], "item", "answer")
    found = start(tmp_path, model, rows, item_column="item", text_columns="answer", weights={"Plants": 2})
    assert found == {"Puddle": 1, "Plants": 2, "Ramp": 3, CHOICE: 0.5}


def test_an_item_that_leaves_the_total_is_named(tmp_path, model):
    with pytest.warns(UserWarning, match=f"not in this one: 'Plants', '{CHOICE}'"):
        assert start(tmp_path, model, LATER.drop(columns=["Plants", CHOICE])) == {"Puddle": 1, "Ramp": 3}


def test_a_file_with_no_weights_says_so_and_one_with_bad_ones_is_refused(tmp_path, model):
    with zipfile.ZipFile(model) as whole, zipfile.ZipFile(old := tmp_path / "old.model", "w") as part:
        for name in whole.namelist()[:-1]:
            part.writestr(name, whole.read(name))
    with pytest.warns(UserWarning, match="has no weights"):
        assert start(tmp_path / "ws", old) == dict.fromkeys(ITEMS, 1)
    with zipfile.ZipFile(old, "a") as part:
        part.writestr("total.json", '{"written": {"Ramp": "-1"}, "scored": {}, "headings": {}}')
    with pytest.raises(annotate.AnnotateError, match="damaged"):
        start(tmp_path / "other", old)
