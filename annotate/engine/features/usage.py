"""What the unscored pool tells about an essay's wording.

The pool stands in for a dictionary: what hardly anyone else wrote is often a misspelling. It also stands in for
scores: wording that is typical of the pool's fuller answers marks a good answer, even in a short one.
"""

from dataclasses import dataclass

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.engine.features.ngrams import Bag

# A model keeps only wording that is in so many essays, since it may be saved and passed on. Those of earlier releases
# kept what was in two.
KNOWN_BY, FORMERLY_KNOWN_BY = 5, 2
# Averages over few essays or few n-grams are pulled toward zero by so many imaginary ones.
PRIOR_ESSAYS = 10
PRIOR_NGRAMS = 20


@dataclass(frozen=True)
class Wording:
    """For each text, over its distinct n-grams. `company` has a column for each quality."""

    distinct: Floats
    known: Floats
    log_frequency: Floats
    company: Floats


@dataclass(frozen=True)
class Usage:
    """For each n-gram: how many essays of the pool use it, and the sum of their qualities.

    The sums are rounded. Exact ones would show which n-grams are in the same essay.
    """

    keys: Ints
    documents: Ints
    qualities: Floats

    @classmethod
    def of(cls, bag: Bag, qualities: Floats) -> "Usage":
        kept = bag.documents >= KNOWN_BY
        sums = bag.present.T @ qualities.astype(np.float32)
        return cls(bag.keys[kept], bag.documents[kept].astype(np.int32), np.rint(sums[kept]))

    def measure(self, bag: Bag, qualities: Floats, in_pool: Floats, known_by: int) -> Wording:
        """A text of the pool is compared with the *other* essays, so it is treated just as a new one is."""
        sums = bag.total(self.keys, np.hstack([self._values(0, known_by), self._values(1, known_by)]))
        as_new, as_member = np.hsplit(sums, 2)
        known, log_frequency, weight, *company = np.where(in_pool[:, None], as_member, as_new).T
        others = np.column_stack(company) - qualities * (in_pool * weight)[:, None]
        distinct = np.diff(bag.counts.indptr).astype(float)
        return Wording(distinct, known, log_frequency, others / (distinct + PRIOR_NGRAMS)[:, None])

    def _values(self, own: int, known_by: int) -> Floats:
        others = (self.documents - own).astype(np.float32)[:, None]
        weight = 1 / (others + PRIOR_ESSAYS)
        return np.hstack([np.ones_like(others), np.log1p(others), weight, self.qualities * weight]) * (
            others >= known_by
        )
