"""Texts with the features that depend on nothing but each text itself."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from annotate.arrays import Floats, Ints
from annotate.engine.features import ngrams, tokens
from annotate.engine.features.ngrams import Bag

# Texts are worked through in pieces of this size, which bounds memory and fits the processor's cache.
CHUNK_CHARACTERS = 300_000

Numbers = Mapping[str, Floats]
Made = TypeVar("Made")


@dataclass(frozen=True)
class Parts:
    words: Bag
    pairs: Bag
    characters: Bag
    counts: pd.DataFrame


class Texts:
    """Each feature is worked out when it is first asked for, and kept. Costly ones go in the folder `cache` too.

    `outside` has numbers that came with the texts, by the name of their signal. A gap is NaN.
    """

    def __init__(self, texts: Sequence[str], cache: Path | None = None, outside: Numbers | None = None) -> None:
        self.as_written = texts
        self.texts = [tokens.normalise(text) for text in texts]
        self.cache = cache
        self.outside = outside or {}
        self.from_networks: dict[str, Floats] = {}
        self._kept: dict[object, Any] = {}
        self._origin: tuple[Texts, Ints] | None = None

    @classmethod
    def part_of(cls, whole: "Texts", rows: Ints) -> Self:
        """The same as new texts made of these rows, but cut from the features of the whole."""
        part = cls([], whole.cache, {name: numbers[rows] for name, numbers in whole.outside.items()})
        part.texts, part._origin = [whole.texts[row] for row in rows], (whole, rows)
        part.as_written = [whole.as_written[row] for row in rows]
        return part

    @classmethod
    def joined(cls, several: Sequence["Texts"]) -> Self:
        whole = cls([], several[0].cache)
        whole.texts = [text for texts in several for text in texts.texts]
        whole.as_written = [text for texts in several for text in texts.as_written]
        names = {name for texts in several for name in texts.outside}
        whole.outside = {name: np.concatenate([texts.numbers(name) for texts in several]) for name in names}
        return whole

    def numbers(self, signal: str) -> Floats:
        return self.outside.get(signal, np.full(len(self), np.nan))

    def kept(self, key: object, make: Callable[[], Made]) -> Made:
        """For what a signal works out from these texts, and needs again in every round."""
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def digests(self) -> Ints:
        hashes = (hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in self.texts)
        return np.frombuffer(b"".join(hashes), "<u8")

    @cached_property
    def parts(self) -> Parts:
        if self._origin:
            whole, rows = self._origin[0].parts, self._origin[1]
            return Parts(
                whole.words.take(rows),
                whole.pairs.take(rows),
                whole.characters.take(rows),
                whole.counts.iloc[rows].reset_index(drop=True),
            )
        pieces = [_parts(chunk) for chunk in self._chunks()]
        return Parts(
            ngrams.stack([piece.words for piece in pieces]),
            ngrams.stack([piece.pairs for piece in pieces]),
            ngrams.stack([piece.characters for piece in pieces]),
            pd.concat([piece.counts for piece in pieces], ignore_index=True),
        )

    @cached_property
    def ngrams(self) -> Bag:
        """Word 1-2-grams and character 3-4-grams."""
        return ngrams.merge([self.parts.words, self.parts.pairs, self.parts.characters])

    @cached_property
    def tagged_ngrams(self) -> Bag:
        """Those, and part-of-speech 2-3-grams: the features of Miel's engine."""
        if self._origin:
            return self._origin[0].tagged_ngrams.take(self._origin[1])
        tags = ngrams.stack([ngrams.count(tokens.tags(chunk), [2, 3], salt=3) for chunk in self._chunks()])
        return ngrams.merge([self.ngrams, tags])

    def _chunks(self) -> Iterator[list[str]]:
        start = size = 0
        for end, text in enumerate(self.texts):
            if size > CHUNK_CHARACTERS:
                yield self.texts[start:end]
                start, size = end, 0
            size += len(text)
        yield self.texts[start:]


def _parts(texts: list[str]) -> Parts:
    words = tokens.words(texts)
    return Parts(
        ngrams.count(words, [1], salt=1),
        ngrams.count(words, [2], salt=1),
        ngrams.count(tokens.characters(texts), [3, 4], salt=2),
        tokens.count(texts, words),
    )
