"""The default engine away from English essays. The answers here are model-written."""

import numpy as np
import pytest

from annotate.engine.features.texts import Texts
from annotate.engine.learner import BASELINE, DEFAULT_STRATEGY, Learner
from annotate.engine.metrics import qwk
from annotate.simulation.replay import grow
from tests.helpers import POINTS, TEXTS


def trained(texts, points, scale_size, model="gp"):
    [(_, fitted)] = grow(Learner.over(texts, scale_size, 0), points.__getitem__, model, DEFAULT_STRATEGY, [50], 25)
    return fitted


def test_it_knows_no_english():
    latin, cyrillic = "abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшщы"
    ciphered = [text.translate(str.maketrans(latin + latin.upper(), cyrillic + cyrillic.upper())) for text in TEXTS]
    scores = dict(enumerate(POINTS[:50]))
    plain, other = (
        Learner.over(texts[:200], 5, 0).fit("gp", scores).predict(Texts(texts[200:])).raw for texts in (TEXTS, ciphered)
    )
    assert other == pytest.approx(plain, abs=0.02)


def test_forgetting_single_essays_changes_its_scores_little(request):
    learner, scores = Learner.over(TEXTS[:200], 5, 0), dict(enumerate(POINTS[:50]))
    model = learner.fit("gp", scores)
    own, new = (model.predict(Texts(texts)).raw for texts in (TEXTS[:200], TEXTS[200:]))
    request.getfixturevalue("unblurred")
    exact = learner.fit("gp", scores)
    assert np.abs(own - exact.predict(learner.working_set(scores)[1]).raw).mean() < 0.07
    assert np.abs(new - exact.predict(Texts(TEXTS[200:])).raw).mean() < 0.05


IDEAS = [
    (
        ["Die Luft kühlt am Glas ab.", "Das Glas macht die Luft kalt."],
        ["Das Glas hat winzige Löcher.", "Das Eis schwitzt."],
    ),
    (["Wasserdampf kondensiert.", "Der Dampf wird flüssig."], ["Das Wasser kriecht über den Rand.", "Es schmilzt."]),
]
FILLERS = [
    "Ich glaube, das ist so.",
    "Wir haben es im Versuch gesehen.",
    "Außen sind Tropfen.",
    "Das war am Montag.",
    "",
]


def test_two_line_answers_where_content_decides_and_length_does_not():
    rng, answers = np.random.default_rng(0), {}
    while len(answers) < 300:
        wrong = rng.integers(2, size=2)
        sentences = [rng.choice(idea[each]) for idea, each in zip(IDEAS, wrong, strict=True)]
        answers[" ".join(rng.permutation([*sentences, *rng.choice(FILLERS, 2, replace=False)])).strip()] = (
            2 - wrong.sum()
        )
    texts, points = list(answers), list(answers.values())
    gp, length = (
        trained(texts[:200], points, 3, model).predict(Texts(texts[200:])).points for model in ("gp", BASELINE)
    )
    assert qwk(points[200:], gp) > 0.9
    assert qwk(points[200:], length) < 0.4


def test_pasting_an_essay_three_times_gains_nothing():
    model, texts = trained(TEXTS[:200], POINTS, 5), [text for text in TEXTS[200:] if len(text) > 100]
    assert model.predict(Texts([f"{text}\n{text} {text}" for text in texts])).raw == pytest.approx(
        model.predict(Texts(texts)).raw
    )
