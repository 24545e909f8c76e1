"""Key points as people write them: a marking guide's lines, and a table's cell of ticks."""

import re
from collections.abc import Collection
from decimal import Decimal
from string import ascii_lowercase

from annotate.domain import KeyPoint, Rubric, Scale, Ticks, meaning
from annotate.errors import AnnotateError

COLUMN = "points"
COLUMN_NAMES = (COLUMN, "keypoints", "ticks")
NONE = ("0", "none", "-", "–")

_BULLET = re.compile(r"(?:[-*–]\s|[•·▪●◦‣]|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]\s)\s*")
_NUMBER, _UNIT = r"([-+−–]?\d+(?:[.,]\d+)?|½)", r"(?:points?|pts?|marks?)\.?"
_IN_BRACKETS = rf"[(\[]\s*{_NUMBER}\s*{_UNIT}\s*[)\]]"
_WORTH = re.compile(
    rf"^{_IN_BRACKETS}|(?:{_IN_BRACKETS}|\[{_NUMBER}\]|(?<![=+×*/^-]\s)(?<=\s)\((?=[-+−–]){_NUMBER}\)"
    rf"|\t\s*{_NUMBER}(?:\s*{_UNIT})?|(?:\s[-–]|[:,])\s*{_NUMBER}\s*{_UNIT}|\s{_NUMBER}\s*(?:marks?|pts?))[.;,]?$",
    re.IGNORECASE,
)
# These could be part of the text, as in "E. coli" or "the year (76)". They count only where every line has one.
_CAPITAL, _BARE_WORTH = re.compile(r"\(?[A-Z][.)]\s+"), re.compile(r"\((\d{1,2}(?:[.,]\d+)?|½)\)[.;,]?$")


def from_lines(text: str) -> list[KeyPoint]:
    """One on each line, with or without a bullet, and with any worth at its end, as in `(2 points)`.

    A line that ends in a colon introduces others, and is none itself.
    """
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.strip().endswith(":")]
    bullets = _CAPITAL if len(lines) > 1 and all(map(_CAPITAL.match, lines)) else _BULLET
    worths = _BARE_WORTH if len(lines) > 1 and all(map(_BARE_WORTH.search, lines)) else _WORTH
    points = []
    for line in lines:
        bullet = bullets.match(line)
        worth = worths.search(words := line[bullet.end() if bullet else 0 :])
        if words := " ".join(worths.sub("", words, 1).split()):
            points.append(KeyPoint(words, parse_worth(worth[worth.lastindex or 0]) if worth else Decimal(1)))
    return points


def parse_worth(typed: str) -> Decimal:
    if not isinstance(worth := meaning(typed.replace("½", "0.5").replace("–", "-")), Decimal):
        raise AnnotateError(f"A key point's worth must be a number, and not {typed[:40]!r}.", "worth")
    return worth


def parse_by_total(labels: list[str], scale: Scale) -> tuple[int, ...]:
    try:
        points = tuple(map(scale.point, labels))
    except AnnotateError as error:
        raise AnnotateError(f"In the scores by total, {error}.", "by_total") from None
    if list(points) != sorted(points):
        raise AnnotateError(
            "A higher total cannot have a lower score. Give the scores for 0, 1, 2 and so on.", "by_total"
        )
    return points


def ids_in(cell: str, rubric: Rubric) -> set[int]:
    """`1 3`, `1, 3` or `1;3`. With one trait, the letters of the scoring screen will do too."""
    if cell.strip().casefold() in NONE:
        return set()
    count, ids = len(rubric.key_points), set()
    numbers: dict[Decimal | str, int] = {Decimal(number): number for number in range(1, count + 1)}
    if len(rubric.traits) == 1:
        numbers |= dict(zip(ascii_lowercase, range(1, count + 1), strict=False))
    for word in re.findall(r"[^\s,;+&|]+", cell):
        if meaning(word) not in numbers:
            raise AnnotateError(
                f"{word[:40]!r} is no key point. Give their numbers, 1 to {count}, with spaces between them"
            )
        ids.add(rubric.key_point(numbers[meaning(word)]).id)
    return ids


def column_of(rubric: Rubric) -> list[str]:
    """Our tables have it only where the rubric has key points."""
    return [COLUMN] * bool(rubric.key_points)


def cell_of(rubric: Rubric, has: Collection[int] | None) -> list[str]:
    return [rubric.numbers(has or ())] * bool(rubric.key_points)


def beside_a_score(rubric: Rubric, ticks: Ticks | None) -> str:
    return f" (points: {rubric.numbers(ticks.has) or 'none'})" if ticks else ""
