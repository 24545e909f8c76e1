"""Tiny networks on a made-up language: the word `teh` is an error, and each one costs a point."""

import gzip
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import fbeta_score

from annotate.domain import Marked
from annotate.engine.metrics import best_threshold, detection
from annotate.engine.neural import bilstm, training
from annotate.engine.neural.network import Example, equation_1
from annotate.engine.neural.packed import SMALL, TRANSFORMER
from annotate.engine.neural.tasks import new_network
from annotate.engine.neural.training import infer
from annotate.errors import AnnotateError
from annotate.simulation.multitask.reproduce import paired_bootstrap


def essay(rng):
    slips = rng.random(4) < rng.random()
    text = "".join(f"{'teh' if slip else 'the'} train stops . " for slip in slips)
    return Marked(text, [(18 * n, 18 * n + 3) for n in np.flatnonzero(slips).tolist()], 4 - int(slips.sum()))


RNG = np.random.default_rng(0)
ESSAYS = [essay(RNG) for _ in range(100)]


@pytest.fixture(params=["bilstm", "transformer"])
def settings(request, tiny_encoder):
    tiny = replace(SMALL, embedding=12, hidden=12, characters=4, dropout=0.1, batch=8, epochs=30)
    return replace(
        tiny if request.param == "bilstm" else replace(TRANSFORMER, rate=3e-3, gamma=0.5, epochs=25),
        encoder=tiny_encoder,
    )


def start(settings, essays=ESSAYS[:80]):
    examples = [Example(each) for each in essays]
    return new_network(settings, 5, examples), examples, [Example(each) for each in ESSAYS[80:]]


def test_each_head_learns(settings):
    network, examples, dev = start(settings)
    before = network.eval().losses(dev)
    run = training.train(network, examples, dev)
    assert min(max(figures[task] for figures in run.history) for task in ("aes", "ged")) > 0.8
    after = network.eval().losses(dev)
    assert set(after) == set(settings.objective.split("+"))
    assert all(after[task] < 0.5 * before[task] for task in after)


@pytest.mark.parametrize("gamma", [0, 0.3, 1])
def test_equation_1(settings, gamma):
    network, examples, _ = start(settings := replace(settings, gamma=gamma))
    losses = network.losses(examples[:8])
    total = equation_1(losses, settings)
    expected = (1 - gamma) * (losses["ged"] + 0.1 * losses.get("lm", 0)) + gamma * losses["aes"]
    assert total.item() == pytest.approx(expected.item())
    total.backward()
    assert network.score_head.weight.grad.any() == (gamma > 0)
    assert network.error_head[0].weight.grad.any() == (gamma < 1)


def test_padding_changes_no_output_and_a_long_essay_is_read_whole(settings):
    network, examples, _ = start(settings)
    torch.nn.init.normal_(network.score_head.weight)
    long, changed = (Example(Marked("the extraordinarily long train stops . " * 60 + end)) for end in ("town", "trail"))
    alone, together = infer(network, examples[:1]), infer(network, [examples[0], long, changed, Example(Marked(""))])
    assert together.scores[0] == pytest.approx(alone.scores[0], abs=1e-5)
    assert together.chances[0] == pytest.approx(alone.chances[0], abs=1e-5)
    assert len(together.chances[1]) == 361
    padded, bare = (network.losses([examples[0], *others]) for others in ([long], []))
    if settings.weighting == "summed":
        assert padded["ged"].item() == pytest.approx(bare["ged"].item(), rel=1e-5)
        assert padded["lm"].item() == pytest.approx((bare["lm"] + network.losses([long])["lm"]).item(), rel=1e-5)


def test_an_essay_that_nobody_marked_is_unlabelled_not_free_of_errors(settings):
    network, *_ = start(settings)
    unmarked, clean = (network.losses([Example(Marked("the train", errors, 3))])["ged"] for errors in (None, []))
    assert unmarked == 0 < clean


def test_the_language_model_cannot_see_the_word_that_it_predicts(tiny_encoder):
    network, *_ = start(replace(SMALL, hidden=8, encoder=tiny_encoder))
    first, second = (
        network.eval().read([Example(Marked(f"the {word} stops"))], False).vectors[0] for word in ("train", "teh")
    )
    assert torch.equal(first[0, :8], second[0, :8]) and torch.equal(first[2, 8:], second[2, 8:])
    assert not torch.equal(first[0, 8:], second[0, 8:])


