"""The signals of gp-reader, with a tiny encoder in the place of the usual ones."""

import numpy as np
import pytest

from annotate.engine.features.pool import Pool
from annotate.engine.features.texts import Texts
from annotate.engine.models.signals import pretrained
from annotate.engine.models.signals.pretrained import Concepts, Reading
from annotate.engine.neural import encoders
from tests.helpers import TEXTS

SHORT = [text[:200] for text in TEXTS]
LONG = [" ".join(TEXTS[at : at + 6]) for at in range(30)]
OTHER_LANGUAGES = [
    "Die Schule sollte später beginnen, weil Kinder am Morgen noch müde sind.",
    "Los estudiantes aprenden más cuando duermen bien y llegan a tiempo.",
    "De kinderen zijn moe, want het is nog vroeg en de school is ver weg.",
    "我认为学校应该晚一点上课。",
]


@pytest.mark.parametrize("text", OTHER_LANGUAGES)
def test_a_pool_that_is_not_english_gets_the_multilingual_encoders(text):
    assert pretrained.for_pool([text] * 20 + ["because it is"]) == pretrained.MULTILINGUAL
    assert pretrained.for_pool([text, *SHORT[:20], "", "42"]) == pretrained.ENGLISH


def test_only_short_answers_are_read_for_their_concepts(tiny_encoder):
    assert pretrained.for_pool(LONG) == (pretrained.ENGLISH.language, None)
    pool = Pool(LONG)
    assert Concepts(tiny_encoder).is_prepared(pool)
    assert not Concepts(tiny_encoder).fitted(pool).values(pool).any()


def test_a_long_essay_is_read_to_its_last_word(tiny_encoder):
    whole, other_end, other_start = Reading(tiny_encoder).read([f"{LONG[0]} the", f"{LONG[0]} a", f"a {LONG[0]} the"])
    assert len(LONG[0].split()) > 200
    assert not np.allclose(whole, other_end, atol=1e-5) and not np.allclose(whole, other_start, atol=1e-5)


def test_it_gives_the_mean_of_the_chosen_layer_and_runs_no_higher_one(tiny_encoder, monkeypatch):
    import torch
    import transformers

    monkeypatch.setattr(encoders, "has_bfloat16", lambda: False)
    own, text = encoders.Reader(tiny_encoder, 0.5), SHORT[0][:100]
    tokens = transformers.AutoTokenizer.from_pretrained(tiny_encoder)(text, return_tensors="pt")
    with torch.no_grad():
        layers = transformers.AutoModel.from_pretrained(tiny_encoder)(**tokens, output_hidden_states=True).hidden_states
    assert own.read([text], 1)[0] == pytest.approx(layers[1][0, 1:-1].mean(axis=0).numpy(), abs=1e-5)
    assert len(own.pretrained.model.encoder.layer) == 1


def test_reading_that_was_cut_short_goes_on_where_it_stopped(tiny_encoder, tmp_path, monkeypatch):
    def stop(_):
        raise KeyboardInterrupt

    signal, texts, counts = Reading(tiny_encoder), list(dict.fromkeys(SHORT))[:200], []
    with pytest.raises(KeyboardInterrupt):
        signal.prepare(Texts(texts, tmp_path), stop)
    monkeypatch.setattr(
        Reading, "read", lambda self, some, real=Reading.read: counts.append(len(some)) or real(self, some)
    )
    signal.prepare(Texts(texts, tmp_path))
    assert 0 < sum(counts) < 100 and signal.is_prepared(Texts(texts, tmp_path))
