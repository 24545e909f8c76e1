"""Error marks: stretches of an essay that someone marked as wrong, and the tokens that they label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

from annotate.arrays import Ints

# From `start` up to `end`, in code points. An empty span stands for a missing word.
Span = tuple[int, int]

_TOKEN = regex.compile(r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}]]+|\S", regex.V1)


@dataclass(frozen=True)
class Marked:
    """`errors` is None for an essay that nobody marked up: it is unlabelled, not free of errors."""

    text: str
    errors: Sequence[Span] | None = None
    point: int | None = None


def token_spans(text: str) -> Ints:
    """The start and end of each word and punctuation mark."""
    return np.array([match.span() for match in _TOKEN.finditer(text)], int).reshape(-1, 2)


def token_labels(tokens: Ints, errors: Sequence[Span]) -> NDArray[np.bool_]:
    """A token is wrong if an error overlaps it. A missing word marks the next token, or at the end, the last."""
    wrong = np.zeros(len(tokens), bool)
    for start, end in errors if len(tokens) else ():
        first = int(np.searchsorted(tokens[:, 1], start, side="right"))
        beyond = int(np.searchsorted(tokens[:, 0], end))
        wrong[min(first, len(tokens) - 1) : max(beyond, first + 1)] = True
    return wrong
