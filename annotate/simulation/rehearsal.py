"""A whole project, from the first read to the last score, on essays whose scores are known."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path

import numpy as np

from annotate import learner, sampling
from annotate.arrays import Bools, Ints
from annotate.features.pool import Pool
from annotate.files.scored import Dataset
from annotate.learner import Learner, ModelChoice, StrategyChoice
from annotate.metrics.agreement import Leeway, qwk
from annotate.models.base import Model
from annotate.planning import batch, standard
from annotate.planning.evidence import Evidence, Goal, SecondReads, State, Trait
from annotate.planning.forecast import Range
from annotate.planning.plan import Plan, Round, plan
from annotate.screening import screen


@dataclass(frozen=True)
class Cohort:
    """A dataset's distinct texts, by the learner's rows. `rows` has the row of each rank.

    As in a project, identical texts are read once, and all get the score of the first. `second` has another
    person's scores, of which `second_share` of the reads get one.
    """

    learner: Learner
    texts: Sequence[str]
    students: Ints
    human: Ints
    held: Bools
    rows: Ints
    fetch: Callable[[Ints], Pool]
    are_short_answers: bool
    second: Ints | None = None
    second_share: float = 0.0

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
        human, are_short = np.array(dataset.points)[order], standard.are_short_answers(texts)
        return cls(pupil, texts, students, human, held, np.arange(len(order)), pool, are_short)

    def redrawn(self, seed: int) -> "Cohort":
        """In another random order, with the same features. The learner must be able to look at the whole pool."""
        if len(self.rows) > learner.SAMPLE:
            raise ValueError("A pool that the learner only samples needs new features for a new order.")
        times = np.random.default_rng(seed).exponential(size=len(self.rows)) / self.students
        return replace(self, learner=self.learner.with_seed(seed), rows=np.argsort(times))


@dataclass(frozen=True)
class Truth:
    """What the plan cannot see. The QWKs are None where the scores do not vary.

    `agreement` is the standard's figure, and is None where the machine scores nobody. The rest count students.
    """

    delivered: float | None
    machine: float | None
    agreement: float | None
    by_machine: int
    differing: int
    far_off: int

    @classmethod
    def of(cls, evidence: Evidence, human: Ints) -> "Truth":
        trait = evidence.traits[0]
        human, machine = np.repeat(human, evidence.students), np.repeat(trait.machine, evidence.students)
        is_left = np.repeat(evidence.is_left, evidence.students)
        gaps = np.abs(human - machine)[is_left]
        differing, far_off = (int((gaps > steps).sum()) for steps in Leeway.of(trait.scale_size))
        agreement = float(1 - (gaps**2).mean() / (2 * human.var())) if len(gaps) and human.var() else None
        delivered = qwk(human, np.where(is_left, machine, human))
        return cls(delivered, qwk(human, machine), agreement, len(gaps), differing, far_off)


@dataclass(frozen=True)
class Stage:
    """A project between two rounds. `reads` counts those so far, by reason.

    There is no `truth` before the first model, nor for a pool larger than the learner's working set until the end.
    """

    reads: Counter[str]
    evidence: Evidence
    plan: Plan
    truth: Truth | None


class Rehearsal:
    """A project whose reads are looked up. `evidence` is as the reads so far leave it."""

    evidence: Evidence
    fitted: Model | None

    def __init__(self, cohort: Cohort, model: ModelChoice, strategy: StrategyChoice) -> None:
        self.cohort, self.model, self.strategy = cohort, model, strategy
        self.scores: dict[int, int] = {}
        self.read_twice: list[int] = []
        self.reads: Counter[str] = Counter()
        self._learn()

    def read(self, planned: Round) -> None:
        if not planned.size:
            return
        reasons, rows = batch.fill(planned, self._pick), self.cohort.rows
        self.scores |= {int(rows[rank]): int(self.cohort.human[rows[rank]]) for rank in reasons}
        self.reads.update(reasons.values())
        self._learn()

    def settle(self, planned: Plan, budget: int | None) -> Plan:
        """The goal is met, so the model stays as it is, and people read the flagged texts that are left."""
        self.score_all()
        known, rows = self.evidence, self.cohort.rows
        owed = np.flatnonzero(known.held & known.can_be_read)
        read = owed[:budget]
        self.scores |= {int(row): int(self.cohort.human[row]) for row in rows[read]}
        self.reads.update(["flagged"] * len(read))
        states = np.where(np.isin(rows, rows[read]), State.PLANNED, known.states)
        trait = replace(known.traits[0], human=np.where(known.is_read, known.traits[0].human, self.cohort.human[rows]))
        self.evidence, left = replace(known, states=states, traits=[trait]), len(owed) - len(read)
        return replace(planned, step="flagged" if left else "done", needs=Range(left, left, left), round=Round())

    def plan(self, goal: Goal, batch_size: int, budget: int | None = None) -> Plan:
        planned = plan(self.evidence, goal, batch_size, budget)
        if planned.step == "lowest" and not self.evidence.is_predicted.all():
            self.score_all()
            return plan(self.evidence, goal, batch_size, budget)
        return planned

    def score_all(self) -> None:
        """Also the texts outside the learner's working set."""
        missing, trait = np.flatnonzero(~self.evidence.is_predicted), self.evidence.traits[0]
        if self.fitted is None or not len(missing):
            return
        raw, machine = trait.raw.copy(), trait.machine.copy()
        for start in range(0, len(missing), learner.SAMPLE):
            some = missing[start : start + learner.SAMPLE]
            prediction = self.fitted.predict(self.cohort.fetch(self.cohort.rows[some]))
            raw[some], machine[some] = prediction.raw, prediction.points
        self.evidence = replace(self.evidence, traits=[replace(trait, raw=raw, machine=machine)])

    def _learn(self) -> None:
        cohort, rows = self.cohort, self.cohort.rows
        self.fitted, by_row = batch.predict(cohort.learner, self.model, self.scores)
        trait = Trait(
            by_row.scale_size, by_row.raw[rows], by_row.machine[rows], by_row.human[rows], self._second_reads()
        )
        states, students = (
            np.where(np.isin(rows, list(self.scores)), State.PLANNED, State.UNREAD),
            cohort.students[rows],
        )
        held, seed = cohort.held[rows], cohort.learner.seed
        self.evidence = Evidence(students, students, states, held, [trait], seed, cohort.are_short_answers)

    def _second_reads(self) -> SecondReads:
        cohort = self.cohort
        if cohort.second is None:
            return SecondReads()
        once = np.setdiff1d(list(self.scores), self.read_twice).astype(int)
        wanted = ceil(cohort.second_share * len(self.scores)) - len(self.read_twice)
        self.read_twice += np.random.default_rng([cohort.learner.seed, len(once)]).permutation(once)[:wanted].tolist()
        gaps = (cohort.second - cohort.human)[self.read_twice]
        return SecondReads(np.argsort(cohort.rows)[self.read_twice].tolist(), gaps.tolist())

    def _pick(self, n: int, shortlist: Sequence[int] | None, taken: Sequence[int]) -> list[int]:
        rows = self.cohort.rows
        among, barred = None if shortlist is None else rows[list(shortlist)].tolist(), rows[list(taken)].tolist()
        picks = self.cohort.learner.pick(self.strategy, n, self.scores, self.model, self.fitted, barred, among)
        return np.argsort(rows)[picks].tolist()


def rehearse(
    cohort: Cohort,
    goal: Goal,
    model: ModelChoice = learner.DEFAULT_MODEL,
    strategy: StrategyChoice = learner.DEFAULT_STRATEGY,
    batch_size: int = learner.DEFAULT_BATCH_SIZE,
    budget: int | None = None,
) -> Iterator[Stage]:
    """Every stage, from before the first read until the plan is done or the budget is spent."""
    project = Rehearsal(cohort, model, strategy)
    while True:
        room = None if budget is None else budget - len(project.scores)
        planned = project.plan(goal, batch_size, room)
        if planned.is_ready and planned.round.size:
            planned = project.settle(planned, room)
        if not planned.round.size:
            project.score_all()
        evidence = project.evidence
        truth = Truth.of(evidence, cohort.human[cohort.rows]) if evidence.is_predicted.all() else None
        yield Stage(project.reads.copy(), evidence, planned, truth)
        if not planned.round.size:
            return
        project.read(planned.round)
