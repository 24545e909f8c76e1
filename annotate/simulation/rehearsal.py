"""A whole project, from the first read to the last score, on essays whose scores are known."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from annotate import learner, sampling
from annotate.arrays import Bools, Ints
from annotate.errors import AnnotateError
from annotate.features.texts import Texts
from annotate.files.scored import Dataset
from annotate.learner import Learner
from annotate.metrics.agreement import qwk
from annotate.models import Recipe
from annotate.models.base import Model
from annotate.planning import batch
from annotate.planning.evidence import Evidence, Goal, State, Trait
from annotate.planning.plan import Plan, plan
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

    @classmethod
    def of(cls, dataset: Dataset, seed: int = 0, holds_flagged: bool = True, cache: Path | None = None) -> "Cohort":
        """What a pretrained encoder reads is kept in `cache`."""
        order, students = sampling.units(dataset.texts, seed, by_student=True)
        texts, held = [dataset.texts[index] for index in order], np.zeros(len(order), bool)
        if holds_flagged:
            findings = screen.Screen.fit(texts[: screen.SAMPLE]).check(texts)
            held = np.array([bool(flags) for flags, _ in screen.with_copies(findings, students.tolist())])
        pupil = Learner.over(texts, len(dataset.scale), seed, students, cache)
        return cls(pupil, texts, students, np.array(dataset.points)[order], held, np.arange(len(order)))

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


def rehearse(
    cohort: Cohort,
    goal: Goal,
    model: str = learner.DEFAULT_MODEL,
    strategy: str = learner.DEFAULT_STRATEGY,
    batch_size: int = learner.DEFAULT_BATCH_SIZE,
    budget: int | None = None,
) -> Iterator[Stage]:
    """Every stage, from before the first read until the plan is done or the budget is spent."""
    learner.check_strategy(strategy)
    learner.check_batch_size(batch_size)
    if Recipe.parse(model).checked().is_slow:
        raise AnnotateError(f"The plan refits after every round, and {model} is too slow for that. Choose gp.")
    rows, students = cohort.rows, cohort.students[cohort.rows]
    scores: dict[int, int] = {}
    reads: Counter[str] = Counter()
    while True:
        fitted, by_row = batch.predict(cohort.learner, model, scores)
        trait = Trait(by_row.scale_size, by_row.raw[rows], by_row.machine[rows], by_row.human[rows])
        states = np.where(np.isin(rows, list(scores)), State.PLANNED, State.UNREAD)
        evidence = Evidence(students, students, states, cohort.held[rows], [trait], cohort.learner.seed)
        planned = plan(evidence, goal, batch_size, None if budget is None else budget - len(scores))
        yield Stage(reads.copy(), evidence, planned, *_truth(cohort, evidence, fitted, not planned.round.size))
        if not planned.round.size:
            return
        reasons = batch.fill(planned.round, partial(_pick, cohort, strategy, model, scores, fitted))
        scores |= {int(rows[rank]): int(cohort.human[rows[rank]]) for rank in reasons}
        reads.update(reasons.values())


def _pick(
    cohort: Cohort,
    strategy: str,
    model: str,
    scores: dict[int, int],
    fitted: Model | None,
    n: int,
    shortlist: Sequence[int] | None,
    taken: Sequence[int],
) -> list[int]:
    among = None if shortlist is None else cohort.rows[list(shortlist)].tolist()
    picks = cohort.learner.pick(strategy, n, scores, model, fitted, cohort.rows[list(taken)].tolist(), among)
    return np.argsort(cohort.rows)[picks].tolist()


def _truth(
    cohort: Cohort, evidence: Evidence, fitted: Model | None, is_last: bool
) -> tuple[float | None, float | None]:
    missing = np.flatnonzero(~evidence.is_predicted)
    if fitted is None or (len(missing) and not is_last):
        return None, None
    human, machine = cohort.human[cohort.rows], evidence.traits[0].machine.copy()
    for start in range(0, len(missing), learner.SAMPLE):
        some = missing[start : start + learner.SAMPLE]
        machine[some] = fitted.predict(Texts([cohort.texts[row] for row in cohort.rows[some]])).points
    delivered, students = np.where(evidence.is_left, machine, human), evidence.students
    each_student = np.repeat(human, students)
    return qwk(each_student, np.repeat(delivered, students)), qwk(each_student, np.repeat(machine, students))
