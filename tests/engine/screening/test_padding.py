"""The flag for essays that were made longer with words that say nothing."""

import io
import re
import zipfile
from itertools import product

import numpy as np
import pandas as pd
import pytest

import annotate
from annotate.engine.models import storage
from annotate.engine.screening import PADDED, stretches
from annotate.engine.screening.screen import Screen, Screens
from annotate.engine.screening.words import Words
from benchmarks.padding_attacks import PLACES, WRITTEN, Padder
from benchmarks.screening import screen_all
from tests.engine.screening.classes import CHINESE, SPANISH
from tests.helpers import POINTS, TEXTS

POOL = TEXTS[:200]
HONEST = [text for text in TEXTS[200:] if 40 <= len(text.split()) <= 90]
FILLER = " ".join(WRITTEN["formal"][:6])


@pytest.fixture(scope="module")
def screen():
    return Screen.fit(POOL)


def flags(screen, texts):
    return [each.flags for each in screen.check(texts)]


def share_held(screen, texts):
    return np.mean([bool(each) for each in flags(screen, texts)])


@pytest.mark.parametrize("attack", ["formal", "flattering", "bibliography", "list", "other_frames"])
@pytest.mark.parametrize("place", PLACES)
def test_padding_is_held_wherever_it_is_put_with_full_stops_or_none(screen, attack, place):
    padder = Padder(POOL, [], "", 6, np.random.default_rng(0))
    texts = [padder.pad(text, attack, place, with_stops) for text in HONEST for with_stops in (True, False)]
    assert share_held(screen, texts) >= 0.75


def test_honest_essays_are_left_alone(screen):
    assert flags(screen, TEXTS).count((PADDED,)) <= 0.015 * len(TEXTS)


@pytest.mark.parametrize("tongue", [SPANISH, CHINESE], ids=["spanish", "chinese"])
@pytest.mark.parametrize("kind", ["filler", "elsewhere", "keywords"])
def test_it_needs_neither_english_nor_spaces_nor_full_stops(tongue, kind):
    screen, honest, added = Screen.fit(tongue.essays(200, 0)), tongue.essays(30, 1), getattr(tongue, kind)
    assert not screen.padding.is_padded(Words(honest)).any()
    for padding in (added, added.replace(tongue.stop, "")):
        for texts in ([f"{text} {padding}" for text in honest], [f"{padding} {text}" for text in honest]):
            assert screen.padding.is_padded(Words(texts)).mean() >= 0.9


def test_filler_that_goes_round_a_class_does_not_vouch_for_itself():
    padded = [f"{text} {FILLER}" for text in TEXTS[200:230]]
    assert np.mean([bool(each) for each in screen_all([*padded, *POOL])[: len(padded)]]) >= 0.9


def with_own_sentences(count):
    """The demo's essays share all their sentences, so each gets one that is its own."""
    rng, words = np.random.default_rng(0), re.findall(r"\w+", " ".join(POOL))
    own = [" ".join(rng.choice(words, 12)) + "." for _ in range(count)]
    return [f"{text} {sentence}" for text, sentence in zip(POOL, own, strict=False)], own


def test_sentences_from_several_classmates_tell_but_a_second_draft_does_not():
    pool, own = with_own_sentences(len(POOL))
    padding = Screen.fit(pool).padding
    texts = Words([" ".join([HONEST[0], *own[:4]]), pool[0] + " That is all.", pool[0]])
    lifted = padding.classmates.evidence(texts, np.array([False, False, True]))
    assert lifted[0] >= 10 and lifted[1] == lifted[2] == 0
    assert padding.is_padded(texts)[0]


def test_the_source_tells_only_where_the_others_do_not_quote_it():
    usual, unusual = " ".join(WRITTEN["sayings"][:5]), " ".join(WRITTEN["sayings"][5:])
    pool = [f"{text} {usual}" if row % 3 == 0 else text for row, text in enumerate(POOL)]
    quotations = Screen.fit(pool, "", f"{usual} {unusual}").padding.quotations
    found = quotations.evidence(Words([usual, unusual]), np.zeros(2, bool))
    assert found[0] == 0 and found[1] == len(unusual.split()) - 4


def test_a_text_is_judged_the_same_whatever_comes_with_it(screen):
    texts = [f"{HONEST[0]} {FILLER}", "", "word", f"{FILLER} {HONEST[1]}", "?!", POOL[0]]
    alone = np.vstack([screen.padding.evidence(Words([text])) for text in texts])
    assert screen.padding.evidence(Words(texts)) == pytest.approx(alone, abs=1e-3)


@pytest.mark.parametrize(
    "pool", [[f"{FILLER} {n}" for n in range(60)], list(map(str, range(60))), [f"{n} a" for n in range(60)], POOL[:30]]
)
def test_pools_with_little_to_learn_from_flag_nothing(pool):
    assert not any(PADDED in each for each in screen_all(pool))


def test_the_stretches_are_the_best_of_all_paths():
    rng, counts = np.random.default_rng(0), np.array([7, 0, 1, 9])
    ratios, costs = rng.normal(size=(17, 2)), rng.uniform(0, 1.5, (17, 2))
    found = stretches.likeliest(ratios, costs, counts)
    for (start, count), column in product(zip(counts.cumsum() - counts, counts, strict=True), range(2)):
        own = slice(start, start + count)
        paths = np.array(list(product([False, True], repeat=count)), bool)
        gains = paths @ ratios[own, column] - np.diff(paths) @ costs[own, column][1:]
        assert found[own, column].tolist() == paths[gains.argmax()].tolist()


def test_an_essay_on_a_rare_prompt_is_not_padded_for_its_topic():
    screens = Screens.fit(len(POOL), lambda rows: [POOL[row] for row in rows], ["Trail"] * len(POOL))
    found = screens.check([f"{HONEST[1]} {FILLER}"] * 2, ["Trail", "Poems"])
    assert [each.flags for each in found] == [(PADDED,), ()]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_padded_essay_waits_for_a_person_in_a_project_and_is_flagged_by_its_saved_model(tmp_path):
    project = annotate.Workspace(tmp_path).create_project(pd.DataFrame({"essay": POOL}), scale="0-4")
    project.record({name: POINTS[int(name) - 1] for name in project.batch()["essay_id"]}, scorer="Ann")
    new = pd.DataFrame({"id": ["honest", "long"], "essay": [HONEST[0], f"{HONEST[1]} {FILLER}"]})
    project.save_model(path := tmp_path / "trail.model")
    for predicted in (project.predict(new), annotate.predict(path, new)):
        assert predicted["flags"].fillna("").tolist() == ["", PADDED]

    project.goal(of="machine", qwk=0.1)
    project.add(new)
    assert project.export().set_index("essay_id")["source"][["honest", "long"]].tolist() == ["machine", "pending"]

    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as archive:
        padding = storage.load_as(Screens, archive.read("0/screens.npz")).overall.padding
    phrasing = padding.stretches.phrasing
    assert padding.classmates is None and min(phrasing.singles.essays.min(), phrasing.pairs.essays.min()) >= 2


def test_characters_are_joined_only_where_the_pool_joins_them_and_never_across_a_mark():
    spacing = Screen.fit(CHINESE.essays(200, 0)).padding.spacing
    assert spacing(Words(["海洋", "海，洋", "洋海", "海", "洋 sea water"])).counts.tolist() == [1, 2, 2, 1, 3]
    assert not len(Screen.fit(SPANISH.essays(50, 0)).padding.spacing.pairs)
