"""Train an error detector, and run it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotate.arrays import Floats
from annotate.errors import AnnotateError
from annotate.features.tokens import straightened
from annotate.marks import Marked, Span, check_enough_marked, joined_spans
from annotate.metrics.detection import best_threshold, detection
from annotate.neural.building import new_network
from annotate.neural.inference import infer
from annotate.neural.lexicon import is_narrowed, narrowed
from annotate.neural.network import Example, Network
from annotate.neural.packed import Detector
from annotate.neural.packing import pack, unpack
from annotate.neural.settings import Settings
from annotate.neural.training import checkpoint_in, labelled_tokens, train
from annotate.parallel import Progress

MAX_DEV = 200
DEV_SHARE = 0.2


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
