"""Which of the ideas that are common in the pool a short answer has, in whatever words."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from annotate.arrays import Floats
from annotate.features.pool import Pool
from annotate.features.texts import Texts
from annotate.models.parts import Linear
from annotate.models.signals import readers
from annotate.models.signals.reading import Reading

CONCEPTS, FROM_TEXTS, STEPS = 400, 800, 6


@dataclass(frozen=True, eq=False)
class Concepts(Reading):
    """A concept is a cluster of the pool's phrases. An answer's value for it is how near its nearest phrase comes.

    In a pool of essays it has no encoder, and says nothing.
    """

    part = Linear
    depth = 1.0
    stretches = 16

    middle: Floats = field(default_factory=lambda: np.zeros(0))
    centres: Floats = field(default_factory=lambda: np.zeros(0))

    def fitted(self, pool: Pool) -> Self:
        chosen = self._for(pool)
        return pool.kept((Concepts, chosen.key), lambda: chosen._clustered(pool)) if chosen.encoder else chosen

    def values(self, texts: Texts) -> Floats:
        if not self.encoder:
            return np.zeros((len(texts), 1))
        return texts.kept(self, lambda: self._nearness(texts))

    def _for(self, pool: Texts) -> Self:
        usual = readers.for_pool(pool.texts).meaning
        return replace(self, encoder=(self.encoder or usual.name) if usual else "")

    def _clustered(self, pool: Pool) -> Self:
        from sklearn.cluster import KMeans  # It is slow to import.

        phrases = np.unique(np.concatenate(self._phrases(pool)[:FROM_TEXTS]), axis=0)
        middle = phrases.mean(axis=0)
        clusters = KMeans(min(CONCEPTS, len(phrases)), init="random", n_init=1, max_iter=STEPS, random_state=0)
        centres = _unit(clusters.fit(_unit(phrases - middle)).cluster_centers_).astype(np.float16)
        return replace(super().fitted(pool), middle=middle, centres=centres)

    def _nearness(self, texts: Texts) -> Floats:
        phrases = _unit(self._phrases(texts) - self.middle).reshape(-1, len(self.middle))
        return (phrases @ self.centres.astype(np.float32).T).reshape(len(texts), self.stretches, -1).max(axis=1)

    def _phrases(self, texts: Texts) -> Floats:
        return super().values(texts).reshape(len(texts), self.stretches, -1)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
