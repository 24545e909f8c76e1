"""Gaussian-process regression, the default model."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from annotate.arrays import Floats
from annotate.features.ngrams import presence
from annotate.features.pool import Pool, Vocabulary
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
        return radial(values.astype(np.float32), self.centres, self.width) @ self.heights


@dataclass(frozen=True)
class Regression:
    """The posterior mean. Linear parts are folded into one weight for each feature, so predicting is cheap."""

    surface: Surface
    vocabulary: Vocabulary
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
            pool.surface,
            pool.vectors.vocabulary,
            posterior.offset,
            np.concatenate(linear),
            dual["tfidf"].astype(np.float32) @ pool.vectors.tfidf.matrix[rows],
            dual["presence"].astype(np.float32) @ pool.vectors.presence.matrix[rows],
            Bumps.of(Radial(pool.measures.style), training, dual["curved"]),
        )

    def __call__(self, texts: Texts) -> Floats:
        if isinstance(texts, Pool) and texts.has_surface(self.surface):
            return self.on_pool(texts)
        counts = texts.ngrams.over(self.vocabulary.keys)
        return self._mean(self.surface.measure(texts), self.vocabulary.tfidf(counts), presence(counts))

    def on_pool(self, pool: Pool) -> Floats:
        """For the pool that it was fitted on, whose features are at hand."""
        return self._mean(pool.measures, pool.vectors.tfidf.matrix, pool.vectors.presence.matrix)

    def _mean(self, measures: Measures, tfidf: sparse.csr_array, present: sparse.csr_array) -> Floats:
        linear = np.hstack([measures.overall, measures.length, measures.style]) @ self.measures
        return self.offset + linear + self.curved(measures.style) + tfidf @ self.tfidf + present @ self.presence


@dataclass(frozen=True)
class GaussianProcess:
    regression: Regression
    ordinal: Ordinal

    @classmethod
    def fit(cls, training: Training) -> "GaussianProcess":
        posterior = Posterior.of(Kernel.prior(parts_of(training.pool)), training.rows, training.points)
        regression = Regression.of(training, posterior)
        on_pool = regression.on_pool(training.pool)
        return cls(regression, Ordinal.fit(training, on_pool, posterior.left_out))

    def predict(self, texts: Texts) -> Prediction:
        return self.ordinal.predict(self.regression(texts))
