"""Has an essay been made longer with words that say nothing, or that are not the student's own?

Real essays ramble and quote too, and how much depends on the task. So the pool sets a unit for each kind of evidence,
and a limit on all kinds together that only a few of its essays pass.

The kinds are empty talk, text from elsewhere and strings of keywords (`stretches.py`), and runs of five words from
classmates or from a part of the source that hardly anyone quotes. The classmate who shares most is left out, as that
essay may be a first draft. The limit stays within bounds, or many padded essays would hide each other. A saved model
keeps no classmates' sentences, and so misses those.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.engine.screening.stretches import KINDS, Stretches
from annotate.engine.screening.words import Spacing, Uses, Words, look_up

RUN = 5
# Two essays may well share so many runs by chance.
BY_CHANCE = 2
# A run of the source is a usual quotation once this share of the pool has it.
QUOTED_SHARE = 0.01
# So many words in a row that two essays share were written only once.
PASSAGE = 8
# By kind: its unit is the first number, plus the second times its evidence at the pool's `BULK`.
UNITS = {"empty": (11, 1.5), "foreign": (21, 3), "keywords": (5.5, 1), "classmates": (3.5, 3), "source": (18, 2)}
BULK = 0.9
FLAGGED_SHARE = 0.0075
# In units. The pool moves the limit only so far, or many padded essays would hide each other.
LOWEST_LIMIT, HIGHEST_LIMIT = 1.0, 1.7
# A small pool says little about its rarest essays, so the usual limit counts as much as so many of them.
USUAL_LIMIT, PRIOR_ESSAYS = 1.3, 200


@dataclass(frozen=True)
class Classmates:
    """Hashes of the runs of words that one or two `essays` have. A run's `authors` is the sum of their places."""

    keys: Ints
    essays: Ints
    authors: Ints

    @classmethod
    def of(cls, pool: Words, members: np.ndarray) -> "Classmates":
        uses = pool.uses(RUN)
        kept = members[uses.owners]
        keys, places, essays = np.unique(uses.keys[kept], return_inverse=True, return_counts=True)
        authors, few = np.bincount(places, uses.owners[kept], len(keys)), essays <= 2
        return cls(keys[few], essays[few].astype(np.int8), authors[few].astype(np.int16))

    def evidence(self, words: Words, members: np.ndarray) -> Floats:
        """How many runs each text shares with just one other essay.

        The essay that it shares most with is left out. That may be its own first draft, or may have copied from it.
        """
        uses = words.uses(RUN)
        lifted = look_up(self.keys, self.essays, uses.keys) - members[uses.owners] == 1
        authors = look_up(self.keys, self.authors, uses.keys[lifted]).astype(int)
        pairs, runs = np.unique(uses.owners[lifted] << 32 | authors, return_counts=True)
        owners, runs, most = pairs >> 32, np.maximum(runs - BY_CHANCE, 0), np.zeros(len(words))
        np.maximum.at(most, owners, runs)
        return words.total(owners, runs) - most


@dataclass(frozen=True)
class Quotations:
    """Hashes of the runs of words in the task and the source, and the `users` of each among so many `essays`."""

    keys: Ints
    users: Ints
    essays: int

    @classmethod
    def of(cls, pool: Words, members: np.ndarray, given: Words) -> "Quotations":
        keys, uses = np.unique(given.runs(RUN)[1]), pool.uses(RUN)
        used = uses.keys[members[uses.owners]]
        return cls(keys, np.searchsorted(used, keys, "right") - np.searchsorted(used, keys), int(members.sum()))

    def evidence(self, words: Words, members: np.ndarray) -> Floats:
        """How many runs each text quotes that the others do not. Scorers reward the usual quotations."""
        uses = words.uses(RUN)
        others = look_up(self.keys, self.users, uses.keys, np.inf) - members[uses.owners]
        return words.total(uses.owners, (1 - others / (QUOTED_SHARE * self.essays + 1)).clip(0, 1))


