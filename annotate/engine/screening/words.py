"""Essays as runs of words, and what the pool counted of them."""

import unicodedata
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from annotate.arrays import Floats, Ints
from annotate.engine.features import ngrams, tokens
from annotate.engine.features.tokens import SENTENCE_ENDS, Symbols
from annotate.engine.sampling import identity

# A word's start stands for its inflections, and for most of its misspellings.
STEM_LETTERS = 4
# In Chinese, about this share of the gaps between characters lie within a word.
JOINED_SHARE = 0.4
KNOWN_BY = 3


class Words:
    """Case and punctuation are left out. Unlike the models, this sees repeated passages.

    A character of a script with no spaces is a word, which `may_join` one such just before it.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self._written, self._uses = texts, dict[int, Uses]()
        self.texts = [text if text.isascii() else unicodedata.normalize("NFKC", text) for text in texts]
        found = tokens.words(self.texts)
        is_word = found.each(lambda token: token[0].isalnum()).astype(bool)
        self.counts = np.bincount(found.owners[is_word], minlength=len(texts))
        self.symbols = Symbols(found.codes[is_word], self.counts)
        self.letters = found.each(len)[is_word]
        self.follows_stop = np.diff(found.each(SENTENCE_ENDS.__contains__).cumsum()[is_word], prepend=0) > 0
        unspaced = found.each(tokens.is_unspaced).astype(bool)
        self.may_join = (unspaced & np.roll(unspaced, 1))[is_word]
        stems = found.each(lambda token: zlib.crc32(token.lower()[:STEM_LETTERS].encode(errors="replace")) >> 1)
        self.stems = Symbols(stems[is_word].astype(np.uint32), self.counts)
        self.may_join &= ~self.is_first

    def __len__(self) -> int:
        return len(self.texts)

    def joined(self, joins: np.ndarray) -> "Words":
        """The same texts, where each of these words is one with the word before it."""
        starts, whole = np.flatnonzero(~joins), Words([])
        whole.texts, whole._written = self.texts, self._written
        whole.counts = np.bincount(self.stems.owners[starts], minlength=len(self))
        whole.symbols = Symbols(np.add.reduceat(self.symbols.codes, starts, dtype=np.uint32), whole.counts)
        whole.stems = Symbols(np.add.reduceat(self.stems.codes, starts, dtype=np.uint32), whole.counts)
        whole.letters = np.add.reduceat(self.letters, starts)
        whole.follows_stop, whole.may_join = self.follows_stop[starts], self.may_join[starts]
        return whole

    def total(self, owners: Ints, values: ArrayLike) -> Floats:
        return np.bincount(owners, np.asarray(values, float), len(self)).astype(float)

    def runs(self, size: int) -> tuple[Ints, Ints]:
        """Every run of so many words, in order: the text that it is in, and its hash."""
        found = ngrams.occurrences(self.symbols, [size], salt=1)
        return (found & np.uint64(2**32 - 1)).astype(int), (found >> np.uint64(32)).astype(np.uint32)

    def stem_runs(self, size: int) -> tuple[Ints, Ints]:
        """Every run of so many stems, in order: the place of its last word, and its hash."""
        owners = self.stems.owners
        ends = np.flatnonzero(owners[: 1 - size] == owners[size - 1 :]) + size - 1
        return ends, (ngrams.occurrences(self.stems, [size], salt=1) >> np.uint64(32)).astype(np.uint32)

    def uses(self, size: int) -> "Uses":
        """Of the runs of so many words."""
        if size not in self._uses:
            self._uses[size] = Uses.of(*self.runs(size))
        return self._uses[size]

    @property
    def pairs(self) -> "Uses":
        return self.uses(2)

    @property
    def triples(self) -> "Uses":
        return self.uses(3)

    @cached_property
    def identities(self) -> list[bytes]:
        return list(map(identity, self._written))

    @property
    def digests(self) -> Ints:
        return np.frombuffer(b"".join(each[:8] for each in self.identities), "<u8")

    @cached_property
    def singles(self) -> "Uses":
        return Uses.of(self.symbols.owners, self.symbols.codes)

    @cached_property
    def stem_pairs(self) -> "Uses":
        """Of the pair that ends with each word. A text's first word has none, which is the key 0."""
        ends, found = self.stem_runs(2)
        keys = np.zeros(len(self.letters), np.uint32)
        keys[ends] = found
        return Uses.of(self.stems.owners, keys)

    @property
    def is_first(self) -> np.ndarray:
        return np.diff(self.stems.owners, prepend=-1) != 0

    @cached_property
    def stem_uses(self) -> "Uses":
        return Uses.of(self.stems.owners, self.stems.codes)


