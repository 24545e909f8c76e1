"""The training loop: early stopping on dev, with checkpoints from which it resumes."""

import hashlib
import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from annotate.arrays import Floats
from annotate.engine.metrics import best_threshold, detection, qwk
from annotate.engine.neural.network import UNLABELLED, Example, Network, equation_1
from annotate.parallel import Progress

TOKENS_AT_ONCE = {"cpu": 4000, "cuda": 32_000}
CHECKPOINT_SECONDS = 60.0
HEAD_RATE = 1e-3
WARM_UP_SHARE = 0.1
# Batches are cut from this many batches' worth of essays, sorted by length.
BATCHES_SORTED_TOGETHER = 8

Weights = dict[str, Tensor]


@dataclass(frozen=True)
class Inference:
    """For each essay: its raw score in points, and each token's chance of being an error."""

    scores: Floats
    chances: Sequence[Floats]


@torch.no_grad()
def infer(network: Network, examples: Sequence[Example]) -> Inference:
    network.eval()
    scores, chances = np.zeros(len(examples)), [np.zeros(0)] * len(examples)
    for indexes in _batches(examples, TOKENS_AT_ONCE[network.device.type]):
        outputs = network([examples[index] for index in indexes])
        scores[indexes] = outputs.scores.cpu().numpy()
        for index, row in zip(indexes, torch.sigmoid(outputs.error_logits).cpu().numpy(), strict=True):
            chances[index] = row[: len(examples[index])]
    return Inference(scores, chances)


def _batches(examples: Sequence[Example], tokens: int) -> Iterator[list[int]]:
    """Essays of like length together, so that little is padding."""
    batch: list[int] = []
    for index in sorted(range(len(examples)), key=lambda index: len(examples[index])):
        if batch and (len(batch) + 1) * len(examples[index]) > tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


@dataclass
class Run:
    """`history` has each epoch's dev figure for each task, and `best` the weights of each task's best epoch."""

    history: list[dict[str, float]] = field(default_factory=list)
    best: dict[str, Weights] = field(default_factory=dict)

    def best_epoch(self, task: str) -> int:
        return 1 + int(np.argmax([figures[task] for figures in self.history]))

    def epochs_without_gain(self) -> int:
        return len(self.history) - max(map(self.best_epoch, self.best), default=len(self.history))


@contextmanager
def checkpoint_in(folder: Path | None, kind: str, *run: object) -> Iterator[Path | None]:
    """A file that is named by all that decides the run. It is kept only if the run is interrupted."""
    if folder is None:
        yield None
        return
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / f"{kind}-checkpoint-{hashlib.sha256(repr(run).encode()).hexdigest()[:16]}.safetensors"
    for outdated in set(folder.glob(f"{kind}-checkpoint-*.safetensors")) - {path}:
        with suppress(OSError):
            outdated.unlink()
    try:
        yield path
    except Exception:
        path.unlink(missing_ok=True)
        raise
    path.unlink(missing_ok=True)


@contextmanager
def _without_denormals() -> Iterator[None]:
    """Gradients fade through an LSTM to numbers so small that a CPU is slow with them."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@_without_denormals()
def train(
    network: Network,
    examples: Sequence[Example],
    dev: Sequence[Example],
    checkpoint: Path | None = None,
    progress: Progress = lambda _: None,
) -> Run:
    """Stops when no task has gained on dev for `patience` epochs. A resumed run ends as an unbroken one would."""
    settings, optimiser = network.settings, _optimiser(network)
    run, saved_at = _resume(checkpoint, network, optimiser), time.monotonic()
    while len(run.history) < settings.epochs and run.epochs_without_gain() < settings.patience:
        _epoch(network, optimiser, examples, len(run.history), progress)
        run.history.append(dev_figures(network, dev))
        for task in run.history[-1]:
            if run.best_epoch(task) == len(run.history):
                run.best[task] = {name: value.clone() for name, value in network.state_dict().items()}
        if checkpoint and time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
            _save(checkpoint, network, optimiser, run)
            saved_at = time.monotonic()
    return run


def dev_figures(network: Network, dev: Sequence[Example]) -> dict[str, float]:
    """QWK of the raw scores, and F0.5 at the best threshold."""
    result, figures = infer(network, dev), {}
    if network.settings.has("aes"):
        scored = [index for index, example in enumerate(dev) if example.essay.point is not None]
        figures["aes"] = qwk(np.array([dev[index].essay.point for index in scored]), result.scores[scored]) or 0.0
    if network.settings.has("ged") and any(example.essay.errors for example in dev):
        wrong, chances = labelled_tokens(dev, result)
        figures["ged"] = detection(wrong, chances >= best_threshold(wrong, chances)).f05
    return figures


def labelled_tokens(examples: Sequence[Example], result: Inference) -> tuple[np.ndarray, np.ndarray]:
    """Whether each token is wrong, and the network's chance for it."""
    labels = np.concatenate([example.labels for example in examples])
    return labels[labels != UNLABELLED] == 1, np.concatenate(result.chances)[labels != UNLABELLED]


