"""What every model takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from annotate.arrays import Bools, Floats, Ints
from annotate.features.pool import Pool
from annotate.features.texts import Texts
from annotate.marks import Marked
from annotate.models.signals.base import Signal
from annotate.parallel import Progress


@dataclass(frozen=True)
class Training:
    """The scored essays of a pool: their `rows`, and the `points` that they got on a scale of `scale_size`.

    Without `calibrate`, a model may skip work that changes nothing but its `confidence`. `encoder` names the
    pretrained model that the user chose for a network, and `marked` has those of the essays whose errors were marked.
    """

    pool: Pool
    rows: Ints
    points: Ints
    scale_size: int
    calibrate: bool = True
    encoder: str | None = None
    signals: Sequence[Signal] = ()
    marked: Sequence[Marked] = ()
    progress: Progress = field(default=lambda _: None)
    seed: int = 0

    def only(self, places: Ints | Bools) -> "Training":
        """With some of its scores."""
        return replace(self, rows=self.rows[places], points=self.points[places])


@dataclass(frozen=True)
class Prediction:
    """For each essay: the expected score, the machine score, and the model's own distribution over the scale.

    `confidence` is the calibrated chance that a human gives exactly the machine score.
    """

    raw: Floats
    points: Ints
    log_probabilities: Floats
    confidence: Floats

    @classmethod
    def of(cls, raw: Floats, points: Ints, log_probabilities: Floats) -> "Prediction":
        return cls(raw, points, log_probabilities, np.exp(log_probabilities[np.arange(len(points)), points]))

    @classmethod
    def most_likely(cls, log_probabilities: Floats) -> "Prediction":
        expected = np.exp(log_probabilities) @ np.arange(log_probabilities.shape[1], dtype=float)
        return cls.of(expected, log_probabilities.argmax(axis=1), log_probabilities)

    @property
    def doubt(self) -> Floats:
        """The log odds against the machine score. Naive Bayes's probability for it rounds to 1, but this does not."""
        own = np.arange(self.log_probabilities.shape[1]) == self.points[:, None]
        return np.logaddexp.reduce(np.where(own, -np.inf, self.log_probabilities), axis=1) - self.log_probabilities[own]


class Model(Protocol):
    """A frozen dataclass of arrays, numbers and other such dataclasses, so that it can be stored with no pickle."""

    def predict(self, texts: Texts) -> Prediction: ...


class Trainer(Protocol):
    """What fits a model: the class of one of Annotate's, or a researcher's estimator."""

    def fit(self, training: Training) -> Model: ...
