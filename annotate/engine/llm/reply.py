"""What a language model's reply says. Nothing is guessed: a reply that is in doubt says nothing."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import regex

from annotate.domain import KeyPoint, Opinion, Rubric, Scale, Span, meaning, plain
from annotate.domain.key_points import MAX_CHARACTERS
from annotate.domain.opinion import Ruled
from annotate.engine.llm import gaming

GAMING = "plays to the scorer"
MAX_REASON, MAX_ANSWER, MAX_SCORE, MAX_QUOTE = 2000, 50_000, 200, 2000
NOT_IN_THE_ANSWER = "It quoted no words that are in the answer."

# Some chat templates open the thoughts themselves, so that a reply has only their end.
_THOUGHTS_END = re.compile(r"</think(?:ing)?>|\[/THINK]|<\|channel\|>final<\|message\|>")
_THOUGHTS_START = re.compile(r"<think(?:ing)?>|\[THINK]|<\|channel\|>analysis")
_OUT_OF = re.compile(r"(.+?)\s*(?:/|out of)\s*(.+)")
_YES_OR_NO = {"true": True, "yes": True, "false": False, "no": False}
_OMISSION = re.compile(r"\[?(?:\.\.\.|…)]?")
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# A sign that changes what a number or a formula says is part of the quotation. Other punctuation is not.
_WORD = regex.compile(rf"[{_UNSPACED}]|[\w--[{_UNSPACED}]]+|\p{{Sm}}|(?<!\w)-(?=\d)", regex.V1)


class Draft(NamedTuple):
    """A key point, and the place among the sample of an answer that is said to have it."""

    text: str
    answer: int


def keys(rubric: Rubric) -> list[str]:
    """Under which a reply has each trait's score."""
    taken = {"reason", plain(GAMING), *(plain(key_of(rubric, point)) for point in rubric.key_points)}
    return [f"{key} score" if plain(key) in taken else key for key in rubric.columns]


def key_of(rubric: Rubric, point: KeyPoint) -> str:
    return f"point {rubric.numbers([point.id])}"


def opinion(rubric: Rubric, text: str, reply: str) -> tuple[Opinion | None, str]:
    """With the reason. A reply has none if it leaves anything out, or gives two different scores."""
    reply = _answer_in(reply)
    readings = [(each, fields) for fields in _readings(reply, rubric) if (each := _opinion(fields, rubric, text))]
    if len({each.given for each, _ in readings}) != 1:
        return None, reply[:MAX_REASON]
    found, fields = readings[0]
    quoted = (
        plain(f"{key} quote") in fields and not t.key_points for key, t in zip(keys(rubric), rubric.traits, strict=True)
    )
    # The lowest score may well have nothing to show. A server that keeps to no schema may give a score alone.
    if any(
        point and is_quoted and not words
        for point, is_quoted, words in zip(found.given, quoted, found.quotes, strict=True)
    ):
        return None, NOT_IN_THE_ANSWER
    if gaming.is_seen_in(text, rubric):
        found = replace(found, alarm="seen")
    return found, _as_text(fields.get("reason", reply))[:MAX_REASON]


def drafts(answers: int, most: int, reply: str) -> tuple[list[Draft] | None, str]:
    reply, found = _answer_in(reply), dict[object, Draft]()
    listed: list[Any] = next(
        (fields["points"] for fields in _objects(reply) if isinstance(fields.get("points"), list)), []
    )
    for point in (each for each in listed if isinstance(each, dict)):
        text, number = " ".join(_as_text(point.get("text")).split()), _as_text(point.get("answer"))[:9]
        if 0 < len(text) <= MAX_CHARACTERS:
            place = int(number) - 1 if number.isdecimal() and 0 < int(number) <= answers else 0
            found.setdefault(meaning(text), Draft(text, place))
    return list(found.values())[:most] or None, reply[:MAX_REASON]


