"""What goes by the likeness of essays sees the signals of the project's model."""

import shutil

import pytest

from annotate.engine import learner
from annotate.engine.models import gp
from annotate.engine.models.signals.pretrained import Encoding
from tests.formats.make_models import unpack_sources


@pytest.fixture
def combined(cli, tiny_encoder, tmp_path):
    unpack_sources(tmp_path)
    cli.init("--model", f"gp-encoder:{tiny_encoder}", "--batch-size", 10)
    cli("goal", "ws", "--of", "delivered", "--qwk", 0.99)
    cli("detector", "ws", "--attach", "tiny.detector")
    return cli


@pytest.fixture
def kernels(monkeypatch):
    """How many signals each kernel had, of those that were made."""
    counts, real = [], gp._inputs
    monkeypatch.setattr(gp, "_inputs", lambda pool, signals: counts.append(len(signals)) or real(pool, signals))
    return counts


def test_a_round_reads_nothing_when_its_picks_look_further_into_the_pool(combined, monkeypatch):
    monkeypatch.setattr(learner, "SAMPLE", 60)
    monkeypatch.setattr(learner, "SAMPLE_STEP", 10)
    prepared, real = [], Encoding.values

    def values(signal, texts):
        prepared.append(signal.is_prepared(texts))
        return real(signal, texts)

    monkeypatch.setattr(Encoding, "values", values)
    for _ in range(2):
        assert combined.score_round()
    assert set(prepared) == {True}


def test_the_search_for_slips(combined, kernels):
    combined.score_round()
    kernels.clear()
    combined("slips", "ws")
    combined("slips", "ws")
    assert kernels == [2]
    combined("detector", "ws", "--detach")
    kernels.clear()
    combined("slips", "ws")
    assert kernels == [1]


def test_the_nearest_essays_of_an_explanation(combined, kernels):
    combined.score_round()
    awaited = {row["essay_id"] for row in combined("batch", "ws").rows}
    essay = next(row["essay_id"] for row in combined("export", "ws").rows if row["essay_id"] not in awaited)
    kernels.clear()
    combined("explain", "ws", essay)
    shutil.rmtree("ws/cache")
    combined("explain", "ws", essay)
    assert kernels == [2, 0]
