"""The Gaussian process, with one more part in its kernel: how alike a pretrained encoder finds two essays."""

from dataclasses import dataclass

import numpy as np

from annotate.arrays import Floats
from annotate.errors import AnnotateError
from annotate.features.surface import Scaler
from annotate.features.texts import Texts
from annotate.models.base import Prediction, Training
from annotate.models.embeddings import embed
from annotate.models.gp import Bumps, Regression
from annotate.models.kernel import Kernel, Posterior, Radial, parts_of
from annotate.models.ordinal import Ordinal
from annotate.neural.settings import DEFAULT_ENCODER

# The model keeps this text's vector, to notice when other weights are put under the encoder's name.
PROBE = "Every essay deserves a fair reading."


@dataclass(frozen=True)
class EncoderProcess:
    encoder: str
    probe: Floats
    scaler: Scaler
    encoded: Bumps
    regression: Regression
    ordinal: Ordinal

    @classmethod
    def fit(cls, training: Training) -> "EncoderProcess":
        pool, encoder = training.pool, training.encoder or DEFAULT_ENCODER
        scaler = Scaler.of(vectors := embed(pool, encoder))
        part = Radial(scaler(vectors))
        posterior = Posterior.of(Kernel.prior(parts_of(pool) | {"encoder": part}), training.rows, training.points)
        encoded = Bumps.of(part, training, posterior.kernel.weights["encoder"] * posterior.dual)
        regression = Regression.of(training, posterior)
        on_pool = regression.on_pool(pool) + encoded(part.values)
        ordinal = Ordinal.fit(training, on_pool, posterior.left_out)
        return cls(encoder, embed(probe(pool), encoder)[0], scaler, encoded, regression, ordinal)

    def predict(self, texts: Texts) -> Prediction:
        now = embed(probe(texts), self.encoder)[0]
        if now.shape != self.probe.shape or np.linalg.norm(now - self.probe) > 0.02 * np.linalg.norm(self.probe):
            raise AnnotateError(
                f"The encoder {self.encoder!r} is not the one that this model was trained with. "
                "Put that one back, or close the round to train with the new one."
            )
        return self.ordinal.predict(self.regression(texts) + self.encoded(self.scaler(embed(texts, self.encoder))))


def probe(beside: Texts) -> Texts:
    return Texts([PROBE], beside.cache)
