"""Which grade of a gradebook a score becomes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal

from annotate.domain import Rubric, meaning, plain, spelled
from annotate.errors import AnnotateError, option
from annotate.lms.canvas import COMPLETE, INCOMPLETE
from annotate.lms.gradebook import number_in, scale_in

HUNDREDTH = Decimal("0.01")
MAX_SPELLED_OUT = 8


@dataclass(frozen=True)
class Graded:
    """What a grade is made from: an essay's one score, or the trait at the place `trait`."""

    rubric: Rubric
    trait: int | None = None

    @classmethod
    def of(cls, rubric: Rubric, trait: str | None) -> "Graded":
        names = [each.name for each in rubric.traits]
        if not trait:
            if len(names) > 1 and not rubric.has_total:
                raise AnnotateError(
                    f"The rubric has no total. Choose one of {', '.join(names)} with {option('trait')}.", "trait"
                )
            return cls(rubric)
        for place, each in enumerate(rubric.traits):
            if plain(each.name) == plain(trait):
                return cls(replace(rubric, traits=(each,)), place if len(names) > 1 else None)
        raise AnnotateError(f"There is no trait {trait!r}; choose from {', '.join(names)}.")

    @property
    def name(self) -> str:
        """Of the trait, if one was chosen."""
        return "" if self.trait is None else self.rubric.traits[0].name

    def score(self, points: Sequence[int]) -> str | None:
        return self.rubric.overall(points if self.trait is None else points[self.trait : self.trait + 1])

    def scores(self, given: Sequence[Sequence[int]]) -> list[str]:
        """From the lowest to the highest. Of the many totals that there could be, those that were given."""
        if self.is_on_a_scale:
            return list(self.rubric.traits[0].scale.labels)
        ends = [[0] * len(self.rubric.traits), [len(trait.scale) - 1 for trait in self.rubric.traits]]
        return sorted({self.rubric.overall(points) or "" for points in (*ends, *given) if points}, key=Decimal)

    @property
    def is_on_a_scale(self) -> bool:
        return len(self.rubric.traits) == 1 or self.rubric.total == "lowest"


@dataclass(frozen=True)
class Conversion:
    """`grades` has the cell for each score, and `in_words` what a student is told of it."""

    grades: dict[str, str]
    target: str
    in_words: dict[str, str]

    def __str__(self) -> str:
        pairs = [f"{score} → {grade}" for score, grade in self.grades.items()]
        shown = pairs if len(pairs) <= MAX_SPELLED_OUT else [pairs[0], "…", pairs[-1]]
        return f"Scores become grades {self.target}: {'; '.join(shown)}."


def conversion(
    scores: Sequence[str], is_on_a_scale: bool, limit: str, decimal_mark: str, chosen: Mapping[str, str]
) -> Conversion:
    """`limit` is the assignment's maximum or its scale. `chosen` has the lead's grade for each score, or nothing."""
    own = _by_score(scores, chosen, is_on_a_scale) if chosen else {}
    labels = scale_in(limit)
    if labels:
        on_scale = _as_labels(scores, labels, own, is_on_a_scale)
        return Conversion(on_scale, "on the assignment's scale", on_scale)
    maximum = number_in(limit)
    if not maximum:
        raise AnnotateError(
            f"The file gives this assignment no maximum above 0. Say what it is with {option('out_of')}. If the "
            "assignment is only complete or incomplete, give the lowest score that completes it with "
            f"{option('complete_from')}.",
            "out_of",
        )
    numbers = {score: _points(grade, maximum) for score, grade in own.items()} or _in_proportion(scores, maximum)
    rounded = {score: number.quantize(HUNDREDTH, ROUND_HALF_UP) for score, number in numbers.items()}
    cells = {score: str(number).replace(".", decimal_mark) for score, number in rounded.items()}
    target = f"out of {spelled(maximum)}"
    return Conversion(cells, target, {score: f"{spelled(number)} {target}" for score, number in rounded.items()})


def completion(scores: Sequence[str], is_on_a_scale: bool, limit: str, decimal_mark: str, lowest: str) -> Conversion:
    """Canvas takes any points above 0 as complete, so a score below the `lowest` that completes it gets none."""
    meanings, mark = list(map(meaning, scores)), meaning(lowest)
    if mark in meanings:
        completing = scores[meanings.index(mark) :]
    elif not is_on_a_scale and isinstance(mark, Decimal) and Decimal(scores[0]) < mark < Decimal(scores[-1]):
        completing = [score for score in scores if Decimal(score) > mark]
    else:
        raise AnnotateError(f"There is no score {lowest[:40]!r}; the scores are {', '.join(scores)}.")
    words = {score: COMPLETE if score in completing else INCOMPLETE for score in scores}
    target = f"that are complete from {lowest.strip()} up"
    if not number_in(limit):
        return Conversion(words, target, words)
    points = {score: limit if score in completing else "0" for score in scores}
    return Conversion(conversion(scores, is_on_a_scale, limit, decimal_mark, points).grades, target, words)


def _by_score(scores: Sequence[str], chosen: Mapping[str, str], are_all: bool) -> dict[str, str]:
    given = {meaning(score): grade.strip() for score, grade in chosen.items()}
    unknown = [score for score in chosen if meaning(score) not in map(meaning, scores)]
    if unknown and are_all:
        raise AnnotateError(f"There is no score {unknown[0]!r}; the scores are {', '.join(scores)}.")
    missing = [score for score in scores if not given.get(meaning(score))]
    if missing:
        raise AnnotateError(f"Give a grade for every score. These have none: {', '.join(missing)}.")
    return {score: given[meaning(score)] for score in scores}


def _points(grade: str, maximum: Decimal) -> Decimal:
    number = number_in(grade)
    if number is None or number > maximum:
        raise AnnotateError(f"The grade {grade[:40]!r} is not a number from 0 to {spelled(maximum)}.")
    return number


def _in_proportion(scores: Sequence[str], maximum: Decimal) -> dict[str, Decimal]:
    """3 of 4 is 7.5 of 10, and 1 of 6 is no zero. A scale that goes below zero starts at zero."""
    numbers = [number for number in map(meaning, scores) if isinstance(number, Decimal)]
    if len(numbers) < len(scores):
        raise AnnotateError(
            f"The scores {', '.join(scores)} are not numbers, and the assignment takes points. "
            f"Give each its grade with {option('grades')}.",
            "grades",
        )
    zero = min(Decimal(0), numbers[0])
    return {score: (each - zero) * maximum / (numbers[-1] - zero) for score, each in zip(scores, numbers, strict=True)}


def _as_labels(scores: Sequence[str], labels: Sequence[str], own: Mapping[str, str], are_all: bool) -> dict[str, str]:
    """By name where the scale has every score, or else step for step where it has as many steps."""
    known = {meaning(label): label for label in labels}
    wanted = own or {score: score for score in scores}
    strange = [grade for grade in wanted.values() if meaning(grade) not in known]
    if not strange:
        return {score: known[meaning(grade)] for score, grade in wanted.items()}
    if own:
        raise AnnotateError(f"{strange[0][:40]!r} is not on the assignment's scale: {', '.join(labels)}.")
    if are_all and len(labels) == len(scores):
        return dict(zip(scores, labels, strict=True))
    raise AnnotateError(
        f"The assignment's scale ({', '.join(labels)}) does not match the scores ({', '.join(scores)}). "
        f"Give each score its grade with {option('grades')}.",
        "grades",
    )
