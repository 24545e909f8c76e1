import numpy as np
import pytest

from annotate.domain import KeyPoint, Scale, Ticks, Trait
from annotate.engine.features import clauses
from annotate.engine.features.pool import Pool
from annotate.engine.features.texts import Texts
from annotate.engine.models import storage
from annotate.engine.models.base import Training
from annotate.engine.models.gp import SignalProcess
from annotate.engine.models.signals.key_points import Ticked
from tests.services.scoring.ramp import TEXTS, has

NAMES = list(TEXTS.drop_duplicates().index)
POOL, NEW, ROWS = Pool(list(TEXTS[NAMES[:150]])), Texts(list(TEXTS[NAMES[150:]])), np.arange(60)
WORDING = ["Use the same car.", "Let go in one way.", "Repeat each run."]
TRAIT = Trait(Scale.parse("0-3"), key_points=tuple(KeyPoint(text, ids=(n,)) for n, text in enumerate(WORDING, 1)))


def fit(ticks, judged=frozenset({1, 2, 3})):
    by_text = {int(POOL.digests[row]): Ticks(frozenset(own), judged) for row, own in enumerate(ticks)}
    points = np.array([len(has(name)) for name in NAMES[:60]])
    return SignalProcess.fit(Training(POOL, ROWS, points, 4, signals=[Ticked(0, TRAIT, by_text)]))


def test_it_finds_each_point_in_its_own_words_and_they_add_up_to_the_score():
    model = storage.load(storage.dump(fit(map(has, NAMES[:60]))))
    points = model.predict(NEW).points
    found = model.finder.found(NEW, points)
    assert list(map(len, found)) == points.tolist()
    assert np.mean([{each.id for each in own} == has(name) for own, name in zip(found, NAMES[150:], strict=True)]) > 0.9
    words = [text[p.start : p.end] for text, own in zip(NEW.as_written, found, strict=True) for p in own if p.id == 1]
    assert np.mean(["car" in each or "surface" in each for each in words]) > 0.9


def test_an_answers_own_ticks_have_no_say_in_its_chances():
    rng = np.random.default_rng(0)
    noise = [set(np.flatnonzero(rng.random(3) < 0.5) + 1) for _ in ROWS]
    ticked, finder = np.array([[n in own for n in (1, 2, 3)] for own in noise]).ravel(), fit(noise).finder
    assert abs(np.corrcoef(finder.chances(POOL)[ROWS].ravel(), ticked)[0, 1]) < 0.25
    assert np.corrcoef(finder.chances(Texts(POOL.as_written))[ROWS].ravel(), ticked)[0, 1] > 0.6


def test_a_point_that_a_reader_did_not_judge_is_not_learned_as_missing():
    ticks = [has(name) - {3} for name in NAMES[:60]]
    probe = Texts(["Repeat it a few times on each floor, and run it again."])
    assert fit(ticks, frozenset({1, 2})).finder.chances(probe)[0, 2] > 2 * fit(ticks).finder.chances(probe)[0, 2]


def test_with_the_wording_alone_it_shows_no_points():
    assert fit([]).finder is None


@pytest.mark.parametrize(
    "text", ["", " ", "a", "水变成了气体，因为太阳把它晒热了。它现在在空气里。", "word " * 100, "x" * 5000]
)
def test_the_clauses_cover_all_of_a_text(text):
    covered = {at for start, end in clauses.spans(text) for at in range(start, end)}
    assert clauses.spans(text) and all(at in covered for at, letter in enumerate(text) if letter != " ")
