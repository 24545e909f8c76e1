"""Texts as runs of characters, words or tags, and what can be counted in them with no dictionary."""

import re
import unicodedata
import zlib
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
import regex
from numpy.typing import ArrayLike

from annotate.arrays import Floats, Ints

# Scripts written with no spaces get a token for each character.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_TOKEN = regex.compile(rf"[\w--[{_UNSPACED}]]+|\S", regex.V1)
_ASCII_TOKEN = re.compile(r"\w+|\S")
_UNSPACED_CHARACTER = regex.compile(f"[{_UNSPACED}]")
_STRAIGHT_QUOTES = {"‘": "'", "’": "'", "“": '"', "”": '"'}

REPEAT_CHARACTERS = 60
SENTENCE_ENDS = frozenset(".!?。।؟።")
_COMMAS = frozenset(",、،")
LONG_WORD = 7


@dataclass(frozen=True)
class Symbols:
    """The symbols of many texts, end to end. `codes` mean the same in every batch of texts."""

    codes: Ints
    lengths: Ints

    @cached_property
    def owners(self) -> Ints:
        """For each symbol, the text that it is in."""
        return np.repeat(np.arange(len(self.lengths), dtype=np.uint32), self.lengths)


@dataclass(frozen=True)
class Tokens(Symbols):
    """`types[kinds[i]]` spells token i as it was written. Its code ignores case."""

    types: list[str]
    kinds: Ints

    def each(self, measure: Callable[[str], int]) -> Ints:
        """A number for every token, worked out once for each spelling."""
        return np.array([measure(spelling) for spelling in self.types], np.int32)[self.kinds]


def with_powers(text: str) -> str:
    """Or normalising would make 10³ into 103."""
    return regex.sub("[⁻⁰¹²³⁴-⁹]+", r"^\g<0>", text)


def normalise(text: str) -> str:
    """The form that models see. The editor that a student typed in changes no score, and nor does pasting."""
    if not text.isascii():
        text = straightened(unicodedata.normalize("NFKC", with_powers(text)))
    return without_repeats(" ".join(text.split()))


def straightened(text: str) -> str:
    """With straight quotes. This moves no character, so marks still fit."""
    for curly, straight in _STRAIGHT_QUOTES.items():
        text = text.replace(curly, straight)
    return text


def without_repeats(text: str) -> str:
    """Drop every stretch of about a sentence or more that occurred earlier, letter for letter."""
    size = REPEAT_CHARACTERS
    kept, start, probe = [], 0, size // 2
    while probe + size <= len(text):
        # The search looks back only so far, which keeps the time linear in the length.
        earlier = text.find(text[probe : probe + size], max(0, probe - 20_000), probe + size - 1)
        if earlier < 0:
            probe += size // 2
            continue
        shift, first, last = probe - earlier, probe, probe + size
        while first > max(start, shift) and text[first - 1] == text[first - 1 - shift]:
            first -= 1
        while last < len(text) and text[last] == text[last - shift]:
            last += 1
        kept.append(text[start:first])
        start = probe = last
    return " ".join("".join([*kept, text[start:]]).split()) if kept else text


def characters(texts: Sequence[str]) -> Symbols:
    padded = [f" {text.lower()} " for text in texts]
    codes = np.frombuffer("".join(padded).encode("utf-32-le", "replace"), np.uint32)
    return Symbols(codes, np.array([len(text) for text in padded], int))


def split(text: str) -> list[str]:
    """Words and punctuation marks."""
    return (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text)


def replaced(text: str, kept: Container[str], other: str) -> str:
    """With `other` in place of each token whose lower case is not `kept`."""
    pattern = _ASCII_TOKEN if text.isascii() else _TOKEN
    return pattern.sub(lambda token: token[0] if token[0].lower() in kept else other, text)


def is_unspaced(token: str) -> bool:
    return not token.isascii() and _UNSPACED_CHARACTER.match(token) is not None


def words(texts: Sequence[str]) -> Tokens:
    return _tokens([split(text) for text in texts])


def tags(texts: Sequence[str]) -> Tokens:
    """English part-of-speech tags, from the pattern tagger that TextBlob ships."""
    from textblob.en import tag  # It takes a second to import, and the default model has no use for it.

    return _tokens([[label for _, label in tag(text)] for text in texts])


def _tokens(lists: list[list[str]]) -> Tokens:
    lengths = np.array([len(tokens) for tokens in lists], int)
    kinds, types = pd.factorize(np.fromiter(chain.from_iterable(lists), object, int(lengths.sum())))
    hashes = np.array([zlib.crc32(each.lower().encode(errors="replace")) for each in types], np.uint32)
    return Tokens(hashes[kinds], lengths, list(types), kinds)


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
