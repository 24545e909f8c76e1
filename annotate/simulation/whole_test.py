"""A test with a goal on its total, from the first read to the last score, on answers whose scores are known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import SupportsFloat

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.domain import GUARD_ALONE, NO_MARKS
from annotate.engine import learner, sampling
from annotate.engine.metrics import qwk
from annotate.engine.planning import plan, total_plan
from annotate.engine.planning.sitting import Item, Sitting
from annotate.errors import AnnotateError, option
from annotate.files.corpora import Dataset
from annotate.simulation.rehearsal import Cohort, Rehearsal


@dataclass(frozen=True)
class Answers:
    """To one item. `rows` has each student's text among the cohort's, and `values` what each point adds."""

    cohort: Cohort
    rows: Ints
    values: Floats

    @classmethod
    def of(cls, cohort: Cohort, texts: Sequence[str], values: Sequence[SupportsFloat]) -> "Answers":
        row_of = {sampling.identity(text): row for row, text in enumerate(cohort.texts)}
        return cls(cohort, np.array([row_of[sampling.identity(text)] for text in texts]), np.array(values, float))

    def in_order(self, students: Ints, seed: int) -> Cohort:
        """Each text is ranked where it first comes."""
        return self.cohort.in_order(np.array(list(dict.fromkeys(self.rows[students].tolist()))), seed)


@dataclass(frozen=True)
class Stage:
    """Between two of the test's rounds. `order` has the students as the sitting has them, and so do the totals."""

    reads: list[int]
    sitting: Sitting
    plan: total_plan.Plan
    order: Ints
    true: Floats
    delivered: Floats

    @property
    def delivered_qwk(self) -> float | None:
        return qwk(self.true, self.delivered)

    @property
    def machine_qwk(self) -> float | None:
        return qwk(self.true, np.sum([item.by_student(item.machine) for item in self.sitting.items], axis=0))


def same_students(items: Sequence[Dataset]) -> list[Dataset]:
    """The items, cut down to the students who have a scored answer to all."""
    if len(items) < 2 or not all(item.students for item in items):
        raise AnnotateError(
            f"A goal on the total needs the column of items ({option('dataset_column')}) and of students "
            f"({option('id_column')}).",
            "dataset_column" if len(items) < 2 else "id_column",
        )
    rows = [{student: row for row, student in enumerate(item.students)} for item in items]
    students = [student for student in rows[0] if all(student in own for own in rows)]
    if not plan.FIRST_ROUND <= len(students) <= learner.SAMPLE:
        raise AnnotateError(
            f"A simulated test needs {plan.FIRST_ROUND} to {learner.SAMPLE:,} students with a scored answer to every "
            f"item, and this has {len(students):,}."
        )
    shortened = []
    for item, row_of in zip(items, rows, strict=True):
        kept = [row_of[student] for student in students]
        texts, points = [item.texts[row] for row in kept], [item.points[row] for row in kept]
        shortened.append(
            replace(item, texts=texts, points=points, numbers=item.numbers_of(np.array(kept)), students=students)
        )
    return shortened


def rehearse(
    answers: Sequence[Answers],
    goal: float,
    seed: int,
    model: learner.ModelChoice = learner.DEFAULT_MODEL,
    strategy: learner.StrategyChoice = learner.DEFAULT_STRATEGY,
    batch_size: int = learner.DEFAULT_BATCH_SIZE,
    budget: int | None = None,
    marks: Sequence[float] = (),
) -> Iterator[Stage]:
    """As in a live test, each item first passes its guard and has its flagged answers read, whatever the budget."""
    order = np.random.default_rng(seed).permutation(len(answers[0].rows))
    projects = [Rehearsal(item.in_order(order, seed), model, strategy) for item in answers]
    ranks = [np.argsort(project.cohort.rows)[each.rows[order]] for project, each in zip(projects, answers, strict=True)]
    human = [each.values[each.cohort.human[each.rows[order]]] for each in answers]
    while True:
        for project in projects:
            while (own := plan.plan(project.evidence, GUARD_ALONE, batch_size)).round.size:
                project.read(own.round)
        items = [
            Item(*each) for each in zip((p.evidence for p in projects), (a.values for a in answers), ranks, strict=True)
        ]
        sitting = Sitting(items, np.zeros(len(order)), seed)
        reads = [len(project.scores) for project in projects]
        planned = total_plan.plan(
            sitting, goal, batch_size, None if budget is None else budget - sum(reads), marks, NO_MARKS.wrong
        )
        delivered = [
            np.where(item.by_student(item.evidence.is_left), item.by_student(item.machine), own)
            for item, own in zip(items, human, strict=True)
        ]
        yield Stage(reads, sitting, planned, order, np.sum(human, axis=0), np.sum(delivered, axis=0))
        if not any(own.size for own in planned.rounds):
            return
        for project, own_round in zip(projects, planned.rounds, strict=True):
            project.read(own_round)
