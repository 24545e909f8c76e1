"""How well errors are found."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotate.arrays import Floats


@dataclass(frozen=True)
class Detection:
    """F0.5 counts precision twice as much as recall: a false alarm misleads a learner more than a miss."""

    precision: float
    recall: float
    f05: float


def detection(wrong: NDArray[np.bool_], flagged: NDArray[np.bool_]) -> Detection:
    hits, alarms, errors = int((wrong & flagged).sum()), int(flagged.sum()), int(wrong.sum())
    return Detection(hits / max(alarms, 1), hits / max(errors, 1), 1.25 * hits / max(alarms + errors / 4, 1))


def best_threshold(wrong: NDArray[np.bool_], chances: Floats) -> float:
    """The chance from which flagging tokens gives the highest F0.5."""
    order = np.argsort(-chances, kind="stable")
    f05 = np.cumsum(wrong[order]) / (np.arange(1, len(order) + 1) + wrong.sum() / 4)
    return float(chances[order[f05.argmax()]]) if wrong.any() else 1.0
