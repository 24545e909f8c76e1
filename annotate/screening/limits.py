"""Where each flag begins. That depends on whether the pool holds essays or short answers."""

from dataclasses import dataclass

import numpy as np

from annotate.arrays import Ints

# A short text has under this part of the median length, and under so many words. A limit under the first is no limit.
SHORT_SHARE, SHORT_WORDS = 0.2, (4, 50)


@dataclass(frozen=True)
class Limits:
    # A length that more than this share of the pool do not exceed is normal, and so not short.
    most_short: float
    # Repetition, copied source, noise and another language are told from so many words.
    fewest_words: int
    off_topic_from: float

    def short_below(self, counts: Ints) -> float:
        lengths = np.sort(counts[counts > 0])
        if not len(lengths):
            return 0
        limit = min(SHORT_SHARE * float(np.median(counts)), SHORT_WORDS[1])
        if limit < SHORT_WORDS[0]:
            return 0
        return min(limit, float(np.quantile(lengths, self.most_short, method="higher")))


ESSAYS = Limits(most_short=1, fewest_words=20, off_topic_from=9)
# A wrong answer is often brief, and lacks the others' keywords. Neither is tampering.
SHORT_ANSWERS = Limits(most_short=0.002, fewest_words=6, off_topic_from=13)


def for_pool(counts: Ints) -> Limits:
    """By the words in each of its texts. A pool holds short answers if its median text could itself be short."""
    return SHORT_ANSWERS if len(counts) and np.median(counts) < SHORT_WORDS[1] else ESSAYS
