"""What can be counted in one text with no dictionary, in any language."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from annotate.arrays import Floats
from annotate.features.tokens import Tokens

SENTENCE_ENDS = frozenset(".!?。।؟።")
_COMMAS = frozenset(",、،")
LONG_WORD = 7


def count(texts: Sequence[str], tokens: Tokens) -> pd.DataFrame:
    """A row for each text."""
    owners = tokens.owners.astype(np.int64)

    def total(values: ArrayLike, of: ArrayLike = owners) -> Floats:
        return np.bincount(np.asarray(of), np.asarray(values), len(texts)).astype(float)

    letters = tokens.each(lambda token: len(token) if unicodedata.category(token[0])[0] in "LN" else 0)
    is_word = letters > 0
    is_new = ~pd.Index(owners << 32 | tokens.codes).duplicated()

    ends_so_far = np.cumsum(tokens.each(SENTENCE_ENDS.__contains__))[is_word]
    word_owners = owners[is_word]
    starts = np.flatnonzero(np.diff(ends_so_far, prepend=-1) | np.diff(word_owners, prepend=-1))
    longest = np.zeros(len(texts))
    np.maximum.at(longest, word_owners[starts], np.diff(starts, append=len(word_owners)))
    is_lower = tokens.each(lambda token: token[0].islower())[is_word]

    return pd.DataFrame(
        {
            "characters": [float(len(text)) for text in texts],
            "words": total(is_word),
            "letters": total(letters),
            "types": total(is_word & is_new),
            "long_types": total(is_new & (letters >= LONG_WORD)),
            "mark_types": total(~is_word & is_new),
            "commas": total(tokens.each(_COMMAS.__contains__)),
            "capitals": total(tokens.each(lambda token: token[0].isupper())),
            "sentences": total(np.ones(len(starts)), word_owners[starts]),
            "lower_case_starts": total(is_lower[starts], word_owners[starts]),
            "longest_sentence": longest,
            "spaced_marks": [float(text.count(" ,") + text.count(" .")) for text in texts],
        }
    )
