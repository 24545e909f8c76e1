"""Is an essay in the pool's language, with its words in some order, and about what the others are about?"""

from collections import Counter
from dataclasses import dataclass
from itertools import compress

import numpy as np

from annotate import parallel
from annotate.arrays import Floats, Ints
from annotate.engine.features import ngrams, tokens
from annotate.engine.screening.words import Tally, Uses, Words, look_up

# Everyday words are in so many of the pool's essays. A foreign text has under this part of their usual share.
EVERYDAY_SHARE, FOREIGN_BELOW = 0.2, 0.35
# A few words may well have no everyday one. They are foreign if other essays use under this share of them.
KNOWN_BELOW = 0.4
# A shuffled text has under this part of the usual order, and is so many usual deviations from it.
SHUFFLED_BELOW, SHUFFLED_DEVIATIONS = 0.4, 3.0
# The pool's spelling is the letter pairs that make up so much of its text. Other languages share most of them.
SPELLING_MASS, NOISE_BELOW = 0.99, 0.67
SPELLING_ESSAYS, SPELLING_CHARACTERS = 200, 1_500_000
COMMON_SHARE = 0.05
# A word counts as a keyword from the first of these lengths, and fully at the second.
KEYWORD_LETTERS = (3.5, 6.5)
# A longer essay is likelier to use a word, but less than in proportion.
LENGTH_POWER = 0.7
NEVER_CERTAIN = 0.98

# From a logistic regression on ASAP prompts 3, 6 and 7 and two of ELLIPSE's. The first two work as a pair: missing
# the keywords that everyone uses tells, while missing the optional ones is only a plain style.
WEIGHTS = np.array([4.58, -3.79, 0.81, -0.52, -1.2])
CLIP = 10.0


@dataclass(frozen=True)
class Usage:
    essays: int
    singles: Tally
    pairs: Tally

    def everyday_share(self, words: Words) -> Floats:
        uses = words.singles
        everyday = look_up(self.singles.keys, self.singles.essays, uses.keys) >= EVERYDAY_SHARE * self.essays
        return words.total(uses.owners, uses.times * everyday) / np.maximum(words.counts, 1)

    def known_share(self, words: Words, members: np.ndarray) -> Floats:
        uses = words.singles
        is_known = self.singles.other_essays(uses, members) > 0
        return words.total(uses.owners, np.where(is_known, uses.times, 0)) / np.maximum(words.counts, 1)

    def order(self, words: Words, members: np.ndarray) -> Floats:
        """The mean log ratio of how many others use each pair of words, to how many would by chance."""
        pairs, total = words.pairs, self.singles.times.sum()
        rates = look_up(self.singles.keys, self.singles.times, words.symbols.codes) / total
        left = np.flatnonzero(np.diff(words.symbols.owners) == 0)[pairs.first]
        by_chance = -self.essays * np.expm1(-rates[left] * rates[left + 1] * total / self.essays)
        ratios = np.log((self.pairs.other_essays(pairs, members) + 0.5) / (by_chance + 0.5))
        return words.total(pairs.owners, ratios) / np.maximum(words.counts - 1, 1)


@dataclass(frozen=True)
class Language:
    usage: Usage
    usual_share: float
    usual_order: float
    order_spread: float
    usual_length: float
    letters: frozenset[str]
    spelling: Ints

    @classmethod
    def of(cls, pool: Words, counted: np.ndarray, fewest: int = 1) -> "Language":
        """It keeps only what is in the `fewest` essays, or more."""
        usage = Usage(
            int(counted.sum()), Tally.of(pool.singles, counted, fewest), Tally.of(pool.pairs, counted, fewest)
        )
        order, share = usage.order(pool, counted)[counted], usage.everyday_share(pool)[counted]
        some = next(
            parallel.batches_by_size(compress(pool.texts, counted), len, SPELLING_ESSAYS, SPELLING_CHARACTERS), []
        )
        keys, times = np.unique(_letter_pairs(" ".join(some)), return_counts=True)
        commonest = np.argsort(-times, kind="stable")
        spelling = keys[commonest[times[commonest].cumsum() <= SPELLING_MASS * times.sum()]]
        letters = Counter(letter for text in some for letter in set(text.lower()))
        if fewest > 1:
            pairs, essays = np.unique(np.concatenate([np.unique(_letter_pairs(t)) for t in some]), return_counts=True)
            spelling = spelling[np.isin(spelling, pairs[essays >= fewest])]
        known_letters = frozenset(letter for letter, essays in letters.items() if essays >= fewest)
        usual_share, usual_order, length = (float(np.median(each)) for each in (share, order, pool.counts[counted]))
        spread = 1.48 * float(np.median(np.abs(order - usual_order)))
        return cls(usage, usual_share, usual_order, spread, length, known_letters, spelling)

    def is_strange(self, words: Words) -> np.ndarray:
        """Either another language, or noise."""
        return self.usage.everyday_share(words) < FOREIGN_BELOW * self.usual_share

    def is_unknown(self, words: Words, members: np.ndarray) -> np.ndarray:
        return self.usage.known_share(words, members) < KNOWN_BELOW

    def is_noise(self, text: str) -> bool:
        """For a strange text: it has the pool's letters, but not its spelling."""
        letters = [letter in self.letters for letter in text.lower() if letter.isalpha()]
        return 2 * sum(letters) >= len(letters) and np.isin(_letter_pairs(text), self.spelling).mean() < NOISE_BELOW

    def is_shuffled(self, words: Words, members: np.ndarray) -> np.ndarray:
        spread = self.order_spread * np.maximum(self.usual_length / np.maximum(words.counts, 1), 1) ** 0.25
        limit = np.minimum(SHUFFLED_BELOW * self.usual_order, self.usual_order - SHUFFLED_DEVIATIONS * spread)
        return self.usage.order(words, members) < limit


