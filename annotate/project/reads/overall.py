"""An essay's one score, which is a trait's or the total, as a scale that the plan can work on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from annotate.arrays import Floats
from annotate.errors import AnnotateError
from annotate.files.scores import parse_point
from annotate.planning.evidence import Evidence, Trait
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.measures import Measure
from annotate.project.reads.scorebook import Scorebook
from annotate.rubric import Rubric, meaning
from annotate.store import essays
from annotate.store.database import Database


@dataclass(frozen=True)
class Overall:
    """A trait's, or the totals that occur. Labels that are not numbers are worth 1, 2, 3 and so on."""

    rubric: Rubric
    measure: Measure
    values: Floats
    labels: Sequence[str]

    def places(self, scores: Sequence[Sequence[int]]) -> np.ndarray:
        found = self.measure.values(self.rubric, scores)
        return found.astype(int) if self.is_in_points else np.searchsorted(self.values, found)

    @property
    def is_in_points(self) -> bool:
        return self.measure.trait is not None or self.rubric.total == "lowest"

    @property
    def lowest_total(self) -> float:
        return float(self.measure.values(self.rubric, [[0] * len(self.rubric.traits)])[0])

    def mark(self, pass_mark: str | None) -> float | None:
        if pass_mark is None:
            return None
        scale, number = self.rubric.traits[self.measure.trait or 0].scale, meaning(pass_mark)
        if self.is_in_points and scale.numbers is None:
            return float(self.values[parse_point(pass_mark, scale, "The pass mark") or 0])
        if not isinstance(number, Decimal):
            raise AnnotateError("The pass mark must be a number: the lowest score that passes.")
        if self.is_in_points and not self.values[0] <= number <= self.values[-1]:
            raise AnnotateError(f"The pass mark {pass_mark} is outside the scale {scale}.")
        if not self.is_in_points and not self.lowest_total <= number <= self.values[-1]:
            raise AnnotateError(
                f"The pass mark {pass_mark} is outside the totals, {self.lowest_total:g} to {self.values[-1]:g}."
            )
        return float(number)


def given_outside_reads(db: Database, ledger: Ledger) -> dict[int, tuple[int, ...]]:
    """By essay, the scores that the estimate cannot know of: regrades, and those of essays that nobody can read."""
    unreadable = (ledger.closed - ledger.begun - ledger.skipped) | ledger.erased | ledger.settled.keys()
    entries = sorted({*essays.by_id(db, list(ledger.rulings)), *essays.with_ranks(db, ledger.project.id, unreadable)})
    book = Scorebook.of_scores(db, ledger, entries)
    return {entry.id: book.score(entry).points for entry in entries}


def on_one_scale(
    ledger: Ledger, known: Evidence, measure: Measure, others: Sequence[Sequence[int]]
) -> tuple[Overall, Evidence]:
    """The evidence with one trait, which for a total has a point for each total that occurs."""
    rubric = ledger.project.reported
    own = rubric.traits[measure.trait or 0].scale
    scale = Overall(rubric, measure, np.array(own.numbers or range(1, len(own) + 1), float), own.labels)
    if measure.trait is not None:
        return scale, replace(known, traits=[known.traits[measure.trait]])
    raw, machine, human = (
        np.column_stack([getattr(t, side) for t in known.traits]) for side in ("raw", "machine", "human")
    )
    kinds, kind_of = np.unique(np.vstack([machine, human]), axis=0, return_inverse=True)
    expected = measure.unrounded(rubric, raw)
    if not scale.is_in_points:
        totals = np.unique(
            measure.values(rubric, [*kinds.tolist(), *others, [len(t.scale) - 1 for t in rubric.traits]])
        )
        scale = Overall(rubric, measure, totals, [f"{total:g}" for total in totals])
        expected = np.interp(expected, totals, np.arange(len(totals)))
    by_machine, by_people = scale.places(kinds.tolist())[kind_of].reshape(2, -1)
    return scale, replace(known, traits=[Trait(len(scale.values), expected, by_machine, by_people)])
