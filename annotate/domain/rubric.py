"""What a score is.

Inside the program a score is a *point*: its position on the scale, from 0. Users only ever see *labels*.
"""

import re
import unicodedata
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from itertools import count

from annotate.domain.key_points import MAX_KEY_POINTS, KeyPoint, Ticks
from annotate.errors import AnnotateError

MAX_POINTS = 201
MAX_TRAITS = 20
MAX_WEIGHT = 1000
MAX_NAME_LENGTH = 100
TOTAL = "Total"
TOTALS = {
    "sum": "The sum of the scores, each times its weight.",
    "mean": "The weighted mean of the scores, to two decimals.",
    "lowest": "The lowest score of any trait.",
    "none": "No total: each trait stands alone.",
}
USUAL_CODES = ("blank", "insufficient", "other language", "off topic", "off purpose")

# Tables have these beside the traits' columns.
_OUR_COLUMNS = ("essayid", "essay", "score", "total", "source", "machinescore", "confidence", "flags", "comment")

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]\d\d)?")
_RANGE = re.compile(r"(-?\d{1,9})\s*(?:-|–|—|\.\.|to)\s*(-?\d{1,9})", re.IGNORECASE)


def plain(name: str) -> str:
    """` Essay ID ` and `essay_id` are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name)).casefold() or name.strip()


def spelled(number: Decimal) -> str:
    return f"{number.normalize() + 0:f}"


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
        if len(kept) == 1 and not isinstance(meaning(kept[0]), Decimal):
            raise AnnotateError(
                f"The scale {kept[0][:40]!r} is not a range of whole numbers, such as 0-4. "
                "List all the labels from lowest to highest, with commas between them, such as A1,A2,B1 or 1,1.5,2."
            )
        if all(isinstance(meaning(label), Decimal) for label in kept):
            kept.sort(key=meaning)
        return cls(tuple(kept))

    @cached_property
    def _points(self) -> dict[Decimal | str, int]:
        return {meaning(label): point for point, label in enumerate(self.labels)}

    @cached_property
    def numbers(self) -> tuple[Decimal, ...] | None:
        """None unless every label is a number."""
        numbers = tuple(each for each in self._points if isinstance(each, Decimal))
        return numbers if len(numbers) == len(self.labels) else None

    def __contains__(self, label: str) -> bool:
        return meaning(label) in self._points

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
    """One thing that is scored, with a description for any of the scale's labels.

    With `key_points`, the score follows from the total of their worth. `by_total` has the point of the scale for a
    total of 0, 1, 2 and so on. Without it, the score is the highest that the total reaches.
    """

    scale: Scale
    name: str = "Overall"
    descriptors: Mapping[str, str] = field(default_factory=dict)
    weight: Decimal = Decimal(1)
    key_points: tuple[KeyPoint, ...] = ()
    by_total: tuple[int, ...] = ()

    @cached_property
    def rule(self) -> tuple[Sequence[Decimal], Sequence[int]]:
        """Rising totals, and the point of the scale that each earns. Labels that are no numbers count from 0."""
        earns = self.by_total or range(len(self.scale))
        return (not self.by_total and self.scale.numbers) or list(map(Decimal, range(len(earns)))), earns

    @property
    def rule_in_words(self) -> str:
        if not self.by_total:
            return "The score is the total of the key points' worth, cut to the scale."
        scores = ", ".join(self.scale.labels[point] for point in self.by_total)
        return f"A total of 0, 1, 2 and so on gets the score {scores}, and a higher one the last of those."

    def earned(self, has: Collection[int]) -> int:
        """By an answer with the key points of these ids."""
        totals, earns = self.rule
        return earns[max(bisect(totals, sum(each.worth for each in self.key_points if each.is_in(has))) - 1, 0)]


@dataclass(frozen=True)
class Rubric:
    """All that a scorer has beside the essay. `codes` are for essays that cannot be scored.

    The `answer_key` has right answers to a short question. Users know key points by number, from 1 over all traits.
    """

    traits: tuple[Trait, ...]
    task: str = ""
    source: str = ""
    total: str = "none"
    codes: tuple[str, ...] = USUAL_CODES
    answer_key: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not 1 <= len(self.traits) <= MAX_TRAITS:
            raise AnnotateError(f"A rubric needs 1 to {MAX_TRAITS} traits.")
        if self.total not in TOTALS:
            raise AnnotateError(f"There is no total {self.total!r}; choose from {', '.join(TOTALS)}.")
        if not all(trait.weight.is_finite() and 0 <= trait.weight <= MAX_WEIGHT for trait in self.traits):
            raise AnnotateError(f"A trait's weight must be from 0 to {MAX_WEIGHT:,}.")
        _check_names("condition code", self.codes, ("skip",))
        if len(self.traits) > 1:
            _check_names("trait", self.columns, _OUR_COLUMNS + ("points",) * bool(self.key_points))
        if self.has_total:
            self._check_total()
        for trait in self.traits:
            if len(trait.key_points) > MAX_KEY_POINTS:
                raise AnnotateError(f"A trait can have {MAX_KEY_POINTS} key points at most.")
            for text, times in Counter(meaning(each.text) for each in trait.key_points).most_common(1):
                if times > 1:
                    raise AnnotateError(f"The key point {str(text)[:60]!r} is there twice.")

    def _check_total(self) -> None:
        if self.total == "lowest":
            if len({trait.scale for trait in self.traits}) > 1:
                raise AnnotateError("The total can be the lowest score only where all traits have one scale.")
        elif worded := next((trait for trait in self.traits if trait.scale.numbers is None), None):
            raise AnnotateError(f"A {self.total} needs numbers, but {worded.name} has the scale {worded.scale}.")
        elif not any(trait.weight for trait in self.traits):
            raise AnnotateError(f"A {self.total} needs a trait with a weight above 0.")

    @classmethod
    def holistic(cls, scale: str) -> "Rubric":
        return cls((Trait(Scale.parse(scale)),))

    @property
    def has_total(self) -> bool:
        return len(self.traits) > 1 and self.total != "none"

    @property
    def is_a_number(self) -> bool:
        """Whether an essay has one score that a test can add up."""
        return (len(self.traits) == 1 or self.has_total) and all(trait.scale.numbers for trait in self.traits)

    @property
    def columns(self) -> list[str]:
        """Where a table has each trait's score."""
        return [trait.name for trait in self.traits] if len(self.traits) > 1 else ["score"]

    @property
    def scales(self) -> str:
        return self._listing(str(trait.scale) for trait in self.traits)

    @cached_property
    def key_points(self) -> list[KeyPoint]:
        return [each for trait in self.traits for each in trait.key_points]

    def key_point(self, number: int) -> KeyPoint:
        if not 1 <= number <= len(self.key_points):
            known = f"they are numbered 1 to {len(self.key_points)}" if self.key_points else "the rubric has none"
            raise AnnotateError(f"There is no key point {number}: {known}.")
        return self.key_points[number - 1]

    def numbers(self, has: Collection[int]) -> str:
        """The key points of these ids, as a table spells them."""
        return " ".join(str(number) for number, each in enumerate(self.key_points, 1) if each.is_in(has))

    def ticked(self, has: Collection[int], judged: Collection[int], points: Sequence[int]) -> Ticks | None:
        """The ticks of a read with these scores, or None if it judged no key point."""
        known = frozenset(each.id for each in self.key_points if each.is_in(judged))
        follows = (
            at
            for at, (trait, point) in enumerate(zip(self.traits, points, strict=False))
            if any(each.id in known for each in trait.key_points) and trait.earned(has) == point
        )
        own = frozenset(each.id for each in self.key_points if each.is_in(has))
        return Ticks(own, known, frozenset(follows)) if known and points else None

    def came_after(self, point: KeyPoint, ticks: Ticks) -> bool:
        """Whether a reader judged the key points of its trait, but not this one."""
        at, trait = next(
            (at, trait) for at, trait in enumerate(self.traits) if any(p is point for p in trait.key_points)
        )
        was_ticked = at in ticks.follows or any(each.is_in(ticks.judged) for each in trait.key_points)
        return was_ticked and not point.is_in(ticks.judged)

    def following(self, ticks: Ticks | None, points: Sequence[int]) -> tuple[int, ...]:
        """These scores, but those that follow from the ticks as this rubric counts them."""
        return tuple(
            trait.earned(ticks.has) if ticks and at in ticks.follows and trait.key_points else point
            for at, (trait, point) in enumerate(zip(self.traits, points, strict=False))
        )

    def with_key_points(self, of_trait: Callable[[Trait], Iterable[KeyPoint]]) -> "Rubric":
        return replace(self, traits=tuple(replace(each, key_points=tuple(of_trait(each))) for each in self.traits))

    def with_ids(self, last: int) -> "Rubric":
        """Key points that have no id get those after this one."""
        new = count(last + 1)
        return self.with_key_points(lambda trait: (replace(p, ids=p.ids or (next(new),)) for p in trait.key_points))

    def about(self, trait: Trait) -> str:
        """Names the trait at the end of a phrase, if there is more than one."""
        return f", {trait.name}" if len(self.traits) > 1 else ""

    def points(self, labels: Sequence[str]) -> tuple[int, ...]:
        if len(labels) != len(self.traits):
            raise AnnotateError(f"Give one score for each of: {', '.join(trait.name for trait in self.traits)}.")
        return tuple(trait.scale.point(label) for trait, label in zip(self.traits, labels, strict=True))

    def labels(self, points: Sequence[int]) -> list[str]:
        return [trait.scale.labels[point] for trait, point in zip(self.traits, points, strict=False)]

    def describe(self, points: Sequence[int]) -> str:
        return self._listing(self.labels(points))

    def overall(self, points: Sequence[int]) -> str | None:
        """The one score of an essay: its only trait's, or the total. None where there is none."""
        if not points or (len(self.traits) > 1 and not self.has_total):
            return None
        if len(self.traits) == 1 or self.total == "lowest":
            return self.traits[0].scale.labels[min(points)]
        return spelled(self.total_of(points))

    def total_of(self, points: Sequence[int]) -> Decimal:
        """As a number. A mean keeps two decimals."""
        if self.total == "lowest":
            return Decimal(min(points))
        numbers = (
            trait.weight * (trait.scale.numbers or ())[at] for trait, at in zip(self.traits, points, strict=True)
        )
        added = sum(numbers, Decimal(0))
        if self.total == "sum":
            return added
        return (added / sum(trait.weight for trait in self.traits)).quantize(Decimal("0.01"), ROUND_HALF_UP)

    def _listing(self, values: Iterable[str]) -> str:
        if len(self.traits) == 1:
            return "".join(values)
        return "; ".join(f"{trait.name} {value}" for trait, value in zip(self.traits, values, strict=True))


def usual_total(traits: Sequence[Trait]) -> str:
    return "sum" if len(traits) > 1 and all(trait.scale.numbers for trait in traits) else "none"


def _check_names(kind: str, names: Sequence[str], taken: Sequence[str]) -> None:
    """They must stay apart in a table, where case and spacing do not count."""
    seen = set(taken)
    for name in names:
        if not 0 < len(name) <= MAX_NAME_LENGTH:
            raise AnnotateError(f"Each {kind} needs a name, of at most {MAX_NAME_LENGTH} characters.")
        if plain(name) in seen:
            raise AnnotateError(f"A {kind} cannot be named {name!r}: that name is taken.")
        seen.add(plain(name))
