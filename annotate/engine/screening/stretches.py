"""Stretches of a text that say nothing: empty talk, text from elsewhere, and strings of keywords.

Each kind is the pool's own language with some cues made likelier and others less so. That gives every word a log
likelihood ratio, and Viterbi's algorithm finds the stretches. They need not be sentences.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.engine.screening.words import Tally, Uses, Words, look_up

# What fewer essays use is not kept, so nothing here is one student's own wording.
KNOWN_BY = 2
# With no dictionary, length says how rare a word or a pair is in the language at large (Zipf's law of abbreviation):
# the fall in its log rate for each usual word's length, and the most that it falls.
WORD_RARITY, PAIR_RARITY = (5.6, 9.0), (4.0, 10.0)
# A word recurs if its essay has it again at more than this distance.
FAR = 15
FEWEST_WORDS = 15
# A longer essay has more room to digress, so its evidence is that of so many words.
LONG_ESSAY = 400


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


class Kind(NamedTuple):
    """`tilts` are by cue, and `lean` is added for every word. All are log odds.

    To begin or end a stretch costs `at_stop` between sentences, and `elsewhere` within one. A real digression shares
    rare words with the rest of its essay, and each of those takes off `echo`.
    """

    tilts: Mapping[str, float]
    lean: float
    at_stop: float
    elsewhere: float
    echo: float


KINDS = {
    "empty": Kind({"keyword": -1.5, "favoured_pair": -2, "long": -1.5}, lean=0, at_stop=2, elsewhere=6, echo=4),
    "foreign": Kind(
        {"keyword": -2, "favoured_pair": -2, "known_pair": -2.5, "long": 1.5}, lean=0.6, at_stop=4, elsewhere=8, echo=7
    ),
    "keywords": Kind(
        {"favoured": 0.5, "widespread": 0.5, "long": 0.5, "avoided_pair": 1.5, "stray": 1.5}
        | {"keyword": -1, "key_pair": -2.5, "recurring": -1},
        lean=0,
        at_stop=2,
        elsewhere=3,
        echo=3.5,
    ),
}


@dataclass(frozen=True)
class Stretches:
    """`offsets` make each kind's chances add up to one. So a missing keyword tells more where the pool has many."""

    phrasing: Phrasing
    offsets: Floats

    @classmethod
    def fit(cls, pool: Words, counted: np.ndarray) -> tuple["Stretches", Floats]:
        """`counted` says of each word whether it is part of the pool. Also returns the pool's own evidence."""
        phrasing = Phrasing.of(pool, counted)
        cues = phrasing.cues(pool, counted)
        stretches = cls(phrasing, np.log(np.exp(_tilts(cues)[counted]).mean(axis=0)))
        return stretches, stretches._evidence(pool, cues)

    def evidence(self, words: Words, counted: np.ndarray) -> Floats:
        """A row for each text, and a column for each of the `KINDS`."""
        return self._evidence(words, self.phrasing.cues(words, counted))

    def _evidence(self, words: Words, cues: Cues) -> Floats:
        kinds, owners, items = list(KINDS.values()), words.stems.owners, words.stem_uses.items
        ratios = _tilts(cues) + (np.array([kind.lean for kind in kinds]) - self.offsets).astype(np.float32)
        by_place = np.array([[kind.elsewhere, kind.at_stop, 0] for kind in kinds], np.float32).T
        costs = by_place[np.where(words.is_first, 2, words.follows_stop)]
        usual_length = self.phrasing.words / self.phrasing.essays

        evidence = []
        paths = likeliest(ratios, costs, words.counts)
        for kind, inside, ratio, cost in zip(kinds, paths.T, ratios.T, costs.T, strict=True):
            echoes = (np.bincount(items, ~inside) > 0)[items] * cues.rare
            gains = inside * (ratio - kind.echo * echoes) - (inside != np.roll(inside, 1)) * cost
            size = words.total(owners, inside)
            # With little else beside it, a stretch is more likely just a weak answer.
            weight = np.sqrt(np.minimum((words.counts - size) / usual_length, 1) + 0.5)
            evidence.append(words.total(owners, gains).clip(0) * (size >= FEWEST_WORDS) * weight)
        return np.column_stack(evidence) / np.maximum(words.counts / LONG_ESSAY, 1)[:, None]


def likeliest(ratios: Floats, costs: Floats, counts: Ints) -> np.ndarray:
    """Viterbi's path through two states, for each column. True is the state that positive `ratios` favour.

    The rows are the words of all texts end to end, and `counts` says how many each text has. To change state just
    before a word takes its `costs`.
    """
    before = _leads(ratios, costs, counts)
    after = _leads(ratios[::-1], np.roll(costs, -1, axis=0)[::-1], counts[::-1])[::-1]
    return before + ratios + after > 0


def _leads(ratios: Floats, costs: Floats, counts: Ints) -> Floats:
    """By how much the words before each one favour that state. All texts advance together, a word at a time."""
    longest_first = np.argsort(-counts, kind="stable")
    unfinished = np.searchsorted(-counts[longest_first], -np.arange(counts.max(initial=0)))
    # The words are laid out by their place in the text, so that each step works on a slice.
    steps = unfinished.cumsum() - unfinished
    places = np.repeat(np.arange(len(steps)), unfinished)
    rows = (counts.cumsum() - counts)[longest_first][np.arange(len(places)) - steps[places]] + places
    ratios, costs = ratios.take(rows, axis=0), costs.take(rows, axis=0)
    leads = np.zeros_like(ratios)
    for last, start, texts in zip(steps.tolist(), steps[1:].tolist(), unfinished[1:].tolist(), strict=False):
        before, here = slice(last, last + texts), slice(start, start + texts)
        leads[here] = np.maximum(np.minimum(leads[before] + ratios[before], costs[here]), -costs[here])
    in_order = np.empty_like(leads)
    in_order[rows] = leads
    return in_order


def _tilts(cues: Cues) -> Floats:
    tilts = np.zeros((len(KINDS), len(cues.long)), np.float32)
    for total, kind in zip(tilts, KINDS.values(), strict=True):
        for name, tilt in kind.tilts.items():
            total += tilt * getattr(cues, name)
    return tilts.T
