"""How two reads of an essay become its score."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from annotate.domain.rubric import MAX_POINTS, Rubric, Scale, spelled
from annotate.errors import AnnotateError

FIRST = "first"
RULES = {
    FIRST: "The first read stands. Second reads only check it.",
    "higher": "The higher of the two reads.",
    "mean": "The mean of the two reads: 3 and 4 give 3.5.",
    "sum": "The sum of the two reads: 3 and 4 give 7.",
}
# Under these, the reported scale has a point for each sum of two points.
ADDING = ("mean", "sum")


def resolve(rule: str, reads: Sequence[int]) -> int:
    """A point of the reported scale, from one or two points of the scale that is read. One counts as both."""
    first, second = reads[0], reads[-1]
    return first + second if rule in ADDING else max(first, second) if rule == "higher" else first


def rescaled(points: Sequence[int], old: str, new: str) -> tuple[int, ...] | None:
    """Reported points under one rule, as those of another. None if one lies between two points of the new scale."""
    before, after = resolve(old, [1]), resolve(new, [1])
    if any(point * after % before for point in points):
        return None
    return tuple(point * after // before for point in points)


def reported(rubric: Rubric, rule: str) -> Rubric:
    """The rubric with the scales that resolved scores and machine scores are on. Ticks earn no score on those."""
    if rule not in ADDING:
        return rubric
    return replace(rubric, traits=tuple(replace(each, scale=_added(each.scale, rule)) for each in rubric.traits))


def _added(scale: Scale, rule: str) -> Scale:
    numbers = scale.numbers
    if numbers is None or len({high - low for low, high in pairwise(numbers)}) > 1 or 2 * len(scale) > MAX_POINTS + 1:
        raise AnnotateError(
            f"The {rule} of two reads needs a scale of evenly spaced numbers, {MAX_POINTS // 2 + 1} at most. "
            f"For {scale}, choose first or higher."
        )
    sums = (numbers[point // 2] + numbers[(point + 1) // 2] for point in range(2 * len(scale) - 1))
    return Scale(tuple(spelled(each / 2 if rule == "mean" else each) for each in sums))
