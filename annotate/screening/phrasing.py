"""What the pool's usage says of each word of a text, in its place."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotate.arrays import Floats
from annotate.screening.words import Tally, Uses, Words, look_up

# What fewer essays use is not kept, so nothing here is one student's own wording.
KNOWN_BY = 2
# With no dictionary, length says how rare a word or a pair is in the language at large (Zipf's law of abbreviation):
# the fall in its log rate for each usual word's length, and the most that it falls.
WORD_RARITY, PAIR_RARITY = (5.6, 9.0), (4.0, 10.0)
# A word recurs if its essay has it again at more than this distance.
FAR = 15


class Cues(NamedTuple):
    """Each is from 0 to 1, for every word. A word's pair is the one that ends with it."""

    favoured: Floats  # The pool uses the word more than its length suggests.
    keyword: Floats  # Far more.
    favoured_pair: Floats
    key_pair: Floats
    known_pair: Floats
    avoided_pair: Floats  # Fewer use the pair than would by chance.
    widespread: Floats  # It is long, and in many essays.
    stray: Floats  # Such a word, after one that it seldom follows.
    recurring: Floats  # It is long, and in another part of its essay too.
    long: Floats
    rare: Floats


@dataclass(frozen=True)
class Phrasing:
    """Counts of stems and of their pairs, in so many `essays` of so many `words` in all."""

    essays: int
    words: int
    usual_letters: float
    singles: Tally
    pairs: Tally

    @classmethod
    def of(cls, pool: Words, counted: np.ndarray) -> "Phrasing":
        """`counted` says of each word whether it is part of the pool."""
        essays, letters = len(np.unique(pool.stems.owners[counted])), float(pool.letters[counted].mean())
        singles, pairs = _shared(pool.stem_uses, counted), _shared(pool.stem_pairs, counted)
        return cls(essays, int(counted.sum()), letters, singles, pairs)

    def cues(self, words: Words, counted: np.ndarray) -> Cues:
        """A word that was `counted` does not vouch for itself, so it is judged just as a new one is."""
        singles, uses, has_pair = self.singles, words.stem_uses, ~words.is_first
        users = _other_users(singles, uses, counted)
        pair_users = _other_users(self.pairs, words.stem_pairs, counted) * has_pair
        times_each = look_up(singles.keys, singles.times / singles.essays, uses.keys).astype(np.float32)[uses.items]
        rate = (users * times_each + 0.5) / self.words
        spread = np.log((users + 0.5) / self.essays)
        length = (words.letters + 1).astype(np.float32) / (self.usual_letters + 1)
        pair_length = length + np.roll(length, 1)
        places = np.arange(len(users), dtype=np.int32)
        reach = np.maximum(places - uses.first[uses.items], uses.last[uses.items] - places)

        keyness = np.log(rate) + np.minimum(WORD_RARITY[0] * length, WORD_RARITY[1])
        pair_rate = (pair_users + 0.01) / self.words
        pair_keyness = np.log(pair_rate) + np.minimum(PAIR_RARITY[0] * pair_length, PAIR_RARITY[1])
        by_chance = -self.essays * np.expm1(-rate * np.roll(rate, 1) * self.words / self.essays)
        seldom_follows = _ramp(np.log((users + 1) / (pair_users + 0.5)), 1.5, 4.5)
        long = _ramp(length, 1, 1.6)
        return Cues(
            favoured=_ramp(keyness, -0.5, 1.5) * (users > 0),
            keyword=_ramp(keyness, 1, 3) * (users > 0),
            favoured_pair=_ramp(pair_keyness, -1, 1) * (pair_users > 0),
            key_pair=_ramp(pair_keyness, 0.5, 2.5) * (pair_users > 0),
            known_pair=np.sign(pair_users),
            avoided_pair=_ramp(np.log((by_chance + 0.5) / (pair_users + 0.5)), 0, 2) * has_pair,
            widespread=_ramp(spread, -3, -1) * long,
            stray=_ramp(spread, -3.75, -2.25) * long * seldom_follows * has_pair,
            recurring=(reach > FAR) * long,
            long=long,
            rare=_ramp(-spread, 2, 4.5),
        )


def _shared(uses: Uses, counted: np.ndarray) -> Tally:
    times = np.bincount(uses.items, counted, len(uses.keys))
    keys, places, essays = np.unique(uses.keys[times > 0], return_inverse=True, return_counts=True)
    shared = essays >= KNOWN_BY
    return Tally(keys[shared], essays[shared], np.bincount(places, times[times > 0]).astype(float)[shared])


def _other_users(tally: Tally, uses: Uses, counted: np.ndarray) -> Floats:
    """For each word, how many other essays have its item."""
    is_own = np.bincount(uses.items, counted, len(uses.keys)) > 0
    others = (look_up(tally.keys, tally.essays, uses.keys) - is_own).astype(np.float32)
    return (others * (others >= KNOWN_BY))[uses.items]


def _ramp(values: Floats, low: float, high: float) -> Floats:
    return ((values - low) / (high - low)).clip(0, 1)
