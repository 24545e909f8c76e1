"""What a score is.

Inside the program a score is a *point*: its position on the scale, from 0. Users only ever see *labels*.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from annotate.errors import AnnotateError

MAX_POINTS = 201

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]\d\d)?")
_RANGE = re.compile(r"(-?\d{1,9})\s*(?:-|–|—|\.\.|to)\s*(-?\d{1,9})", re.IGNORECASE)


def meaning(label: str) -> Decimal | str:
    """The same for every way of typing one score: `3`, ` 3 `, `3.0` and `3,0`; `b1` and `B1`."""
    text = " ".join(unicodedata.normalize("NFKC", label).replace("−", "-").split())
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else text.casefold()


@dataclass(frozen=True)
class Scale:
    """Score labels from lowest to highest. Neighbours count as one step apart."""

    labels: tuple[str, ...]

    def __post_init__(self) -> None:
        if not 2 <= len(self.labels) <= MAX_POINTS:
            raise AnnotateError(
                f"A scale needs 2 to {MAX_POINTS} points: a range such as 0-4, or a list such as 1,1.5,2 or A1,A2,B1."
            )
        if len(self._points) < len(self.labels):
            raise AnnotateError(f"The scale {self} names one score twice.")

    @classmethod
    def parse(cls, text: str) -> "Scale":
        """Read a range (`0-4`) or a list (`A1,A2,B1`, `1,1.5,2`, `1; 1,5; 2`)."""
        if match := _RANGE.fullmatch(text.strip()):
            low, high = sorted(map(int, match.groups()))
            return cls.of(map(str, range(low, high + 1)[: MAX_POINTS + 1]))
        return cls.of(text.split(";" if ";" in text else ","))

    @classmethod
    def of(cls, labels: Iterable[str]) -> "Scale":
        """Numbers are put in rising order. Other labels keep the order given."""
        kept = [label.strip() for label in labels if label.strip()]
        if len(kept) > 1 and (ranged := next(filter(_RANGE.fullmatch, kept), None)):
            raise AnnotateError(f"A scale is one range or one list, but {ranged!r} is a range inside a list.")
        if all(isinstance(meaning(label), Decimal) for label in kept):
            kept.sort(key=meaning)
        return cls(tuple(kept))

    @cached_property
    def _points(self) -> dict[Decimal | str, int]:
        return {meaning(label): point for point, label in enumerate(self.labels)}

    def point(self, label: str) -> int:
        try:
            return self._points[meaning(label)]
        except KeyError:
            raise AnnotateError(f"the score {label.strip()[:40]!r} is not on the scale {self}") from None

    def __len__(self) -> int:
        return len(self.labels)

    def __str__(self) -> str:
        first = self.labels[0]
        if first.isdecimal() and self.labels == tuple(str(int(first) + step) for step in range(len(self))):
            return f"{first}-{self.labels[-1]}"
        return ("; " if any("," in label for label in self.labels) else ", ").join(self.labels)


@dataclass(frozen=True)
class Trait:
    """One thing that is scored, with a description for any of the scale's labels."""

    scale: Scale
    name: str = "Overall"
    descriptors: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Rubric:
    """All that a scorer has beside the essay."""

    trait: Trait
    task: str = ""
    source: str = ""

    @property
    def scale(self) -> Scale:
        return self.trait.scale
