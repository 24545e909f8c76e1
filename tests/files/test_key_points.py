import tomllib
from decimal import Decimal

import pytest

from annotate import AnnotateError
from annotate.domain import KeyPoint, Rubric, Scale, Trait
from annotate.files import Source
from annotate.files.key_points import from_lines
from annotate.files.rubrics import rubric_from, rubric_toml
from annotate.files.scores import read_scores

THREE = tuple(map(KeyPoint, ["car", "release", "repeat"]))
RUBRIC = Rubric((Trait(Scale.parse("0-3"), key_points=THREE),)).with_ids(0)


def read(text, rubric=RUBRIC, **options):
    return read_scores(Source("scores.csv", text.encode()), rubric, **options)


def given(file):
    return [(mark.points, mark.ticks and sorted(mark.ticks.has)) for mark in file.marks]


@pytest.mark.parametrize(
    ("line", "text", "worth"),
    [
        ("1. Names the gas (2 points)", "Names the gas", "2"),
        ("• Names the gas [0,5]", "Names the gas", "0.5"),
        ("b) Says it melts (−1)", "Says it melts", "-1"),
        ("- Names the gas\t3", "Names the gas", "3"),
        ("Names the gas - 2 marks", "Names the gas", "2"),
        ("Gas, 2 points", "Gas", "2"),
        ("(2 marks) Gas", "Gas", "2"),
        ("Gas (2 marks);", "Gas", "2"),
        ("E. coli grows", "E. coli grows", "1"),
        ("Gives x = (-3)", "Gives x = (-3)", "1"),
        ("Gives the year (1776)", "Gives the year (1776)", "1"),
        ("2.5 litres are needed", "2.5 litres are needed", "1"),
        ("-3 is a root", "-3 is a root", "1"),
    ],
)
def test_a_pasted_line_loses_its_bullet_and_gives_its_worth(line, text, worth):
    assert from_lines(f"Any of these:\n\n{line}\n") == [KeyPoint(text, Decimal(worth))]


def test_what_every_line_has_is_a_bullet_or_a_worth():
    assert from_lines("A. Warms (1)\nB. Becomes gas (2)") == [KeyPoint("Warms"), KeyPoint("Becomes gas", Decimal(2))]


def test_the_score_follows_by_the_total_or_by_the_table():
    mistake = KeyPoint("melts", Decimal(-1), ids=(9,))
    trait = Trait(Scale.parse("1,1.5,2"), key_points=(*RUBRIC.key_points, mistake))
    assert [trait.earned(has) for has in ([9], [], [1], [1, 2], [1, 2, 9], [1, 2, 3])] == [0, 0, 0, 2, 0, 2]
    trait = Trait(Scale.parse("low,mid,high"), key_points=RUBRIC.key_points, by_total=(0, 1, 1, 2))
    assert [trait.earned(range(1, count + 1)) for count in range(4)] == [0, 1, 1, 2]


def test_toml_keeps_key_points_the_table_and_the_answer_key():
    points = (KeyPoint('Says "gas"', Decimal("0.5"), "Name it."), KeyPoint("Melts", Decimal(-1)))
    rubric = Rubric((Trait(Scale.parse("0-2"), key_points=points, by_total=(0, 2)),), answer_key=("steam", "vapor"))
    assert rubric_from(tomllib.loads(rubric_toml(rubric))) == rubric


@pytest.mark.parametrize("cell", ["1 3", '"1, 3"', "3;1", "a C", " 1  3 "])
def test_ticks_give_the_score_however_they_are_typed(cell):
    assert given(read(f"essay_id,Points\nx,{cell}\n")) == [((2,), [1, 3])]


def test_a_score_beside_ticks_stands_and_an_empty_cell_is_no_tick():
    file = read("essay_id,score,points\na,3,1\nb,0,\nc,2,\nd,,0\ne,,\n")
    assert given(file) == [((3,), [1]), ((0,), []), ((2,), None), ((0,), []), ((), None)]
    assert [bool(mark.ticks.follows) for mark in file.marks if mark.ticks] == [False, True, True]


def test_a_number_that_is_no_key_point_is_refused_with_its_row():
    with pytest.raises(AnnotateError, match="row 2: '4' is no key point"):
        read("essay_id,points\na,1 4\n")


def test_scores_that_are_called_points_are_not_taken_for_ticks_in_silence():
    text = "essay_id,points\n" + "".join(f"s{at},{at % 4}\n" for at in range(8))
    assert "If they are scores" in read(text).warnings[0]
    assert read("essay_id,Points\na,3\nb,2\n").warnings
    assert given(read(text, score_columns=["points"]))[3] == ((3,), None)
    assert given(read(text, Rubric.holistic("0-3")))[3] == ((3,), None)


def test_with_several_traits_the_numbers_run_on_and_a_trait_may_have_none():
    scale = Scale.parse("0-2")
    traits = (
        Trait(scale, "Ideas", key_points=THREE[:2]),
        Trait(scale, "Style"),
        Trait(scale, "Proof", key_points=THREE[2:]),
    )
    assert given(read("essay_id,Style,points\na,2,2 3\n", Rubric(traits).with_ids(0))) == [((1, 2, 1), [2, 3])]
