"""The wording that several students have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from annotate.arrays import Ints
from annotate.features import tokens
from annotate.features.ngrams import Bag
from annotate.features.texts import Texts
from annotate.screening.writers import FEWEST_WRITERS, in_common

HIDDEN = "█"


@dataclass(frozen=True)
class CommonWording:
    """Of a project's `texts`, with the number of each one's writer. `masked` are the same with known names hidden."""

    texts: Texts
    masked: Sequence[str]
    writers: Ints

    @cached_property
    def ngrams(self) -> Ints:
        return self._common(self.texts.ngrams)

    @cached_property
    def tagged_ngrams(self) -> Ints:
        return self._common(self.texts.tagged_ngrams)

    @cached_property
    def ngrams_of_common_words(self) -> Ints:
        """Each few letters of a name or an id may well be in one other student's, and together they would spell it."""
        texts = list(map(tokens.normalise, self.masked))
        common = in_common((map(str.lower, tokens.split(text)) for text in texts), self.writers)
        return self._common(Texts([tokens.replaced(text, common, HIDDEN) for text in texts]).ngrams)

    def _common(self, bag: Bag) -> Ints:
        rows = np.arange(len(self.writers))
        by_writer = sparse.csr_array((np.ones(len(rows), np.float32), (self.writers, rows))) @ bag.present
        return bag.keys[np.bincount(by_writer.indices, minlength=len(bag.keys)) >= FEWEST_WRITERS]
