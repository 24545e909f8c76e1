"""What a language model made of one answer."""

import zlib
from dataclasses import dataclass
from typing import Literal, NamedTuple

from annotate.domain.key_points import KeyPoint
from annotate.domain.marks import Span
from annotate.domain.rubric import Rubric, Trait

# Who found that an answer plays to the model: nobody, Annotate by its words, or the model itself.
Alarm = Literal["", "seen", "said"]


class Ruled(NamedTuple):
    """On the key point of this id, as it was worded then. The answer has it if there are `words` that earn it."""

    id: int
    wording: int
    words: Span | None

    @classmethod
    def on(cls, point: KeyPoint, words: Span | None) -> "Ruled":
        return cls(point.id, zlib.crc32(point.text.encode(errors="replace")), words)

    def stands_for(self, point: KeyPoint) -> bool:
        return self == Ruled.on(point, self.words)


@dataclass(frozen=True)
class Opinion:
    """Each trait has one of the `given` points. One with no key points may have `quotes` that show it too."""

    given: tuple[int, ...]
    quotes: tuple[Span | None, ...] = ()
    ruled: tuple[Ruled, ...] = ()
    alarm: Alarm = ""

    @property
    def has(self) -> frozenset[int]:
        return frozenset(each.id for each in self.ruled if each.words)

    def fits(self, rubric: Rubric) -> bool:
        """It does not once the traits or their scales have changed."""
        sizes = [len(trait.scale) for trait in rubric.traits]
        return len(sizes) == len(self.given) and all(map(int.__lt__, self.given, sizes))

    def points(self, rubric: Rubric) -> tuple[int, ...]:
        """By today's worth of each key point."""
        pairs = zip(rubric.traits, self.given, strict=True)
        return tuple(trait.earned(self.has) if self.judged(trait) else given for trait, given in pairs)

    def judged(self, trait: Trait) -> list[KeyPoint]:
        ids = {each.id for each in self.ruled}
        return [point for point in trait.key_points if point.is_in(ids)]

    def words_for(self, point: KeyPoint) -> Span | None:
        return next((each.words for each in self.ruled if each.words and each.id in point.ids), None)

    def could_change(self, rubric: Rubric) -> bool:
        """Whether the key points that were added or reworded since could give the answer another score."""
        for trait in rubric.traits:
            new = [point for point in trait.key_points if not any(each.stands_for(point) for each in self.ruled)]
            sure = self.has.difference(*(point.ids for point in new))
            ends = {trait.earned(sure.union(p.id for p in new if p.worth * sign > 0)) for sign in (-1, 1)}
            if len(ends) > 1:
                return True
        return False
