"""Sentences that were lifted from several classmates, or from parts of the source that hardly anyone quotes."""

from dataclasses import dataclass

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.screening.words import Uses, Words, look_up

RUN = 5
# Two essays may well share so many runs by chance.
BY_CHANCE = 2
# A run of the source is a usual quotation once this share of the pool has it.
QUOTED_SHARE = 0.01
# So many words in a row that two essays share were written only once.
PASSAGE = 8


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
