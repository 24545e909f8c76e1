"""Which scored answers go into the prompt for another."""

from collections.abc import Sequence

import numpy as np

from annotate.engine.features.clauses import weighted
from annotate.engine.features.gram import unit_rows
from annotate.engine.features.pool import Vocabulary
from annotate.engine.features.texts import Texts

# A text with such a cosine is a twin. It would give the score away, and the model would then look better than it is.
TWIN = 0.85
# A prompt has no more of the likest answers than this, and their characters and the anchors' are limited too.
MOST_LIKE, LIKE_CHARACTERS, ANCHOR_CHARACTERS = 4, 4000, 8000


class Shelf:
    """Scored texts, of which the first so many are `anchors`."""

    def __init__(self, texts: Sequence[str], anchors: int) -> None:
        self._anchors, self._lengths = anchors, list(map(len, texts))
        if texts:
            self._vocabulary = Vocabulary.of(Texts(texts).ngrams, 1)
            self._vectors, self._digests = unit_rows(weighted(texts, self._vocabulary)).T.tocsr(), Texts(texts).digests

    def for_each(self, texts: Sequence[str]) -> list[list[int]]:
        """By their places here: the anchors, and then the likest. No text gets itself or a twin."""
        if not (self._lengths and texts):
            return [[] for _ in texts]
        cosines = (unit_rows(weighted(texts, self._vocabulary)) @ self._vectors).toarray()
        cosines[Texts(texts).digests[:, None] == self._digests] = 1
        chosen = []
        for own in cosines:
            allowed = np.flatnonzero(own < TWIN)
            anchors, others = allowed[allowed < self._anchors], allowed[allowed >= self._anchors]
            likest = others[np.argsort(-own[others], kind="stable")[:MOST_LIKE]]
            chosen.append(self._within(anchors, ANCHOR_CHARACTERS) + self._within(likest, LIKE_CHARACTERS))
        return chosen

    def _within(self, places: np.ndarray, room: int) -> list[int]:
        kept = []
        for place in places.tolist():
            if self._lengths[place] <= room:
                kept.append(place)
                room -= self._lengths[place]
        return kept
