"""Key points as people write them: a marking guide's lines, and a table's cell of ticks."""

import re
from collections.abc import Collection
from decimal import Decimal
from string import ascii_lowercase

from annotate.domain import KeyPoint, Rubric, Scale, meaning
from annotate.errors import AnnotateError

COLUMN = "points"
COLUMN_NAMES = (COLUMN, "keypoints", "ticks")
NONE = ("0", "none", "-", "–")

_BULLET = re.compile(r"(?:[-*–]\s|[•·▪●◦‣]|\(?(?:\d{1,2}|[a-zA-Z]|[ivx]{1,4})[.)]\s)\s*")
_NUMBER, _UNIT = r"([-+−–]?\d+(?:[.,]\d+)?|½)", r"(?:points?|pts?|marks?)\.?"
# In brackets, a number needs its unit or its sign, since it may be part of the text, as a year or a sum is.
_WORTH = re.compile(
    rf"\s*(?:[(\[]\s*{_NUMBER}\s*{_UNIT}\s*[)\]]|\[{_NUMBER}\]|\((?=[-+−–]){_NUMBER}\)|\t\s*{_NUMBER}(?:\s*{_UNIT})?"
    rf"|\s[-–:]\s*{_NUMBER}\s*{_UNIT})\.?$",
    re.IGNORECASE,
)


def from_lines(text: str) -> list[KeyPoint]:
    """One on each line, with or without a bullet, and with any worth at its end, as in `(2 points)`.

    A line that ends in a colon introduces others, and is none itself.
    """
    points = []
    for line in (line.strip() for line in text.splitlines()):
        bullet, worth = _BULLET.match(line), _WORTH.search(line)
        words = " ".join(line[bullet.end() if bullet else 0 : worth.start() if worth else None].split())
        if words and not words.endswith(":"):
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
