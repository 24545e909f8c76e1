"""A search for phrases that may disclose harm. It understands nothing, so it misses much, and finds harmless uses."""

import string
import unicodedata
from collections.abc import Sequence

from annotate.engine.features import tokens
from annotate.errors import AnnotateError

CAUTION = (
    "This is a search for phrases, and it will miss things: other words, misspellings, and any language that the list "
    "lacks. No alert does not mean that no student is at risk."
)
USUAL_PHRASES = (
    *("kill myself", "killing myself", "end my life", "take my own life", "want to die", "wanna die", "suicid*"),
    *("wish I was dead", "wish I were dead", "better off dead", "don't want to live", "don't want to be alive"),
    *("no reason to live", "hurt myself", "hurting myself", "cut myself", "cutting myself", "self harm*", "overdos*"),
    *("starve myself", "hits me", "beats me", "hurts me", "touches me", "abused me", "abuses me", "being abused"),
    *("raped", "molest*", "afraid to go home", "scared to go home", "not safe at home", "no food at home"),
    *("bring a gun", "shoot up the school", "going to kill", "gonna kill", "want to kill"),
)
MAX_PHRASES, MAX_PHRASE_LENGTH = 1000, 200

_ASCII_MARKS = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))


def parse(text: str) -> tuple[str, ...]:
    """One phrase on each line."""
    phrases = tuple(dict.fromkeys(" ".join(line.split()) for line in text.splitlines() if _words(line).strip()))
    if len(phrases) > MAX_PHRASES or any(len(phrase) > MAX_PHRASE_LENGTH for phrase in phrases):
        raise AnnotateError(f"A watch list can have {MAX_PHRASES:,} lines, of {MAX_PHRASE_LENGTH} characters at most.")
    return phrases


def search(texts: Sequence[str], phrases: Sequence[str]) -> list[list[str]]:
    """Whole words, whatever their case and punctuation. A last `*` stands for any ending."""
    wanted = {phrase: _words(phrase).rstrip() if phrase.endswith("*") else _words(phrase) for phrase in phrases}
    return [[phrase for phrase, words in wanted.items() if words in text] for text in map(_words, texts)]


def _words(text: str) -> str:
    if text.isascii():
        words = text.lower().encode().translate(_ASCII_MARKS, b"'").decode().split()
        return f" {' '.join(words)} "
    plain = tokens.straightened(unicodedata.normalize("NFKC", text)).casefold().replace("'", "").replace("_", " ")
    return f" {' '.join(token for token in tokens.split(plain) if token[0].isalnum())} "
