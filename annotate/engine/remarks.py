"""Which of the scorers' reusable comments fit an essay that nobody read."""

from collections.abc import Sequence

import numpy as np

from annotate.arrays import Bools, Floats
from annotate.engine.features.clauses import weighted
from annotate.engine.features.gram import unit_rows
from annotate.engine.features.pool import Vocabulary
from annotate.engine.features.texts import Texts

NOISE, OF_MEASURES = 0.5, 0.5
# A comment is suggested from the lowest of these estimates at which, with each read left out, its scorers gave it too
# in this share of the cases. It is taken to have been wrong once before, and needs so many cases.
FROM, RIGHT, FEWEST = np.array([0.5, 0.6, 0.7, 0.8]), 0.8, 8


class Remarks:
    """Of the `texts` that were read, by comment: whether each was `given` it, and whether its reader `uses` it at all.

    `scores` are the machine's, by text and trait, and were made without that text's own read.
    """

    def __init__(self, texts: Sequence[str], scores: Floats, given: Bools, uses: Bools) -> None:
        self._vocabulary = Vocabulary.of(Texts(texts).ngrams, 2)
        self._vectors, self._known = unit_rows(weighted(texts, self._vocabulary)), _measures(texts, scores)
        kernel = self._kernel(texts, scores)
        self._duals, self._means, self._from = np.zeros(given.shape), np.zeros(given.shape[1]), np.zeros(given.shape[1])
        for at, rows in enumerate(map(np.flatnonzero, uses.T)):
            own, inverse = given[rows, at], np.linalg.inv(kernel[np.ix_(rows, rows)] + NOISE * np.eye(len(rows)))
            self._means[at] = own.mean()
            self._duals[rows, at] = inverse @ (own - own.mean())
            said = own - self._duals[rows, at] / np.diag(inverse) >= FROM[:, None]
            is_right = (said.sum(axis=1) >= FEWEST) & ((said & own).sum(axis=1) >= RIGHT * (said.sum(axis=1) + 1))
            self._from[at] = np.where(is_right, FROM, np.inf).min()

    def fit(self, texts: Sequence[str], scores: Floats) -> Bools:
        """By text and comment."""
        return self._kernel(texts, scores) @ self._duals + self._means >= self._from

    def _kernel(self, texts: Sequence[str], scores: Floats) -> Floats:
        wording = (unit_rows(weighted(texts, self._vocabulary)) @ self._vectors.T).toarray()
        gaps = (_measures(texts, scores)[:, None] - self._known) / np.maximum(self._known.std(axis=0), 1e-6)
        return wording + OF_MEASURES * np.exp(-(gaps**2).mean(axis=2) / 2)


def _measures(texts: Sequence[str], scores: Floats) -> Floats:
    return np.column_stack([np.log1p(list(map(len, texts))), scores])
