"""Texts cut into stretches of a few words, each short enough to make one point."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import regex
from scipy import sparse

from annotate.arrays import Ints
from annotate.domain import Span
from annotate.engine.features.pool import Vocabulary
from annotate.engine.features.texts import Texts

# A shorter clause joins its neighbour. A longer one is read through windows of that size, which overlap by half.
FEWEST_WORDS, MOST_WORDS = 4, 14
CLAUSES_AT_ONCE = 5000

# Where no spaces are written, two characters count as a word.
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}\p{P}*|[^\s\p{Han}\p{Hiragana}\p{Katakana}]{1,40}")
_ENDS = frozenset(".!?;,。、，；！？।؟،")


def spans(text: str) -> list[Span]:
    """At least one."""
    parts: list[list[Span]] = [[]]
    for word in _WORD.finditer(text):
        parts[-1].append(word.span())
        if word[0][-1] in _ENDS and len(parts[-1]) >= FEWEST_WORDS:
            parts.append([])
    if len(parts) > 1 and len(parts[-1]) < FEWEST_WORDS:
        parts[-2:] = [parts[-2] + parts[-1]]
    step = MOST_WORDS // 2
    windows = (words[at : at + MOST_WORDS] for words in parts for at in range(0, max(len(words) - step, 1), step))
    return [(words[0][0], words[-1][1]) for words in windows if words] or [(0, 0)]


@dataclass(frozen=True)
class Clauses:
    """`matrix` has a row for each, with the idf of each n-gram that it has. Text i has those from `firsts[i]` on."""

    spans: list[Span]
    firsts: Ints
    matrix: sparse.csr_array

    @classmethod
    def of(cls, texts: Sequence[str], vocabulary: Vocabulary) -> "Clauses":
        by_text = list(map(spans, texts))
        words = [text[start:end] for text, own in zip(texts, by_text, strict=True) for start, end in own]
        pieces = [
            weighted(words[at : at + CLAUSES_AT_ONCE], vocabulary) for at in range(0, len(words), CLAUSES_AT_ONCE)
        ]
        firsts = np.cumsum([0, *map(len, by_text)])[:-1]
        return cls(list(chain(*by_text)), firsts, sparse.vstack(pieces or [weighted([], vocabulary)], format="csr"))

    @property
    def owners(self) -> Ints:
        """For each clause, its text."""
        return np.repeat(np.arange(len(self.firsts)), np.diff(self.firsts, append=len(self.spans)))

    def best(self, values: np.ndarray) -> list[Span]:
        """Of each text, the clause with the highest of these."""
        return [self.spans[at] for at in np.lexsort((-values, self.owners))[self.firsts]]


def weighted(texts: Sequence[str], vocabulary: Vocabulary) -> sparse.csr_array:
    counts = Texts(texts).ngrams.over(vocabulary.keys)
    return sparse.csr_array((vocabulary.idf[counts.indices], counts.indices, counts.indptr), counts.shape)
