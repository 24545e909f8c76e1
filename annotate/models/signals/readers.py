"""Which pretrained encoders suit a pool. That follows from its first texts, and from no score."""

import re
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

FIRST_TEXTS, FIRST_CHARACTERS = 200, 2000
ENGLISH_WORDS = {
    *("the", "and", "of", "to", "that", "it", "with", "this", "they", "you", "are", "be", "have", "not"),
    *("because", "would", "what", "there", "their", "she", "how", "from", "can", "when", "more", "should", "my"),
}
# Those words are about a quarter of English, and next to none of another language.
ENGLISH_TEXT, ENGLISH_POOL = 0.06, 0.8
# Up to this median length, about 100 words, a score turns on a few ideas, and a second encoder is quick.
SHORT_CHARACTERS = 550


class Encoder(NamedTuple):
    name: str
    megabytes: int


class Readers(NamedTuple):
    """One sees how well a text is written. Only short answers get the other, which sees what it says."""

    language: Encoder
    meaning: Encoder | None


ENGLISH = Readers(Encoder("FacebookAI/roberta-base", 500), Encoder("intfloat/e5-small-v2", 135))
MULTILINGUAL = Readers(
    Encoder("FacebookAI/xlm-roberta-base", 1130),
    Encoder("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 480),
)


def for_pool(texts: Sequence[str]) -> Readers:
    first = [text[:FIRST_CHARACTERS] for text in texts[:FIRST_TEXTS] if text] or [""]
    in_english = sum(len(text) for text in first if _is_english(text))
    readers = ENGLISH if in_english >= ENGLISH_POOL * sum(map(len, first)) else MULTILINGUAL
    return readers if median(map(len, first)) <= SHORT_CHARACTERS else readers._replace(meaning=None)


def _is_english(text: str) -> bool:
    words = re.findall(r"\w+", text.lower())
    return sum(word in ENGLISH_WORDS for word in words) > ENGLISH_TEXT * len(words)
