"""Stretches of a text that say nothing: empty talk, text from elsewhere, and strings of keywords.

Each kind is the pool's own language with some cues made likelier and others less so. That gives every word a log
likelihood ratio, and Viterbi's algorithm finds the stretches. They need not be sentences.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.screening.phrasing import Cues, Phrasing
from annotate.screening.words import Words

FEWEST_WORDS = 15
# A longer essay has more room to digress, so its evidence is that of so many words.
LONG_ESSAY = 400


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
