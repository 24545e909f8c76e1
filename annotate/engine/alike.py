"""Texts of one kind: the commonest among some, and those that resemble a few."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from annotate.arrays import Ints
from annotate.engine.features.clauses import weighted
from annotate.engine.features.gram import unit_rows
from annotate.engine.features.pool import Vocabulary
from annotate.engine.features.texts import Texts
from annotate.engine.grouping import Answers

# Two texts are of a kind if they are more alike than this share of the pairs, and have this cosine at least.
USUAL, LEAST = 0.9, 0.15
TWIN, SAYS_THE_SAME = 0.85, 0.45


def of_one_kind(few: Sequence[str], others: Sequence[str]) -> list[int]:
    """The rows of the `others` that are a twin of one of the `few`, or like two of them that are like each other."""
    if not others:
        return []
    vectors = unit_vectors([*few, *others])
    among, cosines = np.split((vectors @ vectors[: len(few)].T).toarray(), [len(few)])
    alike = max(float(np.quantile(cosines, USUAL)), LEAST)
    is_like, pairs = (cosines >= alike).astype(int), (among >= alike) & ~np.eye(len(few), dtype=bool)
    return np.flatnonzero((cosines.max(axis=1) >= TWIN) | ((is_like @ pairs) * is_like).any(axis=1)).tolist()


def commonest(texts: Sequence[str], students: Ints, most: int) -> list[tuple[int, int]]:
    """Of short answers that several students gave in some words: the row of the most typical, and how many."""
    answers, found = Answers(texts), list[tuple[int, int]]()
    same = answers.essentials[:, None] == answers.essentials
    is_like = ((answers.vectors @ answers.vectors.T).toarray() >= SAYS_THE_SAME) & same | np.eye(len(texts), dtype=bool)
    left = students.copy()
    while len(found) < most and (counts := (is_like @ left) * (left > 0)).max() > 1:
        row = int(np.lexsort((-left, -counts))[0])
        found.append((row, int(counts[row])))
        left[is_like[row]] = 0
    return found


def unit_vectors(texts: Sequence[str]) -> sparse.csr_array:
    return unit_rows(weighted(texts, Vocabulary.of(Texts(texts).ngrams, 1)))
