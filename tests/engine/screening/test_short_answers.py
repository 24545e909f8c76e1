"""Flags in a pool of short answers: the demo's essays, cut short."""

import pytest

from benchmarks.screening import ITEMS, real_answers_held, screen_all
from tests.engine.screening.test_screening import SOURCE, in_greek_letters
from tests.helpers import TEXTS

ANSWERS = list(dict.fromkeys(" ".join(text.split()[:35]) for text in TEXTS))
BRIEF = ["No", "idk", "Nothing", "I do not know", "She is sad", "It was the light", "Not sure at all"]
TAMPERED = {
    "repeated": "she was very brave " * 3,
    "shuffled": "sdfkj ghjkd fjdks lkjhg dfgsd kjhfd gfdsj",
    "language": "Creo que el autor quiere mostrar que la familia es importante",
    "copied-source": " ".join(SOURCE.split()[:12]),
}


@pytest.mark.parametrize("script", [str, in_greek_letters])
def test_brief_answers_are_normal_and_brief_tampering_is_named(script):
    found = screen_all(list(map(script, [*TAMPERED.values(), *BRIEF, *ANSWERS])), "", script(SOURCE))
    assert found[: len(TAMPERED)] == [(flag,) for flag in TAMPERED]
    assert found[len(TAMPERED) :][: len(BRIEF)] == [()] * len(BRIEF)


def test_the_one_brief_answer_of_a_pool_is_still_short():
    assert screen_all(["No", *ANSWERS])[0] == ("short",)


def test_brief_texts_among_essays_are_short_however_many():
    essays = [text for text in TEXTS if len(text.split()) >= 50]
    assert screen_all([*BRIEF, *essays])[: len(BRIEF)] == [("short",)] * len(BRIEF)


@pytest.mark.usefixtures("corpora")
@pytest.mark.parametrize("item", ITEMS)
def test_few_real_short_answers_are_held(item):
    assert real_answers_held(item)["real, any"] <= 3