def _letter_pairs(text: str) -> Ints:
    return ngrams.occurrences(tokens.characters([" ".join(text.split())]), [2], salt=2)


# Is an essay about what the others are about?
# With no dictionary, keywords are told from grammar words by their length: a word that is both common and long is
# common because of the topic. Five measures of how far an essay lies from the pool are each compared with those of
# essays of its length, and then weighed together.


@dataclass(frozen=True)
class Vocabulary:
    essays: int
    usual_length: float
    stems: Tally
    pairs: Tally
    common: Ints
    common_letters: Floats

    @classmethod
    def of(cls, pool: Words, counted: np.ndarray, fewest: int) -> "Vocabulary":
        stems, uses = Tally.of(pool.stem_uses, counted, fewest), pool.stem_uses
        common = np.flatnonzero(stems.essays >= COMMON_SHARE * counted.sum())
        columns = look_up(stems.keys[common], np.arange(len(common)), uses.keys, len(common)).astype(int)
        letters = (
            np.bincount(columns, pool.letters[uses.first], len(common) + 1)[:-1] / np.bincount(columns)[: len(common)]
        )
        usual_length = float(np.median(pool.counts[counted]))
        return cls(int(counted.sum()), usual_length, stems, Tally.of(pool.pairs, counted, fewest), common, letters)

    def distances(self, words: Words, members: np.ndarray) -> Floats:
        uses, length = words.stem_uses, np.maximum(words.counts, 1)[:, None]
        columns = look_up(self.stems.keys[self.common], np.arange(len(self.common)), uses.keys, -1).astype(int)
        times = np.zeros((len(words), len(self.common) + 1))
        times[uses.owners, columns] = uses.times
        times, keyness = times[:, :-1], _keyness(self.common_letters)

        share = np.minimum(self.stems.essays[self.common] / self.essays, NEVER_CERTAIN)
        expected = 1 - (1 - share) ** (length / self.usual_length) ** LENGTH_POWER
        surprise = -np.log1p(-NEVER_CERTAIN * expected)
        missed = [((times == 0) * each) @ keyness / (each @ keyness + 1e-9) for each in (surprise, expected)]

        usual_rates = self.stems.times[self.common] / self.stems.times.sum()
        underused = np.linalg.norm(np.maximum(np.sqrt(usual_rates) - np.sqrt(times / length), 0), axis=1)

        def familiarity(tally: Tally, of: Uses, weights: Floats) -> Floats:
            shares = np.log((tally.other_essays(of, members) + 0.5) / self.essays)
            return words.total(of.owners, weights * shares) / (words.total(of.owners, weights) + 1)

        keywords = familiarity(self.stems, uses, uses.times * _keyness(words.letters[uses.first]))
        phrases = familiarity(self.pairs, words.pairs, np.ones(len(words.pairs.keys)))
        return np.column_stack([*missed, underused, keywords, phrases])


@dataclass(frozen=True)
class Topic:
    vocabulary: Vocabulary
    lengths: tuple[int, int]
    by_length: Floats
    spread: Floats

    @classmethod
    def of(cls, pool: Words, counted: np.ndarray, fewest: int = 1) -> "Topic":
        vocabulary, counts = Vocabulary.of(pool, counted, fewest), pool.counts[counted]
        distances, design = vocabulary.distances(pool, counted)[counted], _design(counts)
        by_length = np.linalg.lstsq(design, distances, rcond=1e-6)[0]
        by_length[0] += np.median(distances - design @ by_length, axis=0)
        spread = 1.48 * np.median(np.abs(distances - design @ by_length), axis=0) + 1e-3
        return cls(vocabulary, (counts.min(), counts.max()), by_length, spread)

    def is_off(self, words: Words, members: np.ndarray, limit: float) -> tuple[np.ndarray, np.ndarray]:
        """By all five measures, and by the four that shuffling does not move."""
        usual = _design(words.counts.clip(*self.lengths)) @ self.by_length
        unusual = (self.vocabulary.distances(words, members) - usual) / self.spread
        weighed = unusual.clip(-CLIP, CLIP) * WEIGHTS
        return weighed.sum(axis=1) > limit, weighed[:, :-1].sum(axis=1) > limit


def _keyness(letters: Floats) -> Floats:
    """Where a script has a token for each character, none is long, and all count a little."""
    return np.interp(letters, KEYWORD_LETTERS, (0.01, 3))


def _design(counts: Ints) -> Floats:
    return np.vander(np.log(counts), 3, increasing=True)
