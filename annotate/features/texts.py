"""Texts with the features that depend on nothing but each text itself."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from annotate.arrays import Floats, Ints
from annotate.features import counts, ngrams, tokens
from annotate.features.ngrams import Bag

# Texts are worked through in pieces of this size, which bounds memory and fits the processor's cache.
CHUNK_CHARACTERS = 300_000


@dataclass(frozen=True)
class Parts:
    words: Bag
    pairs: Bag
    characters: Bag
    counts: pd.DataFrame


class Texts:
    """Each feature is worked out when it is first asked for, and kept. Costly ones go in the folder `cache` too."""

    def __init__(self, texts: Sequence[str], cache: Path | None = None) -> None:
        self.texts = [tokens.normalise(text) for text in texts]
        self.cache = cache
        self.from_networks: dict[str, Floats] = {}
        self._origin: tuple[Texts, Ints] | None = None

    @classmethod
    def part_of(cls, whole: "Texts", rows: Ints) -> Self:
        """The same as new texts made of these rows, but cut from the features of the whole."""
        part = cls([], whole.cache)
        part.texts, part._origin = [whole.texts[row] for row in rows], (whole, rows)
        return part

    @classmethod
    def joined(cls, several: Sequence["Texts"]) -> Self:
        whole = cls([], several[0].cache)
        whole.texts = [text for texts in several for text in texts.texts]
        return whole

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
        counts.count(texts, words),
    )
