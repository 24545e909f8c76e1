"""A test with a goal on its total, from the first read to the last score, on answers whose scores are known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from annotate import learner, sampling
from annotate.arrays import Floats, Ints
from annotate.metrics.agreement import qwk
from annotate.planning import plan
from annotate.planning.evidence import GUARD_ALONE
from annotate.planning.totals import plan as totals
from annotate.planning.totals.sitting import Item, Sitting
from annotate.simulation.rehearsal import Cohort, Rehearsal


@dataclass(frozen=True)
class Answers:
    """To one item. `rows` has each student's text among the cohort's, and `values` what each point adds."""

    cohort: Cohort
    rows: Ints
    values: Floats

    @classmethod
    def of(cls, cohort: Cohort, texts: Sequence[str], values: Sequence[float]) -> "Answers":
        row_of = {sampling.identity(text): row for row, text in enumerate(cohort.texts)}
        return cls(cohort, np.array([row_of[sampling.identity(text)] for text in texts]), np.array(values, float))


@dataclass(frozen=True)
class Stage:
    """Between two of the test's rounds. `order` has the students as the sitting has them, and so do the totals."""

    reads: list[int]
    sitting: Sitting
    plan: totals.Plan
    order: Ints
    true: Floats
    delivered: Floats

    @property
    def delivered_qwk(self) -> float | None:
        return qwk(self.true, self.delivered)


def rehearse(
    answers: Sequence[Answers],
    goal: float,
    seed: int,
    model: str = learner.DEFAULT_MODEL,
    strategy: str = learner.DEFAULT_STRATEGY,
    batch_size: int = learner.DEFAULT_BATCH_SIZE,
) -> Iterator[Stage]:
    """As in a live test, each item first passes its guard and has its flagged answers read."""
    order = np.random.default_rng(seed).permutation(len(answers[0].rows))
    projects = [Rehearsal(_in_order(each, order, seed), model, strategy) for each in answers]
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
        planned = totals.plan(sitting, goal, batch_size)
        delivered = [
            np.where(item.by_student(item.evidence.is_left), item.by_student(item.machine), own)
            for item, own in zip(items, human, strict=True)
        ]
        reads = [len(project.scores) for project in projects]
        yield Stage(reads, sitting, planned, order, np.sum(human, axis=0), np.sum(delivered, axis=0))
        if not planned.rounds:
            return
        for project, own_round in zip(projects, planned.rounds, strict=True):
            project.read(own_round)


def _in_order(answers: Answers, order: Ints, seed: int) -> Cohort:
    """Each text is ranked where it first comes. The learner must be able to look at the whole pool."""
    if len(answers.cohort.rows) > learner.SAMPLE:
        raise ValueError("A pool that the learner only samples needs new features for a new order.")
    rows = np.array(list(dict.fromkeys(answers.rows[order].tolist())))
    return replace(answers.cohort, learner=answers.cohort.learner.with_seed(seed), rows=rows)
