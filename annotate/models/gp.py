"""Gaussian-process regression, the default model."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from annotate.arrays import Floats
from annotate.features.ngrams import presence
from annotate.features.pool import Vocabulary
from annotate.features.surface import Measures, Surface
from annotate.features.texts import Texts
from annotate.models.base import Prediction, Training
from annotate.models.kernel import Kernel, Posterior, Radial, parts_of, radial
from annotate.models.ordinal import Ordinal


@dataclass(frozen=True)
class Bumps:
    """A radial part of the kernel, which needs the scored essays' own measures to predict."""

    centres: Floats
    heights: Floats
    width: float

    @classmethod
    def of(cls, part: Radial, training: Training, heights: Floats) -> "Bumps":
        return cls(part.values[training.rows].astype(np.float32), heights, part.width)

    def __call__(self, values: Floats) -> Floats:
        return radial(values, self.centres.astype(float), self.width) @ self.heights


@dataclass(frozen=True)
class Regression:
    """The posterior mean. Linear parts are folded into one weight for each feature, so predicting is cheap."""

    offset: float
    measures: Floats
    tfidf: Floats
    presence: Floats
    curved: Bumps

    @classmethod
    def of(cls, training: Training, posterior: Posterior) -> "Regression":
        pool, rows = training.pool, training.rows
        dual = {name: weight * posterior.dual for name, weight in posterior.kernel.weights.items()}
        linear = [dual[name] @ getattr(pool.measures, name)[rows] for name in ("overall", "length", "style")]
        return cls(
            posterior.offset,
            np.concatenate(linear),
            (dual["tfidf"] @ pool.vectors.tfidf.matrix[rows]).astype(np.float32),
            (dual["presence"] @ pool.vectors.presence.matrix[rows]).astype(np.float32),
            Bumps.of(Radial(pool.measures.style), training, dual["curved"]),
        )

    def __call__(self, measures: Measures, tfidf: sparse.csr_array, present: sparse.csr_array) -> Floats:
        linear = np.hstack([measures.overall, measures.length, measures.style]) @ self.measures
        return self.offset + linear + self.curved(measures.style) + tfidf @ self.tfidf + present @ self.presence


@dataclass(frozen=True)
class GaussianProcess:
    surface: Surface
    vocabulary: Vocabulary
    regression: Regression
    ordinal: Ordinal

    @classmethod
    def fit(cls, training: Training) -> "GaussianProcess":
        pool, vectors = training.pool, training.pool.vectors
        posterior = Posterior.of(Kernel.prior(parts_of(pool)), training.rows, training.points)
        regression = Regression.of(training, posterior)
        on_pool = regression(pool.measures, vectors.tfidf.matrix, vectors.presence.matrix)
        ordinal = Ordinal.fit(on_pool, posterior.left_out, training.points, training.scale_size)
        return cls(pool.surface, vectors.vocabulary, regression, ordinal)

    def predict(self, texts: Texts) -> Prediction:
        counts = texts.ngrams.over(self.vocabulary.keys)
        raw = self.regression(self.surface.measure(texts), self.vocabulary.tfidf(counts), presence(counts))
        return self.ordinal.predict(raw)
