"""What every model takes and gives, and the way from raw predictions to points of the scale."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
from scipy import optimize, special

from annotate.arrays import Bools, Floats, Ints
from annotate.domain import Marked
from annotate.engine.features.pool import Pool
from annotate.engine.features.texts import Texts
from annotate.engine.models.signals.base import Signal
from annotate.parallel import Progress

MAX_STRETCH = 4.0
CUT_SHIFT_SD = 0.2
MAX_CUT_SHIFT = 0.45
LOG_SPREAD_SD = 1.0
# Nothing is certain: this share of a human's scores is taken to be slips, and more while there are few.
SLIPS = 0.002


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


@dataclass(frozen=True)
class Ordinal:
    """A human's score is taken to be the raw prediction plus normal noise of sd `spread`, cut at `cuts`."""

    offset: float
    stretch: float
    cuts: Floats
    spread: float
    slips: float

    @classmethod
    def fit(cls, training: Training, on_pool: Floats, left_out: Floats, leeway: float = 0.0) -> "Ordinal":
        """`on_pool` has predictions for the whole pool, and `left_out` one for each score, made without that score.

        Regression pulls toward the mean, so predictions are stretched back to the spread of human scores. That
        spread is the pool's predicted variance plus the error: a chosen batch's own spread would mislead.
        The mean of the machine's scores may be `leeway` times that spread from the mean of the predictions.
        """
        points, scale_size, pool = training.points, training.scale_size, np.repeat(on_pool, training.pool.students)
        error = np.mean((points - left_out) ** 2)
        stretch = min(np.sqrt(1 + error / max(pool.var(), 1e-12)), MAX_STRETCH)
        offset = pool.mean() * (1 - stretch)
        allowed = leeway * np.sqrt(pool.var() + error)
        for _ in range(8):  # Rounding, and the ends of the scale, move the mean. This moves it back.
            moved = pool.mean() - np.rint(offset + pool * stretch).clip(0, scale_size - 1).mean()
            offset += 0.7 * (moved - np.clip(moved, -allowed, allowed))
        return cls(
            float(offset), float(stretch), *_fit_noise(left_out, points, scale_size), max(SLIPS, 2 / (len(points) + 2))
        )

    def predict(self, raw: Floats) -> Prediction:
        points = np.rint(self.offset + raw * self.stretch).clip(0, len(self.cuts)).astype(int)
        below = special.ndtr((self.cuts - raw[:, None]) / self.spread)
        chances = np.diff(below, prepend=0, append=1)
        return Prediction.of(raw, points, np.log((1 - self.slips) * chances + self.slips / chances.shape[1]))


def _fit_noise(raw: Floats, points: Ints, scale_size: int) -> tuple[Floats, float]:
    """An ordered probit. Cuts start midway between points, and move where scorers favour or avoid a point."""
    midway = np.arange(scale_size - 1) + 0.5
    usual = np.log(scale_size / 8)

    def loss(values: Floats) -> tuple[float, Floats]:
        log_spread, shifts = values[0], values[1:]
        spread, edges = np.exp(log_spread), np.concatenate([[-1e6], midway + shifts, [1e6]])
        low, high = (edges[points] - raw) / spread, (edges[points + 1] - raw) / spread
        chance = special.ndtr(high) - special.ndtr(low) + SLIPS / scale_size
        at_low, at_high = np.exp(-0.5 * np.array([low, high]) ** 2) / np.sqrt(2 * np.pi) / chance
        by_edge = np.bincount(points, at_low, scale_size + 1) - np.bincount(points + 1, at_high, scale_size + 1)
        gradient = np.append(at_high @ high - at_low @ low, by_edge[1:-1] / spread)
        scaled = np.append((log_spread - usual) / LOG_SPREAD_SD**2, shifts / CUT_SHIFT_SD**2)
        prior = 0.5 * scaled @ np.append(log_spread - usual, shifts)
        return prior - np.log(chance).sum(), gradient + scaled

    bounds = [(np.log(0.1), np.log(scale_size)), *[(-MAX_CUT_SHIFT, MAX_CUT_SHIFT)] * len(midway)]
    best = optimize.minimize(loss, np.append(usual, np.zeros(len(midway))), jac=True, bounds=bounds).x
    return midway + best[1:], float(np.exp(best[0]))
