import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotate.engine.grouping import SCREENFUL, Answers, essentials, is_quicker


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("it is a gas", "it isn't a gas"),
        ("es ist ein Gas", "es ist kein Gas"),
        ("27 amendments", "26 amendments"),
        ("it moves 5 m", "it moves 5 cm"),
        ("3 degrees", "-3 degrees"),
        ("10³", "103"),
        ("5 mW", "5 MW"),
        ("two hours", "two days"),
        ("it is .5", "it is 5"),
        ("x = - 5", "x = 5"),
        ("90 radians", "90 degrees"),
        ("in kg", "in mg"),
        ("the first amendment", "the fifth amendment"),
        ("a half", "a quarter"),
    ],
)
def test_a_not_a_number_or_a_unit_keeps_two_answers_apart(one, other):
    texts = [f"{text}{'!' * at}" for text in (one, other) for at in range(8)]
    groups = Answers(texts).groups(np.arange(16), {})
    assert sorted(sorted(group.rows) for group in groups) == [list(range(8)), list(range(8, 16))]


def test_a_number_in_words_is_that_number():
    assert essentials("Twenty-seven amendments") == essentials("there are 27")
    assert essentials("the second one") == essentials("2nd one")


@given(st.lists(st.text("abn ot1.", max_size=12), min_size=1, max_size=60), st.data())
def test_every_unscored_answer_is_in_one_group_that_fits_a_screen(texts, data):
    rows = st.sampled_from(range(len(texts)))
    scored, pulled = (data.draw(st.dictionaries(rows, st.sampled_from("xy"))) for _ in range(2))
    unscored = [row for row in range(len(texts)) if row not in scored]
    groups = list(Answers(texts, ["ab"]).groups(np.array(unscored, int), scored, pulled))
    assert sorted(row for group in groups for row in group.rows) == unscored
    assert all(0 < len(group.rows) <= SCREENFUL for group in groups)
    assert all(len({essentials(texts[row]) for row in group.rows}) == 1 for group in groups)


def test_the_answer_key_makes_the_first_group():
    texts = [*(f"the president{'.' * at}" for at in range(12)), "the bill of rights", "Bill of Rigths"]
    assert next(Answers(texts, ["Bill of Rights"]).groups(np.arange(14), {})) == ("key", [12, 13])


def test_scores_bring_together_answers_that_share_no_wording():
    texts = [f"{word}{'.' * at}" for word in ("senate", "congress", "judges") for at in range(7)]
    answers, rest = Answers(texts), np.array([row for row in range(21) if row % 7])
    assert {row // 7 for row in next(answers.groups(rest, {0: "right", 7: "right", 14: "wrong"})).rows} == {0, 1}
    assert len({row // 7 for row in next(answers.groups(rest, {})).rows}) == 1


def test_groups_are_quicker_only_where_people_would_read_most():
    assert is_quicker(3, 300, 250) and not is_quicker(3, 300, 60)
    assert is_quicker(20, 300, 300) and not is_quicker(60, 300, 300)
