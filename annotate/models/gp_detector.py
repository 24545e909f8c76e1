"""The Gaussian process, with one more part in its kernel: the error rate that the project's detector finds."""

from dataclasses import dataclass

import numpy as np

from annotate.arrays import Floats
from annotate.features.surface import Scaler
from annotate.features.texts import Texts
from annotate.models.base import Prediction, Training
from annotate.models.embeddings import embed
from annotate.models.gp import Regression
from annotate.models.kernel import Kernel, Linear, Posterior, parts_of
from annotate.models.ordinal import Ordinal
from annotate.neural.packed import Detector


@dataclass(frozen=True)
class DetectorProcess:
    detector: Detector
    scaler: Scaler
    slope: Floats
    regression: Regression
    ordinal: Ordinal

    @classmethod
    def fit(cls, training: Training) -> "DetectorProcess":
        assert training.detector
        scaler = Scaler.of(rates := _rates(training.pool, training.detector))
        part = Linear(scaler(rates))
        prior = Kernel.prior(parts_of(training.pool) | {"errors": part})
        posterior = Posterior.of(prior, training.rows, training.points)
        slope = posterior.kernel.weights["errors"] * posterior.dual @ part.values[training.rows]
        regression = Regression.of(training, posterior)
        on_pool = regression.on_pool(training.pool) + part.values @ slope
        return cls(training.detector, scaler, slope, regression, Ordinal.fit(training, on_pool, posterior.left_out))

    def predict(self, texts: Texts) -> Prediction:
        return self.ordinal.predict(self.regression(texts) + self.scaler(_rates(texts, self.detector)) @ self.slope)


def _rates(texts: Texts, detector: Detector) -> Floats:
    """The square root evens out the spread of a rate."""
    return np.sqrt(embed(texts, detector))