@dataclass(frozen=True)
class Uses:
    """Each distinct item of each text: where it `first` occurs among all occurrences, and how many `times`.

    `order` has the places of all occurrences, item by item.
    """

    owners: Ints
    keys: Ints
    first: Ints
    times: Ints
    order: Ints

    @classmethod
    def of(cls, owners: Ints, keys: Ints) -> "Uses":
        """In the order of keys, in which they are quickest to look up. The occurrences come text by text."""
        both = np.sort(keys.astype(np.uint64) << np.uint64(32) | np.arange(len(keys), dtype=np.uint64))
        order, ordered = both.astype(np.int32), (both >> np.uint64(32)).astype(np.uint32)
        texts, is_new = owners[order], np.ones(len(keys), bool)
        is_new[1:] = (ordered[1:] != ordered[:-1]) | (texts[1:] != texts[:-1])
        starts = np.flatnonzero(is_new)
        times = np.diff(starts, append=len(keys)).astype(np.int32)
        return cls(texts[starts].astype(int), ordered[starts], order[starts], times, order)

    @property
    def last(self) -> Ints:
        return self.order[self.times.cumsum() - 1]

    @cached_property
    def items(self) -> Ints:
        """For each occurrence, its item."""
        items = np.zeros(len(self.order), np.int32)
        items[self.order] = np.repeat(np.arange(len(self.times)), self.times)
        return items


@dataclass(frozen=True)
class Tally:
    """For each of the sorted `keys`: how many of the pool's essays use it, and how often in all.

    What is in under `fewest` essays counts as being in none.
    """

    keys: Ints
    essays: Ints
    times: Floats
    fewest: int = 1

    @classmethod
    def of(cls, uses: Uses, counted: np.ndarray, fewest: int = 1) -> "Tally":
        """`counted` says of each text whether it is part of the pool."""
        kept = counted[uses.owners]
        keys, places, essays = np.unique(uses.keys[kept], return_inverse=True, return_counts=True)
        times, known = np.bincount(places, uses.times[kept], len(keys)).astype(float), essays >= fewest
        return cls(keys[known], essays[known], times[known], fewest)

    def other_essays(self, uses: Uses, members: np.ndarray) -> Floats:
        """An essay of the pool does not vouch for itself, so it is judged just as a new one is."""
        others = look_up(self.keys, self.essays, uses.keys) - members[uses.owners]
        return others * (others >= self.fewest)


def look_up(keys: Ints, values: ArrayLike, wanted: Ints, missing: float = 0) -> Floats:
    """`keys` are sorted."""
    places = np.searchsorted(keys, wanted)
    return np.where(np.append(keys, -1)[places] == wanted, np.append(values, missing)[places], missing)


@dataclass(frozen=True)
class Spacing:
    """Hashes of the pairs of characters that are joined."""

    pairs: Ints

    @classmethod
    def of(cls, pool: Words, counted: np.ndarray) -> "Spacing":
        """`counted` says of each text whether it is part of the pool."""
        gaps = np.flatnonzero(pool.may_join & counted[pool.stems.owners])
        if not len(gaps):
            return cls(np.zeros(0, np.uint32))
        singles, pairs = Tally.of(pool.stem_uses, counted), Tally.of(pool.stem_pairs, counted)
        keys = pool.stem_pairs.keys[pool.stem_pairs.items[gaps]]
        times = look_up(singles.keys, singles.times, pool.stems.codes)
        together = look_up(pairs.keys, pairs.times * (pairs.essays >= KNOWN_BY), keys)
        bonds = together / np.sqrt(times[gaps - 1] * times[gaps])
        return cls(np.unique(keys[bonds > np.quantile(bonds, 1 - JOINED_SHARE)]))

    def __call__(self, words: Words) -> Words:
        if not len(self.pairs):
            return words
        uses = words.stem_pairs
        return words.joined(words.may_join & np.isin(uses.keys, self.pairs)[uses.items])
