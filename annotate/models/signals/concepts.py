"""Which of the ideas that are common in the pool a short answer has, in whatever words."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.features.pool import Pool
from annotate.features.texts import Texts
from annotate.features.usage import KNOWN_BY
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

    def users(self, texts: Texts, writers: Ints) -> Ints:
        """For each concept, how many writers have a phrase that is nearer to it than to any other."""
        nearest = (self._centred_phrases(texts) @ self.centres.astype(np.float32).T).argmax(axis=1)
        pairs = np.unique(np.column_stack([nearest, np.repeat(writers, self.stretches)]), axis=0)
        return np.bincount(pairs[:, 0], minlength=len(self.centres))

    def blended(self, texts: Texts, writers: Ints, is_thin: np.ndarray) -> Self:
        """A concept that `is_thin` may be one student's phrase. It becomes the mean of several writers' nearest."""
        phrases, of_writer = self._centred_phrases(texts), np.repeat(writers, self.stretches)
        centres = self.centres.copy()
        for place, nearness in zip(
            np.flatnonzero(is_thin), centres[is_thin].astype(np.float32) @ phrases.T, strict=True
        ):
            order = np.argsort(-nearness)
            firsts = np.sort(np.unique(of_writer[order], return_index=True)[1])[:KNOWN_BY]
            centres[place] = _unit(phrases[order[firsts]].mean(axis=0)) * (len(firsts) == KNOWN_BY)
        return replace(self, centres=centres)

    def _centred_phrases(self, texts: Texts) -> Floats:
        """A unit vector for each stretch of each text."""
        return _unit(self._phrases(texts) - self.middle).reshape(-1, len(self.middle))

    def _for(self, pool: Texts) -> Self:
        usual = readers.for_pool(pool.texts).meaning
        return replace(self, encoder=(self.encoder or usual.name) if usual else "")

    def _clustered(self, pool: Pool) -> Self:
        from sklearn.cluster import KMeans  # It is slow to import.

        phrases = np.unique(np.concatenate(self._phrases(pool)[:FROM_TEXTS]), axis=0)
        middle = phrases.mean(axis=0)
        clusters = KMeans(min(CONCEPTS, len(phrases)), init="random", n_init=1, max_iter=STEPS, random_state=0)
        centres = _unit(clusters.fit(_unit(phrases - middle)).cluster_centers_).astype(np.float16)
        clustered, writers = replace(super().fitted(pool), middle=middle, centres=centres), np.arange(len(pool))
        return clustered.blended(pool, writers, clustered.users(pool, writers) < KNOWN_BY)

    def _nearness(self, texts: Texts) -> Floats:
        phrases = self._centred_phrases(texts)
        return (phrases @ self.centres.astype(np.float32).T).reshape(len(texts), self.stretches, -1).max(axis=1)

    def _phrases(self, texts: Texts) -> Floats:
        return super().values(texts).reshape(len(texts), self.stretches, -1)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