def test_training_stops_after_seven_epochs_with_no_gain(tiny_encoder, monkeypatch):
    figures = iter([0.1, 0.3, *[0.2] * 20])
    monkeypatch.setattr(training, "dev_figures", lambda *_: {"aes": next(figures)})
    run = training.train(*start(replace(SMALL, hidden=4, encoder=tiny_encoder), ESSAYS[:4]))
    assert (run.best_epoch("aes"), len(run.history)) == (2, 9)


def test_a_resumed_run_ends_as_an_unbroken_one(settings, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    settings, checkpoint, shares = replace(settings, epochs=4), tmp_path / "run.safetensors", []

    def interrupt(share):
        if share > 0.6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        training.train(*start(settings), checkpoint, interrupt)
    assert (
        training.train(*start(settings), checkpoint, shares.append).history == training.train(*start(settings)).history
    )
    assert 0.5 < shares[0] < 0.6


VECTOR_FILES = {
    "glove.txt": b"train 1 2\r\n. . . 9 9\nThe 3 4\nthe 5 6\n",
    "word2vec.txt": b"2 2\ntrain 1 2 \nthe 3 4 \n",
    "word2vec.bin.gz": gzip.compress(
        b"2 2\ntrain " + np.float32([1, 2]).tobytes() + b"\nthe " + np.float32([3, 4]).tobytes()
    ),
}


@pytest.mark.parametrize("name", VECTOR_FILES)
def test_word_vector_files(tmp_path, name):
    (tmp_path / name).write_bytes(VECTOR_FILES[name])
    found = bilstm.from_file(tmp_path / name, {"the", "train", "."})
    assert {word: vector.tolist() for word, vector in found.items()} == {"train": [1, 2], "the": [3, 4]}
    (tmp_path / name).write_bytes(b"the, end\n")
    with pytest.raises(AnnotateError, match=name):
        bilstm.from_file(tmp_path / name, {"the"})


def test_f05_matches_scikit_learn_and_the_threshold_is_the_best():
    rng = np.random.default_rng(0)
    wrong = rng.random(300) < (chances := rng.random(300)) ** 3
    by_threshold = [fbeta_score(wrong, chances >= threshold, beta=0.5) for threshold in chances]
    assert detection(wrong, chances >= best_threshold(wrong, chances)).f05 == pytest.approx(max(by_threshold))


def test_the_bootstrap_finds_a_real_gain_and_no_other():
    rng = np.random.default_rng(0)
    human, scripts = rng.integers(20, size=100), [str(n // 2) for n in range(100)]
    good, poor = ([human + rng.normal(0, noise, 100)] for noise in (2, 8))
    assert all(
        0 < low < gain < high and p < 0.01 for _, gain, low, high, p in paired_bootstrap(human, good, poor, scripts)
    )
    assert all(p == 1 for *_, p in paired_bootstrap(human, good, good, scripts))


def test_the_command_writes_the_papers_tables_and_resumes(cli, tiny_encoder, monkeypatch):
    monkeypatch.setattr("annotate.simulation.multitask.reproduce.RESAMPLES", 20)
    for split, essays in (("train", ESSAYS[:16]), ("dev", ESSAYS[80:90]), ("test", ESSAYS[90:])):
        records = [
            {"id": n, "text": each.text, "edits": [[0, each.errors]], "answer-s": f"{each.point + 1}.1"}
            for n, each in enumerate(essays)
        ]
        Path(f"fce.{split}.json").write_text("\n".join(map(json.dumps, records)))
    command = ["reproduce", "multitask", "--data", ".", "--out", "out", "--encoder", tiny_encoder, "--epochs", 1]
    cli(*command, "--seeds", 2, "--gammas", "0,0.4")
    results = pd.read_csv("out/results.csv")
    assert list(results.columns) == ["model", "objective", "seed", "qwk", "spearman", "f05"] and len(results) == 9 * 2
    assert (results["f05"].notna() == results["objective"].str.contains("ged")).all()
    assert (results["qwk"].notna() == results["objective"].str.contains("aes")).all()
    page = Path("out/report.html").read_text()
    assert all(
        text in page for text in ("Table 2", "Table 4", "Figure 2", "<small>0.459</small>", "BiLSTM: 0.4", "bootstrap")
    )
    monkeypatch.setattr("annotate.engine.neural.tasks.run_trial", None)
    cli(*command, "--seeds", 1, "--model", "transformer", "--objectives", "aes+ged")
    assert len(pd.read_csv("out/results.csv")) == 1
    cli(*command, "--model", "gp-reader")
    (reader,) = pd.read_csv("out/results.csv").itertuples()
    assert (reader.model, reader.objective) == ("gp-reader", "aes") and -1 <= reader.qwk <= 1
    assert "only bilstm has lm" in cli(*command, "--model", "transformer", "--objectives", "ged+lm", fails=True).err
