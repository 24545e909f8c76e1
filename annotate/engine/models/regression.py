"""What a Gaussian process makes of a text's own features: its length, style and wording."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from annotate.arrays import Floats, Ints
from annotate.engine.features.ngrams import presence
from annotate.engine.features.pool import Pool, Vocabulary
from annotate.engine.features.surface import Measures, Surface
from annotate.engine.features.texts import Texts
from annotate.engine.models.kernel import Bumps, Posterior, Radial, ridge

# Texts as they would be measured if new count so many times as much in the correction.
CORRECTION_RIDGE, AS_NEW = 30.0, 4


@dataclass(frozen=True)
class Regression:
    """The posterior mean, less the signals' terms. Linear parts are folded into one weight for each feature.

    It does not know which essays it learned from, so a saved one gives the same scores and gives none of them away.
    """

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
        tfidf, present = pool.vectors.tfidf.matrix, pool.vectors.presence.matrix
        exact = cls(
            pool.surface,
            pool.vectors.vocabulary,
            posterior.offset,
            np.concatenate(linear),
            dual["tfidf"].astype(np.float32) @ tfidf[rows],
            dual["presence"].astype(np.float32) @ present[rows],
            Radial(pool.measures.style).effect(rows, dual["curved"]),
        )
        rounded = replace(exact, tfidf=coarse_weights(exact.tfidf), presence=coarse_weights(exact.presence))
        return rounded._corrected(pool, wanted=exact._mean(pool.measures, tfidf, present))

    def __call__(self, texts: Texts) -> Floats:
        if isinstance(texts, Pool) and texts.has_surface(self.surface):
            return self.on_pool(texts)
        counts = texts.ngrams.over(self.vocabulary.keys)
        return self._mean(self.surface.measure(texts), self.vocabulary.tfidf(counts), presence(counts))

    def on_pool(self, pool: Pool) -> Floats:
        """For the pool that it was fitted on, whose features are at hand."""
        return self._mean(pool.measures_with_own, pool.vectors.tfidf.matrix, pool.vectors.presence.matrix)

    def _corrected(self, pool: Pool, wanted: Floats) -> "Regression":
        """It gives the pool's essays about what is `wanted`, whether or not their own wording was counted.

        Otherwise they would gain from vouching for themselves.
        """
        as_new = self._mean(pool.measures, pool.vectors.tfidf.matrix, pool.vectors.presence.matrix)
        measures = np.vstack([pool.measures.together] * AS_NEW + [pool.measures_with_own.together])
        misses = np.concatenate([wanted - as_new] * AS_NEW + [wanted - self.on_pool(pool)])
        change = ridge(np.column_stack([np.ones(len(misses)), measures]), misses, CORRECTION_RIDGE)
        return replace(self, offset=self.offset + float(change[0]), measures=self.measures + change[1:])

    def _mean(self, measures: Measures, tfidf: sparse.csr_array, present: sparse.csr_array) -> Floats:
        linear = measures.together @ self.measures
        return self.offset + linear + self.curved(measures.style) + tfidf @ self.tfidf + present @ self.presence


def coarse_weights(weights: Floats) -> Floats:
    """In steps of the median size. Exact ones are equal for the n-grams of one scored essay, and so spell it out."""
    sizes = np.abs(weights[weights != 0])
    return coarse(weights, float(np.median(sizes))) if len(sizes) else weights


def coarse(values: Floats, step: float) -> Floats:
    """Each goes up or down by lot, so that equal values part, and the errors of an essay's n-grams cancel."""
    lots = np.random.default_rng(0).random(values.shape)
    return (step * np.floor(values / step + lots)).astype(np.float32)
