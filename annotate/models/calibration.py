"""An honest confidence for classifiers, whose own probabilities are far too sure."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize, special

from annotate.arrays import Floats
from annotate.models.base import Model, Prediction, Training

FOLDS = 4


@dataclass(frozen=True)
class Calibration:
    """Platt's scaling: a logistic curve from a prediction's margin to the chance that it is right."""

    intercept: float = 0.0
    slope: float = 0.0

    @classmethod
    def fit(cls, training: Training, uncalibrated: Callable[[Training], Model]) -> "Calibration":
        """Each score is predicted by a model that has not seen it."""
        count = len(training.rows)
        if count < FOLDS or not training.calibrate:
            return cls()
        fold = np.arange(count) % FOLDS
        margins, right = np.zeros(count), np.zeros(count)
        for out in (fold == each for each in range(FOLDS)):
            prediction = uncalibrated(training.only(~out)).predict(training.pool)
            margins[out] = _margin(prediction)[training.rows[out]]
            right[out] = prediction.points[training.rows[out]] == training.points[out]

        def loss(values: Floats) -> float:
            odds = values[0] + values[1] * margins
            return float(np.sum(np.logaddexp(0, odds) - right * odds) + values @ values / 2)

        return cls(*optimize.minimize(loss, np.zeros(2), bounds=[(None, None), (0, None)]).x.tolist())

    def __call__(self, prediction: Prediction) -> Prediction:
        return replace(prediction, confidence=special.expit(self.intercept + self.slope * _margin(prediction)))


def _margin(prediction: Prediction) -> Floats:
    """The log odds of the machine score, on a scale that tames the thousands that naive Bayes reaches."""
    return np.arcsinh(np.clip(-prediction.doubt, -1e4, 1e4))
