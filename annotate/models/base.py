"""What every model takes and gives."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.features.pool import Pool
from annotate.features.texts import Texts


@dataclass(frozen=True)
class Training:
    """The scored essays of a pool: their `rows`, and the `points` that they got on a scale of `scale_size`."""

    pool: Pool
    rows: Ints
    points: Ints
    scale_size: int


@dataclass(frozen=True)
class Prediction:
    """For each essay: the expected score, the machine score, and a distribution over the scale."""

    raw: Floats
    points: Ints
    log_probabilities: Floats

    @classmethod
    def most_likely(cls, log_probabilities: Floats) -> "Prediction":
        expected = np.exp(log_probabilities) @ np.arange(log_probabilities.shape[1], dtype=float)
        return cls(expected, log_probabilities.argmax(axis=1), log_probabilities)

    @property
    def confidence(self) -> Floats:
        """The chance that a human gives exactly the machine score."""
        return np.exp(self.log_probabilities[np.arange(len(self.points)), self.points])


class Model(Protocol):
    """A frozen dataclass of arrays, numbers and other such dataclasses, so that it can be stored with no pickle."""

    @classmethod
    def fit(cls, training: Training) -> Self: ...

    def predict(self, texts: Texts) -> Prediction: ...
