"""What a Gaussian process makes of a text's own features: its length, style and wording."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from annotate.arrays import Floats, Ints
from annotate.features.ngrams import presence
from annotate.features.pool import Pool, Vocabulary
from annotate.features.surface import Measures, Surface
from annotate.features.texts import Texts
from annotate.models.kernel import Posterior
from annotate.models.parts import Bumps, Radial


@dataclass(frozen=True)
class Regression:
    """The posterior mean, less the signals' terms. Linear parts are folded into one weight for each feature."""

    surface: Surface
    vocabulary: Vocabulary
    offset: float
    measures: Floats
    tfidf: Floats
    presence: Floats
    curved: Bumps

    @classmethod
    def of(cls, pool: Pool, rows: Ints, posterior: Posterior) -> "Regression":
        dual = posterior.duals
        linear = [dual[name] @ getattr(pool.measures, name)[rows] for name in ("overall", "length", "style")]
        return cls(
            pool.surface,
            pool.vectors.vocabulary,
            posterior.offset,
            np.concatenate(linear),
            dual["tfidf"].astype(np.float32) @ pool.vectors.tfidf.matrix[rows],
            dual["presence"].astype(np.float32) @ pool.vectors.presence.matrix[rows],
            Radial(pool.measures.style).effect(rows, dual["curved"]),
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
