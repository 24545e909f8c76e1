"""The scores that a goal is on, each as a scale of even steps: a trait's own, or one that is made for the total."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import ceil, gcd

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.domain import Goal, Project, Rubric, meaning
from annotate.errors import AnnotateError, option
from annotate.files.scores import parse_point
from annotate.services import changes
from annotate.services.changes import Edit
from annotate.services.reads import measures
from annotate.services.reads.measures import Measure

# With more totals than this, a step takes in several.
MOST_STEPS = 60
# A total is rounded to hundredths before it is set against a mark.
ROUNDING = 0.005


@dataclass(frozen=True)
class Ladder:
    """The `edges` lie between its steps, in the measure's values. A higher band begins at each of `starts`."""

    rubric: Rubric
    measure: Measure
    edges: Floats
    starts: Sequence[int] = ()

    @classmethod
    def of(cls, rubric: Rubric, measure: Measure, marks: Sequence[str] = ()) -> "Ladder":
        if measure.trait is not None or rubric.total == "lowest":
            scale = rubric.traits[measure.trait or 0].scale
            starts = [_point(rubric, measure, mark) for mark in marks]
            return cls(rubric, measure, np.arange(len(scale) - 1) + 0.5, sorted(set(starts)))
        ends = np.array([[0, len(trait.scale) - 1] for trait in rubric.traits]).T
        lowest, highest = measure.unrounded(rubric, ends)
        rises = (
            t.weight * (number - (t.scale.numbers or [0])[0]) for t in rubric.traits for number in t.scale.numbers or ()
        )
        step = max(gcd(*(round(1000 * rise) for rise in rises)), 1) / 1000
        step /= float(sum(trait.weight for trait in rubric.traits)) if rubric.total == "mean" else 1
        count = round((highest - lowest) / step)
        cuts = [ceil((as_number(mark, lowest, highest) - ROUNDING - lowest) / step) for mark in marks]
        steps = np.union1d(np.arange(count, 0, -ceil(count / MOST_STEPS)), np.array(cuts, int))
        return cls(
            rubric, measure, lowest + step * (steps - 0.5), sorted({int(steps.searchsorted(c)) + 1 for c in cuts})
        )

    def __len__(self) -> int:
        return len(self.edges) + 1

    def places(self, scores: Sequence[Sequence[int]] | Ints) -> Ints:
        """Each score has a point for each trait."""
        points = np.array(scores, int).reshape(-1, len(self.rubric.traits))
        return np.searchsorted(self.edges, self.measure.unrounded(self.rubric, points))

    def bands(self, scores: Sequence[Sequence[int]] | Ints) -> Ints:
        """For each score, how many of the pass marks it reaches."""
        return np.searchsorted(self.starts, self.places(scores), "right")

    def unrounded(self, raw: Floats) -> Floats:
        values = self.measure.unrounded(self.rubric, raw)
        if self.measure.trait is not None or self.rubric.total == "lowest":
            return values
        return np.interp(values, self.edges, np.arange(len(self.edges)) + 0.5, 0, len(self.edges))


def _point(rubric: Rubric, measure: Measure, mark: str) -> int:
    scale = rubric.traits[measure.trait or 0].scale
    if scale.numbers is not None:
        number = as_number(mark, float(scale.numbers[0]), float(scale.numbers[-1]))
        return int(np.searchsorted(np.array(scale.numbers, float), number))
    if not (point := parse_point(mark, scale, "The pass mark")):
        raise AnnotateError(f"With a pass mark of {mark}, everyone passes. Give the lowest that passes.", "pass_mark")
    return point


def as_number(mark: str, lowest: float, highest: float) -> float:
    if not isinstance(number := meaning(mark), Decimal):
        raise AnnotateError(f"A pass mark is the lowest score that passes, and {mark!r} is no number.", "pass_mark")
    if not lowest + ROUNDING < number <= highest + ROUNDING:
        raise AnnotateError(
            f"The scores go from {lowest:g} to {highest:g}, so a pass mark of {mark} puts everyone on one side. "
            "Give the lowest score that passes.",
            "pass_mark",
        )
    return float(number)


def places_judged(project: Project, goal: Goal) -> list[int]:
    """Among the project's measures, those that the goal is on."""
    traits = len(project.trait_ids)
    return [traits] if goal.on_total else [place for place in range(traits) if place not in goal.by_hand]


def judged(project: Project, goal: Goal) -> list[Ladder]:
    if goal.on_total:
        return [overall(project, ())]
    return [Ladder.of(project.reported, measures.of(project)[place]) for place in places_judged(project, goal)]


def overall(project: Project, marks: Sequence[str]) -> Ladder:
    """Of the one score that each student has."""
    if len(project.trait_ids) > 1 and not project.rubric.has_total:
        raise AnnotateError("That needs one score for each essay, so give the rubric a total.")
    return Ladder.of(project.reported, measures.of(project)[-1], marks)


def check(project: Project, goal: Goal) -> None:
    if goal.on_total and len(project.trait_ids) == 1:
        raise AnnotateError("There is only one trait, so there is no total to put the goal on.", "of")
    if goal.on_total or goal.decisions:
        overall(project, goal.decisions.marks)
    if goal.by_hand and not 0 < len(places_judged(project, Goal(0, by_hand=goal.by_hand))) < len(project.trait_ids):
        raise AnnotateError(
            f"That would leave the machine no trait. To score everything by hand, use {option('all_by_hand')}.",
            "by_hand",
        )
    if goal.by_hand and (project.rubric.key_points or project.policy.reads_twice):
        raise AnnotateError("A trait can be read alone only with no key points, and where one read is a score.")


def follow_the_rubric(edit: Edit) -> None:
    """After a change to the rubric, or to how reads are resolved. A goal on the total then has to be shown afresh."""
    old, new = edit.project.reported, (project := edit.current).reported
    if project.pass_marks and [t.scale.labels[-1] for t in old.traits] != [t.scale.labels[-1] for t in new.traits]:
        raise AnnotateError("The goal's pass mark is on the scale as it is now. Take it away first, and set it anew.")
    try:
        check(project, project.aim)
    except AnnotateError as error:
        raise AnnotateError(f"The goal would no longer fit, so change that first. {error}") from None
    is_reweighed = [(old.total, t.weight) for t in old.traits] != [(new.total, t.weight) for t in new.traits]
    if is_reweighed and (project.goal_on_total or project.pass_marks):
        edit.make(changes.HARDER_GOAL)
