import pytest

from annotate.domain import Scale
from annotate.errors import AnnotateError
from annotate.files import Source
from annotate.files.rubrics import read_rubric


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("0-4", "0 1 2 3 4"),
        (" 1 – 3 ", "1 2 3"),
        ("-1 to 1", "-1 0 1"),
        ("1,1.5,2", "1 1.5 2"),
        ("1; 1,5; 2", "1 1,5 2"),
        ("3,2,1", "1 2 3"),
        ("B1, A1,", "B1 A1"),
    ],
)
def test_scales_as_people_type_them(text, labels):
    scale = Scale.parse(text)
    assert scale.labels == tuple(labels.split())
    assert Scale.parse(str(scale)) == scale


@pytest.mark.parametrize("text", ["", "4", "2-2", "1,1.0", "a,A", "0-999999999", "0-4,NS"])
def test_impossible_scales_are_refused(text):
    with pytest.raises(AnnotateError, match="scale"):
        Scale.parse(text)


@pytest.mark.parametrize("text", ["A1-C1", "A to E", "0.5-3", "A1 A2 B1"])
def test_a_range_of_labels_is_told_to_list_them(text):
    with pytest.raises(AnnotateError, match="List all the labels"):
        Scale.parse(text)


@pytest.mark.parametrize("typed", ["3", " 3 ", "3.0", "3,00", "+3", "3.0E+00", "３"])
def test_spellings_of_one_score(typed):
    assert Scale.parse("1-4").point(typed) == 2


@pytest.mark.parametrize("typed", ["7", "2.5", "nan", "three", "3e0"])
def test_a_score_off_the_scale_is_never_rounded(typed):
    with pytest.raises(AnnotateError, match="not on the scale 1-4"):
        Scale.parse("1-4").point(typed)


def rubric(text):
    return read_rubric(Source("rubric.toml", text.encode()))


def test_a_rubric_file():
    read = rubric('Task = "Argue."\n[[traits]]\nscale = [1, 1.5]\n[traits.descriptors]\n"1.50" = "Gut é"')
    assert (read.task, read.traits[0].scale.labels, read.traits[0].descriptors) == (
        "Argue.",
        ("1", "1.5"),
        {"1.5": "Gut é"},
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("task = ", "not TOML"),
        ('task = "x"', "one ..traits"),
        ('[[traits]]\nscael = "0-4"', "'scael' is not a key"),
        ('[[traits]]\nscale = "0-4"\ndescriptors = {7 = "x"}', "'7' is not on the scale"),
        ('[[traits]]\nscale = "1,1.5"\ndescriptors = {1.5 = "x"}', "quotes"),
    ],
)
def test_a_bad_rubric_file_names_the_cause(text, cause):
    with pytest.raises(AnnotateError, match=f"rubric.toml.*{cause}"):
        rubric(text)
