"""Is an essay about what the others are about?

With no dictionary, keywords are told from grammar words by their length: a word that is both common and long is
common because of the topic. Five measures of how far an essay lies from the pool are each compared with those of
essays of its length, and then weighed together.
"""

from dataclasses import dataclass

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.engine.screening.words import Tally, Uses, Words, look_up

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
