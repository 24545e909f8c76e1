"""Run a network over essays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from annotate.arrays import Floats
from annotate.neural.network import Example, Network

TOKENS_AT_ONCE = {"cpu": 4000, "cuda": 32_000}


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