def in_shared_passage(pool: Words) -> np.ndarray:
    """For each word: whether it is part of a passage that another of these texts has too."""
    ends, keys = pool.stem_runs(PASSAGE)
    uses = Uses.of(pool.stems.owners[ends], keys)
    as_next = uses.keys[1:] == uses.keys[:-1]
    has_twin = np.append(as_next, False) | np.append(False, as_next)
    shared = np.zeros(len(pool.letters), bool)
    shared[ends[has_twin[uses.items]][:, None] - np.arange(PASSAGE)] = True
    return shared


@dataclass(frozen=True)
class Padding:
    """`members` are the digests of the essays that it learned from, and `limits` are in the order of `UNITS`."""

    members: Ints
    limits: Floats
    spacing: Spacing
    stretches: Stretches
    quotations: Quotations
    classmates: Classmates | None

    @classmethod
    def of(cls, pool: Words, counted: np.ndarray, task: str, source: str) -> "Padding":
        """`counted` says of each text whether it is part of the pool."""
        spacing = Spacing.of(pool, counted)
        pool, given = spacing(pool), spacing(Words([task, source]))
        members = counted & ~_is_suspect(pool, counted)
        stretches, found = Stretches.fit(pool, members[pool.stems.owners])
        quotations, classmates = Quotations.of(pool, members, given), Classmates.of(pool, members)
        evidence = np.column_stack([found, classmates.evidence(pool, members), quotations.evidence(pool, members)])
        units = _units(evidence[counted], UNITS)
        limit = _limit(_together(evidence[counted], units))
        return cls(np.sort(pool.digests[members]), limit * units, spacing, stretches, quotations, classmates)

    @property
    def shareable(self) -> "Padding":
        """With no wording that only one student has. It then misses what is lifted from classmates."""
        return replace(self, members=self.members[:0], classmates=None)

    def is_padded(self, words: Words) -> np.ndarray:
        return _together(self.evidence(words), self.limits) > 1

    def evidence(self, words: Words) -> Floats:
        """A row for each text, and a column for each kind."""
        members, words = np.isin(words.digests, self.members), self.spacing(words)
        lifted = self.classmates.evidence(words, members) if self.classmates else np.zeros(len(words))
        found = self.stretches.evidence(words, members[words.stems.owners])
        return np.column_stack([found, lifted, self.quotations.evidence(words, members)])


def _is_suspect(pool: Words, counted: np.ndarray) -> np.ndarray:
    """A first look, at which shared passages are not counted: filler that goes round a class would vouch for itself."""
    own = counted[pool.stems.owners] & ~in_shared_passage(pool)
    if not own.any():
        return np.zeros(len(pool), bool)
    _, evidence = Stretches.fit(pool, own)
    suspect = _together(evidence, _units(evidence[counted], KINDS)) > LOWEST_LIMIT
    # If most essays seem padded, they share so much that too little was left to learn from.
    return suspect & (suspect[counted].mean() < 0.5)


def _units(evidence: Floats, kinds: Iterable[str]) -> Floats:
    """They grow from below, so that padded essays do not come to be counted in the bulk."""
    least, slopes = np.array([UNITS[kind] for kind in kinds], float).T
    units = least
    for _ in range(5):
        plausible = evidence[_together(evidence, units) <= HIGHEST_LIMIT]
        units = least + slopes * np.quantile(plausible if len(plausible) else evidence, BULK, axis=0)
    return units


def _limit(evidence: Floats) -> float:
    own = np.quantile(evidence, 1 - FLAGGED_SHARE).clip(LOWEST_LIMIT, HIGHEST_LIMIT)
    return float(np.average([own, USUAL_LIMIT], weights=[len(evidence), PRIOR_ESSAYS]))


def _together(evidence: Floats, units: Floats) -> Floats:
    return np.linalg.norm(evidence / units, axis=1)
