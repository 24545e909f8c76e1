"""Error marks: stretches of an essay that someone marked as wrong, and the tokens that they label."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
import regex
from numpy.typing import NDArray

from annotate.arrays import Ints
from annotate.errors import AnnotateError

# From `start` up to `end`, in code points. An empty span stands for a missing word.
Span = tuple[int, int]

MIN_MARKED = 20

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


def joined_spans(tokens: Ints, wrong: NDArray[np.bool_]) -> list[Span]:
    """A span for each run of wrong tokens."""
    starts, ends = np.flatnonzero(np.diff(wrong, prepend=False, append=False)).reshape(-1, 2).T
    return list(zip(tokens[starts, 0].tolist(), tokens[ends - 1, 1].tolist(), strict=True))


def merged(errors: Sequence[Span], length: int) -> tuple[Span, ...]:
    """In order, with those that overlap made one."""
    kept: list[Span] = []
    for start, end in sorted(errors):
        if not 0 <= start <= end <= length:
            raise AnnotateError("A mark lies outside the essay, so nothing was saved.")
        if kept and start <= kept[-1][1]:
            start, end = kept[-1][0], max(end, kept.pop()[1])
        kept.append((start, end))
    return tuple(kept)


def pieces(text: str, errors: Sequence[Span]) -> list[tuple[str, bool]]:
    """The whole text in stretches, each with whether it is an error."""
    edges = [0, *chain.from_iterable(merged(errors, len(text))), len(text)]
    return [(text[start:end], place % 2 == 1) for place, (start, end) in enumerate(pairwise(edges))]


def check_enough_marked(essays: Sequence[Marked]) -> None:
    if (count := sum(bool(essay.errors) for essay in essays)) < MIN_MARKED:
        raise AnnotateError(
            f"A detector needs at least {MIN_MARKED} essays with errors marked, as in 'She [[go]] home', "
            f"and hundreds to be good. These have {count}."
        )