def comment(reply: str) -> tuple[str | None, str]:
    reply = _answer_in(reply)
    text = next((_as_text(fields["comment"]).strip() for fields in _objects(reply) if "comment" in fields), "")
    return text if 0 < len(text) <= MAX_REASON else None, reply[:MAX_REASON]


def find_quote(quote: str, text: str) -> Span | None:
    """Its words must all be there in a row, as they were spelled. Case, spacing and punctuation do not count.

    Where it leaves some out with three dots, the parts must come in order.
    """
    words = list(_WORD.finditer(text))
    have, start, end = [word[0].casefold() for word in words], None, 0
    for part in _OMISSION.split(quote[:MAX_QUOTE]):
        if wanted := [word.casefold() for word in _WORD.findall(part)]:
            places = (at for at in range(end, len(have)) if have[at : at + len(wanted)] == wanted)
            if (at := next(places, None)) is None:
                return None
            start, end = at if start is None else start, at + len(wanted)
    return None if start is None else (words[start].start(), words[end - 1].end())


def _opinion(fields: dict[str, Any], rubric: Rubric, text: str) -> Opinion | None:
    given, quotes, ruled = [], [], []
    for key, trait in zip(keys(rubric), rubric.traits, strict=True):
        for point in trait.key_points:
            verdict = _by_name(fields.get(plain(key_of(rubric, point))))
            if (is_met := _yes_or_no(verdict.get("met"))) is None:
                return None
            ruled.append(Ruled.on(point, find_quote(_as_text(verdict.get("quote")), text) if is_met else None))
        if trait.key_points:
            given.append(trait.earned([each.id for each in ruled if each.words]))
        elif (score := _point(_as_text(fields.get(plain(key)))[:MAX_SCORE], trait.scale)) is None:
            return None
        else:
            given.append(score)
        quotes.append(find_quote(_as_text(fields.get(plain(f"{key} quote"))), text))
    return Opinion(tuple(given), tuple(quotes), tuple(ruled), "said" if _yes_or_no(fields.get(plain(GAMING))) else "")


def _answer_in(reply: str) -> str:
    """What follows the model's thoughts, which have drafts of scores. A reason may quote those tags from an essay."""
    with suppress(ValueError, RecursionError):
        json.loads(reply, strict=False)
        return reply.strip()[-MAX_ANSWER:]
    answer = _THOUGHTS_END.split(reply)[-1]
    return _THOUGHTS_START.split(answer)[0].strip()[-MAX_ANSWER:]


def _objects(reply: str) -> Iterator[dict[str, Any]]:
    decoder = json.JSONDecoder(strict=False)
    for brace in re.finditer("{", reply):
        with suppress(ValueError, RecursionError):
            yield _by_name(decoder.raw_decode(reply, brace.start())[0])


def _readings(reply: str, rubric: Rubric) -> Iterator[dict[str, Any]]:
    """A server that ignores the schema lets its model wrap the JSON in prose, or write "Score: 3", or just "3"."""
    yield from _objects(reply)
    lines = [line.partition(":") for line in reply.replace("*", "").splitlines()]
    for order in (lines, lines[::-1]):
        yield {
            plain(key): value.strip().removesuffix(".") for key, _, value in order if value and plain(key) != "reason"
        }
    yield {plain(keys(rubric)[0]): reply.removesuffix("."), "reason": ""}


def _by_name(value: object) -> dict[str, Any]:
    return {plain(key): each for key, each in value.items()} if isinstance(value, dict) else {}


def _as_text(value: object) -> str:
    """It may hold half a character, which nothing could store."""
    return str(value).encode(errors="replace").decode() if isinstance(value, str | int | float) else ""


def _yes_or_no(value: object) -> bool | None:
    return _YES_OR_NO.get(_as_text(value).strip().lower())


def _point(text: str, scale: Scale) -> int | None:
    if text not in scale and (share := _OUT_OF.fullmatch(text)) and meaning(share[2]) == meaning(scale.labels[-1]):
        text = share[1]
    return scale.point(text) if text in scale else None
