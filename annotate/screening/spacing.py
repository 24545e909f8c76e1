"""Something like words, for scripts with no spaces: characters are joined where the pool seldom parts them."""

from dataclasses import dataclass

import numpy as np

from annotate.arrays import Ints
from annotate.screening.words import Tally, Words, look_up

# In Chinese, about this share of the gaps between characters lie within a word.
JOINED_SHARE = 0.4
KNOWN_BY = 3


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
