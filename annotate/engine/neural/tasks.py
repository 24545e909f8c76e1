"""What networks are trained for: a project's scorer, an error detector, and a trial on a corpus."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from annotate.arrays import Floats
from annotate.domain import Marked, Span
from annotate.domain.marks import check_enough_marked, joined_spans
from annotate.engine.features.tokens import straightened
from annotate.engine.metrics import best_threshold, detection
from annotate.engine.neural.bilstm import BiLstm, Lexicon, starting_vectors
from annotate.engine.neural.encoders import Pretrained, device
from annotate.engine.neural.network import Example, Network, Transformer
from annotate.engine.neural.packed import Detector, Packed, Settings, is_narrowed, narrowed
from annotate.engine.neural.training import checkpoint_in, infer, labelled_tokens, train
from annotate.errors import AnnotateError
from annotate.files.corpora import SCALE_SIZE, Corpus
from annotate.parallel import Progress

MAX_DEV = 200
DEV_SHARE = 0.2


def fit_scorer(
    settings: Settings,
    scale_size: int,
    essays: Sequence[Marked],
    offsets: Floats,
    kept_out: int,
    cache: Path | None,
    progress: Progress,
) -> Packed:
    """The first `kept_out` essays only choose the epoch. With none, the training essays do."""
    examples = list(map(Example, essays, offsets.tolist()))
    dev, examples = examples[:kept_out], examples[kept_out:]
    network = new_network(settings.for_essays(len(examples)), scale_size, examples)
    with checkpoint_in(cache, "scorer", network.settings, scale_size, essays, offsets.tolist()) as checkpoint:
        network.load_state_dict(train(network, examples, dev or examples, checkpoint, progress).best["aes"])
    return narrowed(pack(network), [essay.text for essay in essays])


def scores(network: Packed, texts: Sequence[str], offsets: Floats) -> Floats:
    return infer(unpack(network), list(map(Example, map(Marked, texts), offsets.tolist()))).scores


def train_detector(essays: Sequence[Marked], settings: Settings, cache: Path | None, progress: Progress) -> Detector:
    check_enough_marked(essays)
    order = np.random.default_rng(settings.seed).permutation(len(essays))
    examples = [Example(replace(essays[index], text=straightened(essays[index].text))) for index in order]
    kept_out = min(round(DEV_SHARE * len(examples)), MAX_DEV)
    dev, examples = examples[:kept_out], examples[kept_out:]
    if not any(example.essay.errors for example in dev):
        raise AnnotateError("Too few of these essays have an error marked to train a detector on.")
    network = new_network(settings.for_essays(len(examples)), 2, examples)
    with checkpoint_in(cache, "detector", network.settings, essays) as checkpoint:
        network.load_state_dict(train(network, examples, dev, checkpoint, progress).best["ged"])
    return as_detector(network, examples, dev)


def as_detector(network: Network, examples: Sequence[Example], dev: Sequence[Example]) -> Detector:
    """It is tuned and measured as it is kept, without the words that only one student used."""
    packed = narrowed(pack(network), [example.text for example in (*examples, *dev)])
    if is_narrowed(packed):
        network, dev = unpack(packed), [Example(example.essay) for example in dev]
    wrong, chances = labelled_tokens(dev, infer(network, dev))
    figures = detection(wrong, chances >= (threshold := best_threshold(wrong, chances)))
    return Detector(packed, threshold, len(examples), figures.precision, figures.recall)


def error_rates(detector: Detector, texts: Sequence[str]) -> Floats:
    """The share of each text's tokens that is expected to be wrong."""
    result = infer(unpack(detector.network), [Example(Marked(text)) for text in texts])
    return np.array([chances.mean() for chances in result.chances])


def likely_errors(detector: Detector, texts: Sequence[str]) -> list[list[Span]]:
    examples = [Example(Marked(straightened(text))) for text in texts]
    result = infer(unpack(detector.network), examples)
    return [
        joined_spans(example.spans, chances >= detector.threshold) if text.strip() else []
        for text, example, chances in zip(texts, examples, result.chances, strict=True)
    ]


