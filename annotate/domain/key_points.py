"""What an answer has to say, and what a reader or the machine found of it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from annotate.errors import AnnotateError

# A trait has a letter key for each.
MAX_KEY_POINTS = 26
MAX_WORTH, MAX_CHARACTERS = 1000, 1000


@dataclass(frozen=True)
class KeyPoint:
    """A negative `worth` is a common mistake's. `feedback` is for a student who missed it, or made the mistake.

    Ticks name it by one of its `ids`: its own, which it gets when it is stored, and those of any that were merged
    into it. No id is used twice in a project, so a point can be reworded, moved or removed with no tick changed.
    """

    text: str
    worth: Decimal = Decimal(1)
    feedback: str = ""
    ids: tuple[int, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        if not self.text.strip() or max(len(self.text), len(self.feedback)) > MAX_CHARACTERS:
            raise AnnotateError(
                f"A key point needs a text. It and its feedback can have {MAX_CHARACTERS:,} characters."
            )
        if not (self.worth.is_finite() and abs(self.worth) <= MAX_WORTH):
            raise AnnotateError(f"A key point's worth must be a number from -{MAX_WORTH:,} to {MAX_WORTH:,}.")

    @property
    def id(self) -> int:
        return self.ids[0]

    def is_in(self, ids: Collection[int]) -> bool:
        return any(each in ids for each in self.ids)


class Ticks(NamedTuple):
    """Of one read, by the key points' ids: those that the answer `has`, and all that the reader `judged`.

    A point that came later was not judged, and nor were those of a trait that only got a score. The traits whose
    score `follows` from the ticks are given by position. Where the reader gave another score, that stands.
    """

    has: frozenset[int] = frozenset()
    judged: frozenset[int] = frozenset()
    follows: frozenset[int] = frozenset()


class Found(NamedTuple):
    """A key point that the machine found in an answer, most of all in the words from `start` up to `end`."""

    id: int
    chance: float
    start: int
    end: int
