"""A whole project, from the first read to the last score, on essays whose scores are known."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from annotate.arrays import Bools, Floats, Ints
from annotate.domain import Goal
from annotate.engine import learner, sampling
from annotate.engine.features.pool import Pool
from annotate.engine.learner import Learner, ModelChoice, StrategyChoice
from annotate.engine.metrics import Leeway, qwk
from annotate.engine.models.base import Model
from annotate.engine.planning import batch, standard
from annotate.engine.planning.evidence import Cuts, Evidence, State, Trait
from annotate.engine.planning.forecast import Range
from annotate.engine.planning.plan import Plan, Round, plan
from annotate.engine.screening import screen
from annotate.files.corpora import Dataset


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
    are_short_answers: bool

    @classmethod
    def of(cls, dataset: Dataset, seed: int = 0, cache: Path | None = None) -> "Cohort":
        """What a pretrained encoder reads is kept in `cache`."""
        order, students = sampling.units(dataset.texts, seed, by_student=True)
        texts = [dataset.texts[index] for index in order]
        findings = screen.Screen.fit(texts[: screen.SAMPLE]).check(texts)
        held = np.array([bool(flags) for flags, _ in screen.with_copies(findings, students.tolist())])

        def pool(rows: Ints) -> Pool:
            return Pool([texts[row] for row in rows], cache, dataset.numbers_of(order[rows]))

        cohort_learner = Learner(len(texts), pool, len(dataset.scale), seed, students)
        human, are_short = np.array(dataset.points)[order], standard.are_short_answers(texts)
        return cls(cohort_learner, texts, students, human, held, np.arange(len(order)), pool, are_short)

    def in_order(self, rows: Ints, seed: int) -> "Cohort":
        """With other ranks, and the same features. The learner must be able to look at the whole pool."""
        if len(rows) > learner.SAMPLE:
            raise ValueError("A pool that the learner only samples needs new features for a new order.")
        return replace(self, learner=self.learner.with_seed(seed), rows=rows)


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
    """A project between two rounds.

    There is no `truth` before the first model, nor for a pool larger than the learner's working set until the end.
    """

    evidence: Evidence
    plan: Plan
    truth: Truth | None

    @property
    def reads(self) -> int:
        return int(self.evidence.is_read.sum())


class Rehearsal:
    """A project whose reads are looked up. `evidence` is as the reads so far leave it.

    A band of its pass marks begins at each of the points in `starts`.
    """

    evidence: Evidence
    fitted: Model | None

    def __init__(
        self, cohort: Cohort, model: ModelChoice, strategy: StrategyChoice, starts: Sequence[int] = ()
    ) -> None:
        self.cohort, self.model, self.strategy, self.starts = cohort, model, strategy, starts
        self.scores: dict[int, int] = {}
        self._learn()

    def read(self, planned: Round) -> None:
        if planned.size:
            self._look_up(list(batch.fill(planned, self._pick)))
            self._learn()

    def settle(self, planned: Plan, budget: int | None) -> Plan:
        """The goal is met, so the model stays as it is, and people read the flagged texts that are left."""
        self.score_all()
        owed, trait = np.flatnonzero(self.evidence.held & self.evidence.can_be_read), self.evidence.traits[0]
        self._look_up(owed[:budget].tolist())
        self._take_stock(trait.raw, trait.machine)
        left = len(owed) - len(owed[:budget])
        return replace(planned, step="flagged" if left else "done", needs=Range(left, left, left), round=Round())

    def plan(self, goal: Goal, batch_size: int, budget: int | None = None) -> Plan:
        planned = plan(self.evidence, goal, batch_size, budget)
        if planned.needs_all_predicted and not self.evidence.is_predicted.all():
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
        self._take_stock(raw, machine)

    def _look_up(self, ranks: list[int]) -> None:
        self.scores |= {int(row): int(self.cohort.human[row]) for row in self.cohort.rows[ranks]}

    def _learn(self) -> None:
        self.fitted, by_row = batch.predict(self.cohort.learner, self.model, self.scores)
        self._take_stock(by_row.raw[self.cohort.rows], by_row.machine[self.cohort.rows])

    def _take_stock(self, raw: Floats, machine: Ints) -> None:
        """Of the scores so far, and these predictions by rank."""
        cohort, rows = self.cohort, self.cohort.rows
        is_read, students = np.isin(rows, list(self.scores)), cohort.students[rows]
        trait = Trait(cohort.learner.scale_size, raw, machine, np.where(is_read, cohort.human[rows], 0))
        states, held = np.where(is_read, State.PLANNED, State.UNREAD), cohort.held[rows]
        cuts = Cuts(trait, self.starts) if self.starts else None
        self.evidence = Evidence(
            students, students, states, held, [trait], cohort.learner.seed, cohort.are_short_answers, cuts=cuts
        )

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
    starts: Sequence[int] = (),
) -> Iterator[Stage]:
    """Every stage, from before the first read until the plan is done or the budget is spent."""
    project = Rehearsal(cohort, model, strategy, starts)
    while True:
        room = None if budget is None else budget - len(project.scores)
        planned = project.plan(goal, batch_size, room)
        if planned.is_ready and planned.round.size:
            planned = project.settle(planned, room)
        if not planned.round.size:
            project.score_all()
        evidence = project.evidence
        truth = Truth.of(evidence, cohort.human[cohort.rows]) if evidence.is_predicted.all() else None
        yield Stage(evidence, planned, truth)
        if not planned.round.size:
            return
        project.read(planned.round)