def run_trial(
    corpus: Corpus, settings: Settings, checkpoint: Path, progress: Progress
) -> tuple[dict[str, Any], Detector | None]:
    """Each task is measured with the weights of its own best epoch on dev. The error threshold comes from dev too."""
    examples, dev, test = ([Example(essay) for essay in split] for split in (corpus.train, corpus.dev, corpus.test))
    network = new_network(settings, SCALE_SIZE, examples)
    run = train(network, examples, dev, checkpoint, progress)
    outcome: dict[str, Any] = {"settings": asdict(settings), "device": network.device.type, "history": run.history}
    detector = None
    for task, weights in run.best.items():
        network.load_state_dict(weights)
        on_test = infer(network, test)
        if task == "aes":
            outcome |= {"dev_scores": infer(network, dev).scores.tolist(), "test_scores": on_test.scores.tolist()}
        else:
            detector = as_detector(network, examples, dev)
            threshold = best_threshold(*labelled_tokens(dev, infer(network, dev)))
            wrong, chances = labelled_tokens(test, on_test)
            outcome["detection"] = asdict(detection(wrong, chances >= threshold))
            outcome["detection_at_half"] = asdict(detection(wrong, chances >= 0.5))
    return outcome, detector


def pack(network: Network) -> Packed:
    """An encoder's frozen embedding table, half of its size, is left out. Only a checksum of it is kept."""
    trained = {name: value for name, value in network.named_parameters() if value.requires_grad}
    about = {
        "settings": asdict(network.settings),
        "scale_size": network.top + 1,
        "lexicon": asdict(network.lexicon) if isinstance(network, BiLstm) else None,
        "frozen": _frozen_checksum(network),
        "shapes": {name: list(value.shape) for name, value in trained.items()},
    }
    weights = torch.nn.utils.parameters_to_vector(trained.values()).detach().cpu().half().numpy()
    return Packed(json.dumps(about), weights)


@lru_cache(maxsize=2)
def unpack(packed: Packed) -> Network:
    about = json.loads(packed.about)
    settings, scale_size = Settings(**about["settings"]), about["scale_size"]
    network: Network
    if settings.architecture == "transformer":
        network = Transformer(settings, scale_size, Pretrained.load(settings.encoder))
    else:
        lexicon = Lexicon(**about["lexicon"])
        with torch.device("meta"):  # It takes no memory there, whatever size a damaged file claims.
            size = sum(value.numel() for value in BiLstm(settings, scale_size, lexicon).parameters())
        if size != packed.weights.size:
            raise AnnotateError("This network is damaged. Copy its file again, or train another.")
        network = BiLstm(settings, scale_size, lexicon)
    trained = {name: value for name, value in network.named_parameters() if value.requires_grad}
    same_shapes = about["shapes"] == {name: list(value.shape) for name, value in trained.items()}
    if not same_shapes or not math.isclose(about["frozen"], _frozen_checksum(network), rel_tol=1e-6):
        raise AnnotateError(f"The encoder {settings.encoder!r} is not the one that this network was trained with.")
    weights = torch.from_numpy(packed.weights.astype(np.float32))
    torch.nn.utils.vector_to_parameters(weights, [trained[name] for name in about["shapes"]])
    return network.to(device())


def _frozen_checksum(network: Network) -> float:
    return sum(value.cpu().double().abs().sum().item() for value in network.parameters() if not value.requires_grad)


def new_network(settings: Settings, scale_size: int, examples: Sequence[Example]) -> Network:
    torch.manual_seed(settings.seed)
    network: Network
    if settings.architecture == "transformer":
        network = Transformer(settings, scale_size, Pretrained.load(settings.encoder))
    else:
        network = BiLstm(settings, scale_size, lexicon := Lexicon.of(examples))
        rng = np.random.default_rng(settings.seed)
        table = starting_vectors(lexicon.words, settings.embedding, settings.vectors, settings.encoder, rng)
        with torch.no_grad():
            network.embedding.weight.zero_()[-len(table) :] = torch.from_numpy(table)
    network.start_from(examples)
    return network.to(device())
