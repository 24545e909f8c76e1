"""The Gaussian process's features as one small dense table, which any estimator or strategy can take."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from annotate.arrays import Floats
from annotate.engine.features.gram import centred
from annotate.engine.features.pool import Pool
from annotate.engine.features.surface import Measures
from annotate.engine.features.texts import Texts

COMPONENTS = 100


@dataclass(frozen=True, eq=False)
class DenseFeatures:
    """Overall quality, length, style, and the leading components of tf-idf. No score goes into them.

    Over the pool, each of the four groups has a total variance of 1, so that the widest does not drown the others.
    """

    pool: Pool
    directions: Floats
    mean: Floats
    spread: Floats

    @classmethod
    def of(cls, pool: Pool) -> "DenseFeatures":
        return pool.kept(cls, lambda: cls._fit(pool))

    @classmethod
    def _fit(cls, pool: Pool) -> "DenseFeatures":
        rows, tfidf = np.arange(len(pool)), pool.vectors.tfidf
        leading = (max(len(pool) - COMPONENTS, 0), len(pool) - 1)
        values, vectors = linalg.eigh(centred(tfidf.block(rows, rows)), subset_by_index=leading)
        directions = tfidf.matrix.T @ (vectors / np.sqrt(np.maximum(values, 1e-6)))[:, values > 1e-4][:, ::-1]
        groups = _groups(pool.measures, tfidf.matrix @ directions)
        spread = [np.full(group.shape[1], np.sqrt(group.var(axis=0).sum()) or 1) for group in groups]
        return cls(pool, directions, np.hstack(groups).mean(axis=0), np.concatenate(spread))

    def __call__(self, texts: Texts) -> Floats:
        """A row for each text, in a new array that the caller may overwrite."""
        return (texts.kept(self, lambda: self._measure(texts)) - self.mean) / self.spread

    def _measure(self, texts: Texts) -> Floats:
        measures = self.pool.measures if texts is self.pool else self.pool.surface.measure(texts)
        return np.hstack(_groups(measures, self.pool.tfidf_of(texts) @ self.directions))


def _groups(measures: Measures, wording: Floats) -> list[Floats]:
    return [measures.overall, measures.length, measures.style, wording]
