import shutil

import numpy as np
import pytest
import transformers

from annotate.engine.features.texts import Texts
from annotate.engine.models import embeddings
from annotate.engine.models.signals.pretrained import Encoding
from annotate.engine.neural import encoders
from annotate.engine.neural.packed import DEFAULT_ENCODER
from annotate.errors import AnnotateError
from annotate.services import lanes, worker
from annotate.services.progress import status_text
from tests.helpers import DEMO, ROOT, TEXTS, advance, handle_of, progress, score_round, start_project

LANE = lanes.LANES[lanes.EMBED]


def models(store, project):
    return [point.model.partition(":")[0] for point in progress(store, project.id).main.curve]


def test_a_long_essay_is_read_to_its_end_and_padding_changes_nothing(tiny_encoder):
    long = " ".join(TEXTS[:20])
    tiny = encoders.load_encoder(tiny_encoder)
    whole, other_ending, short = tiny.embed([long + " the train", long + " the trail", "the train"])
    assert np.abs(whole - other_ending).max() > 1e-5
    assert short == pytest.approx(tiny.embed(["the train"])[0], abs=1e-5)


def test_the_default_encoder_tells_topics_apart():
    try:
        minilm = encoders.load_encoder(DEFAULT_ENCODER)
    except AnnotateError as error:
        pytest.skip(str(error))
    train, railway, soup = minilm.embed(["The town needs a train.", "Reopen the railway!", "The town needs a soup."])[
        :, -384:
    ]
    assert railway @ train > railway @ soup


def test_the_cache_changes_no_vector_and_survives_damage(tiny_encoder, tmp_path, monkeypatch):
    signal = Encoding(tiny_encoder)
    plain = embeddings.embed(Texts(TEXTS[:150]), signal)
    embeddings.embed(Texts(TEXTS[:150], tmp_path), signal)
    with monkeypatch.context() as without_torch:
        without_torch.setattr(Encoding, "read", None)
        assert np.array_equal(embeddings.embed(Texts(TEXTS[:150], tmp_path), signal), plain)
    next(tmp_path.rglob("*.npz")).write_bytes(b"damaged")
    assert embeddings.embed(Texts(TEXTS[:150], tmp_path), signal) == pytest.approx(plain, abs=2e-3)
    assert embeddings.is_cached(Texts(TEXTS[:150], tmp_path), signal)


def test_rounds_use_gp_until_the_essays_are_embedded(store, tiny_encoder):
    project = start_project(store, model=f"gp-encoder:{tiny_encoder}", batch_size=5)
    handle_of(store, project).set_goal(all_by_hand=True)
    score_round(store, project)
    score_round(store, project)
    assert (models(store, project), progress(store, project.id).embedding) == (["gp", "gp"], 0)
    assert worker.run_next(store, LANE) and worker.run_next(store, lanes.ROUNDS)
    assert (models(store, project), progress(store, project.id).embedding) == (["gp", "gp-encoder"], None)
    before = list(handle_of(store, project).predict(DEMO[200:]).rows)
    shutil.rmtree(store.cache)
    assert list(handle_of(store, project).predict(DEMO[200:]).rows) == before
    score_round(store, project)
    assert models(store, project)[-1] == "gp"


def test_an_encoder_that_cannot_be_had_is_reported_and_nothing_stops(store, tmp_path):
    project = start_project(store, model=f"gp-encoder:{tmp_path}")
    assert worker.run_next(store, LANE)
    assert "could not be loaded" in status_text.warnings(progress(store, project.id))[0]
    score_round(store, project)
    assert models(store, project) == ["gp"]
    assert "could not be loaded" in status_text.warnings(progress(store, project.id))[0]
    handle_of(store, project).configure(model="gp")
    advance(store, project)
    assert not status_text.warnings(progress(store, project.id))


def test_the_command_line_needs_no_worker_and_other_weights_are_noticed(cli, tiny_encoder):
    shutil.copytree(tiny_encoder, "mine")
    cli.init("--model", "gp-encoder:mine")
    cli.score_round()
    assert cli.status()["curve"][0]["model"].startswith("gp-encoder:")
    transformers.BertModel(transformers.BertConfig.from_pretrained("mine")).save_pretrained("mine")
    assert "not the one that this model was trained with" in cli("predict", "ws", "essays.csv", fails=True).err
    cli("close-round", "ws")
    cli.score_round()
    assert len(cli("predict", "ws", "essays.csv").rows) == 100


def test_the_simulator_embeds_each_essay_once(cli, tiny_encoder, monkeypatch):
    counts, read = [], Encoding.read
    monkeypatch.setattr(Encoding, "read", lambda self, texts: counts.append(len(texts)) or read(self, texts))
    options = ["--score-column", "model_label", "--sizes", 20, "--runs", 2, "--jobs", 1, "--out", "out"]
    cli("simulate", ROOT / "data" / "essays.csv", "--model", f"gp-encoder:{tiny_encoder}", *options)
    assert sum(counts) == len(DEMO) + 1