def _optimiser(network: Network) -> torch.optim.Optimizer:
    settings = network.settings
    if settings.optimiser == "adadelta":
        return torch.optim.Adadelta(network.parameters(), settings.rate, rho=0.95)
    pretrained = {name: name.startswith("encoder.") for name, _ in network.named_parameters()}
    groups = [
        {
            "params": [value for name, value in network.named_parameters() if pretrained[name] == kind],
            "lr": rate,
            "peak": rate,
        }
        for kind, rate in ((True, settings.rate), (False, HEAD_RATE))
    ]
    return torch.optim.AdamW(groups, fused=True)


def _epoch(
    network: Network,
    optimiser: torch.optim.Optimizer,
    examples: Sequence[Example],
    epoch: int,
    progress: Progress,
) -> None:
    settings, rng = network.settings, np.random.default_rng([network.settings.seed, epoch])
    torch.manual_seed(rng.integers(2**62))
    batches = _shuffled_batches(examples, settings.batch, rng)
    network.train()
    for step, batch in enumerate(batches):
        share = (epoch + (step + 0.5) / len(batches)) / settings.epochs
        optimiser.zero_grad()
        equation_1(network.losses(batch), settings).backward()
        if settings.optimiser == "adamw":
            torch.nn.utils.clip_grad_norm_(network.parameters(), len(batch))
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(share / WARM_UP_SHARE, (1 - share) / (1 - WARM_UP_SHARE))
        optimiser.step()
        progress(share)


def _shuffled_batches(examples: Sequence[Example], size: int, rng: np.random.Generator) -> list[list[Example]]:
    shuffled, group = [examples[index] for index in rng.permutation(len(examples))], size * BATCHES_SORTED_TOGETHER
    ordered = [
        each for start in range(0, len(shuffled), group) for each in sorted(shuffled[start : start + group], key=len)
    ]
    return [ordered[start : start + size] for start in rng.permutation(range(0, len(ordered), size))]


def _save(path: Path, network: Network, optimiser: torch.optim.Optimizer, run: Run) -> None:
    parts = {"now": network.state_dict(), **run.best, **optimiser.state_dict()["state"]}
    tensors = {
        f"{part}/{name}": value.cpu().clone() for part, values in parts.items() for name, value in values.items()
    }
    save_file(tensors, partial := path.with_suffix(f".{os.getpid()}.partial"), {"history": json.dumps(run.history)})
    partial.chmod(0o600)
    partial.replace(path)


def _resume(path: Path | None, network: Network, optimiser: torch.optim.Optimizer) -> Run:
    if path is None or not path.exists():
        return Run()
    parts: dict[str, Weights] = {}
    try:
        with safe_open(path, "pt") as file:
            history = json.loads(file.metadata()["history"])
            for key in file.keys():  # noqa: SIM118 - the file is no mapping
                part, name = key.split("/")
                parts.setdefault(part, {})[name] = file.get_tensor(key).clone()
    except SafetensorError:
        return Run()
    network.load_state_dict(parts["now"])
    state = {int(part): values for part, values in parts.items() if part.isdigit()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return Run(history, {task: parts[task] for task in history[-1]})
