"""Scores from length alone: the line that any real model must beat."""

from dataclasses import dataclass

import numpy as np

from annotate.arrays import Floats
from annotate.engine.features.surface import Scaler, length
from annotate.engine.features.texts import Texts
from annotate.engine.models.base import Ordinal, Prediction, Training

RIDGE = 2.0


@dataclass(frozen=True)
class LengthOnly:
    """Ridge regression on four measures of length, stretched and rounded just as `gp` is."""

    scaler: Scaler
    weights: Floats
    ordinal: Ordinal

    @classmethod
    def fit(cls, training: Training) -> "LengthOnly":
        scaler = Scaler.of(length(training.pool))
        pool = _design(scaler, training.pool)
        x, y = pool[training.rows], training.points
        solver = np.linalg.solve(x.T @ x + np.diag([1e-3, *[RIDGE] * (x.shape[1] - 1)]), x.T)
        weights, leverage = solver @ y, np.einsum("ij,ji->i", x, solver)
        left_out = y - (y - x @ weights) / (1 - leverage)
        return cls(scaler, weights, Ordinal.fit(training, pool @ weights, left_out))

    def predict(self, texts: Texts) -> Prediction:
        return self.ordinal.predict(_design(self.scaler, texts) @ self.weights)


def _design(scaler: Scaler, texts: Texts) -> Floats:
    return np.column_stack([np.ones(len(texts)), scaler(length(texts))])
