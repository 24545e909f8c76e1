"""Train one network on a corpus, and measure it on dev and test."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from annotate.files.fce import SCALE_SIZE, Corpus
from annotate.metrics.detection import best_threshold, detection
from annotate.neural.building import new_network
from annotate.neural.detecting import as_detector
from annotate.neural.inference import infer
from annotate.neural.network import Example
from annotate.neural.packed import Detector
from annotate.neural.settings import Settings
from annotate.neural.training import labelled_tokens, train
from annotate.parallel import Progress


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
