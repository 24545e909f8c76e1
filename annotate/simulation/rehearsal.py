"""A whole project, from the first read to the last score, on essays whose scores are known."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from annotate import learner, sampling
from annotate.arrays import Bools, Ints
from annotate.errors import AnnotateError
from annotate.features.pool import Pool
from annotate.files.scored import Dataset
from annotate.learner import Learner
from annotate.metrics.agreement import qwk
from annotate.models import Recipe
from annotate.models.base import Model
from annotate.planning import batch
from annotate.planning.evidence import Evidence, Goal, State, Trait
from annotate.planning.plan import Plan, Round, plan
from annotate.screening import screen


@dataclass(frozen=True)
class Cohort:
    """A dataset's distinct texts, by the learner's rows. `rows` has the row of each rank.

    As in a project, identical texts are read once, and all get the score of the first.
    """

    learner: Learner
    texts: Sequence[str]
    students: Ints
    human: Ints
    held: Bools
    rows: Ints
    fetch: Callable[[Ints], Pool]

    @classmethod
    def of(cls, dataset: Dataset, seed: int = 0, holds_flagged: bool = True, cache: Path | None = None) -> "Cohort":
        """What a pretrained encoder reads is kept in `cache`."""
        order, students = sampling.units(dataset.texts, seed, by_student=True)
        texts, held = [dataset.texts[index] for index in order], np.zeros(len(order), bool)
        if holds_flagged:
            findings = screen.Screen.fit(texts[: screen.SAMPLE]).check(texts)
            held = np.array([bool(flags) for flags, _ in screen.with_copies(findings, students.tolist())])

        def pool(rows: Ints) -> Pool:
            return Pool([texts[row] for row in rows], cache, dataset.numbers_of(order[rows]))

        pupil = Learner(len(texts), pool, len(dataset.scale), seed, students)
        return cls(pupil, texts, students, np.array(dataset.points)[order], held, np.arange(len(order)), pool)

    def redrawn(self, seed: int) -> "Cohort":
        """In another random order, with the same features. The learner must be able to look at the whole pool."""
        if len(self.rows) > learner.SAMPLE:
            raise ValueError("A pool that the learner only samples needs new features for a new order.")
        times = np.random.default_rng(seed).exponential(size=len(self.rows)) / self.students
        return replace(self, learner=self.learner.with_seed(seed), rows=np.argsort(times))


@dataclass(frozen=True)
class Stage:
    """A project between two rounds. `reads` counts those so far, by reason.

    `delivered` and `machine` are the true QWKs, which the plan cannot see. They are None before the first model, where
    the scores do not vary, and for a pool larger than the learner's working set until the last stage.
    """

    reads: Counter[str]
    evidence: Evidence
    plan: Plan
    delivered: float | None
    machine: float | None


class Rehearsal:
    """A project whose reads are looked up. `evidence` is as the reads so far leave it."""

    def __init__(self, cohort: Cohort, model: str, strategy: str) -> None:
        learner.check_strategy(strategy)
        if Recipe.parse(model).checked().is_slow:
            raise AnnotateError(f"The plan refits after every round, and {model} is too slow for that. Choose gp.")
        self.cohort, self.model, self.strategy = cohort, model, strategy
        self.scores: dict[int, int] = {}
        self.reads: Counter[str] = Counter()
        self._learn()

    def read(self, planned: Round) -> None:
        if not planned.size:
            return
        reasons, rows = batch.fill(planned, self._pick), self.cohort.rows
        self.scores |= {int(rows[rank]): int(self.cohort.human[rows[rank]]) for rank in reasons}
        self.reads.update(reasons.values())
        self._learn()

    def _learn(self) -> None:
        cohort, rows = self.cohort, self.cohort.rows
        self.fitted, by_row = batch.predict(cohort.learner, self.model, self.scores)
        trait = Trait(by_row.scale_size, by_row.raw[rows], by_row.machine[rows], by_row.human[rows])
        states, students = (
            np.where(np.isin(rows, list(self.scores)), State.PLANNED, State.UNREAD),
            cohort.students[rows],
        )
        self.evidence = Evidence(students, students, states, cohort.held[rows], [trait], cohort.learner.seed)

    def _pick(self, n: int, shortlist: Sequence[int] | None, taken: Sequence[int]) -> list[int]:
        rows = self.cohort.rows
        among, barred = None if shortlist is None else rows[list(shortlist)].tolist(), rows[list(taken)].tolist()
        picks = self.cohort.learner.pick(self.strategy, n, self.scores, self.model, self.fitted, barred, among)
        return np.argsort(rows)[picks].tolist()


def rehearse(
    cohort: Cohort,
    goal: Goal,
    model: str = learner.DEFAULT_MODEL,
    strategy: str = learner.DEFAULT_STRATEGY,
    batch_size: int = learner.DEFAULT_BATCH_SIZE,
    budget: int | None = None,
) -> Iterator[Stage]:
    """Every stage, from before the first read until the plan is done or the budget is spent."""
    learner.check_batch_size(batch_size)
    project = Rehearsal(cohort, model, strategy)
    while True:
        evidence = project.evidence
        planned = plan(evidence, goal, batch_size, None if budget is None else budget - len(project.scores))
        truth = _truth(cohort, evidence, project.fitted, not planned.round.size)
        yield Stage(project.reads.copy(), evidence, planned, *truth)
        if not planned.round.size:
            return
        project.read(planned.round)


def _truth(
    cohort: Cohort, evidence: Evidence, fitted: Model | None, is_last: bool
) -> tuple[float | None, float | None]:
    missing = np.flatnonzero(~evidence.is_predicted)
    if fitted is None or (len(missing) and not is_last):
        return None, None
    human, machine = cohort.human[cohort.rows], evidence.traits[0].machine.copy()
    for start in range(0, len(missing), learner.SAMPLE):
        some = missing[start : start + learner.SAMPLE]
        machine[some] = fitted.predict(cohort.fetch(cohort.rows[some])).points
    delivered, students = np.where(evidence.is_left, machine, human), evidence.students
    each_student = np.repeat(human, students)
    return qwk(each_student, np.repeat(delivered, students)), qwk(each_student, np.repeat(machine, students))
