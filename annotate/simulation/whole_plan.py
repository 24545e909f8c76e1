"""Rehearse many projects on a user's own scored essays."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from annotate.engine import learner
from annotate.engine.learner import ModelChoice, StrategyChoice
from annotate.engine.planning import standard
from annotate.engine.planning.evidence import STANDARD, Evidence, Goal, Kind
from annotate.engine.planning.standard import People
from annotate.errors import AnnotateError
from annotate.files.scored import Dataset
from annotate.parallel import Progress, Workers
from annotate.simulation import journal, signals, whole_test
from annotate.simulation.comparison import DEFAULT_RUNS, MAX_REPEATS, check_methods
from annotate.simulation.rehearsal import Cohort, Stage, rehearse
from annotate.simulation.replay import derive_seed

TOTAL = "total"
WHOLE_TEST = "the test's total"
READY, BY_HAND, OUT_OF_BUDGET = "ready", "all by hand", "out of budget"
# The plan's own bound on the QWK that the goal names, and then the `Truth`.
QWKS = ("bound", "delivered_qwk", "machine_qwk", "machine_agreement")
FIGURES = (*QWKS, "students_by_machine", "students_differing", "students_far_off")


@dataclass(frozen=True)
class Run:
    """One project, from its first read to its last score."""

    dataset: str
    run: int
    model: ModelChoice
    strategy: StrategyChoice
    goal: Goal
    batch_size: int
    budget: int | None
    seed: int


@dataclass(frozen=True)
class Rehearsals:
    """What a user asks for. Each run is a new project, with its own random order."""

    models: Sequence[ModelChoice] = (learner.DEFAULT_MODEL,)
    strategies: Sequence[StrategyChoice] = (learner.DEFAULT_STRATEGY,)
    qwk: float | None = None
    of: str | None = None
    budget: int | None = None
    batch_size: int = learner.DEFAULT_BATCH_SIZE
    runs: int = DEFAULT_RUNS
    seed: int = 0
    differ: float | None = None

    @property
    def goal(self) -> Goal:
        return standard.chosen_goal(STANDARD, self.qwk, "delivered" if self.of == TOTAL else self.of, self.differ)

    def check(self, _datasets: Sequence[Dataset]) -> None:
        """A project can be of any size."""
        check_methods(self.models, self.strategies, self.batch_size)
        if slow := [recipe for recipe in signals.built_in(self.models) if recipe.is_slow]:
            raise AnnotateError(f"The plan refits after every round, and {slow[0]} is too slow for that. Choose gp.")
        if self.of not in (None, TOTAL, *get_args(Kind)):
            raise AnnotateError(
                f"The goal is the 'standard', or on the QWK of 'delivered' or 'machine', or a test's 'total', "
                f"and not of {self.of!r}."
            )
        _ = self.goal  # Which checks its parts.
        if self.budget is not None and self.budget < 1:
            raise AnnotateError("The budget must be 1 read or more, or 0 for no limit.")
        if not 1 <= self.runs <= MAX_REPEATS:
            raise AnnotateError(f"Runs must be from 1 to {MAX_REPEATS:,}.")

    def each(self, datasets: Sequence[Dataset]) -> list[Run]:
        """All models and strategies share a run's seed, and so its random reads."""
        return [
            Run(name, run, model, strategy, self.goal, self.batch_size, self.budget, derive_seed(self.seed, run))
            for name in ([WHOLE_TEST] if self.of == TOTAL else [dataset.name for dataset in datasets])
            for model in dict.fromkeys(self.models)
            for strategy in dict.fromkeys(self.strategies)
            for run in range(1, self.runs + 1)
        ]


def play(datasets: Sequence[Dataset], run: Run, cache: Path | None = None) -> dict[str, Any]:
    cohort, rounds = _cohort(datasets[0], run, cache), []
    for stage in rehearse(cohort, run.goal, signals.recipe_of(run.model), run.strategy, run.batch_size, run.budget):
        truth = astuple(stage.truth) if stage.truth else ()
        rounds.append(_standing([stage.evidence], stage.plan.bound(run.goal), *truth))
    goal, outcome = _asked(run.goal, cohort.are_short_answers), _outcome([stage.evidence], stage.plan.step == "done")
    return {"rounds": rounds, "goal": goal, "outcome": outcome, "wrongly_ready": is_wrongly_ready(stage, run.goal)}


def _standing(items: Sequence[Evidence], *figures: float | None) -> dict[str, Any]:
    """Between two rounds. It takes as many of the `FIGURES` as are known."""
    reads = sum(int(item.is_read.sum()) for item in items)
    flagged_reads = sum(int(item.held[item.is_read].sum()) for item in items)
    return {"reads": reads, "flagged_reads": flagged_reads} | dict(zip_longest(FIGURES, figures))


def _outcome(items: Sequence[Evidence], is_done: bool) -> str:
    if all(item.is_read.all() for item in items):
        return BY_HAND
    return READY if is_done else OUT_OF_BUDGET


def _asked(goal: Goal, are_short_answers: bool) -> float:
    """A QWK, or a percentage of students. With one score for each essay, scorers' agreement stays assumed."""
    if goal.of == "differ":
        return round(100 * goal.differ, 6)
    return People.assumed(are_short_answers).bar(goal) if goal.of == "standard" else goal.qwk


def play_test(items: Sequence[Dataset], run: Run, cache: Path | None = None) -> dict[str, Any]:
    """The items have the same students, in one order."""
    answers = [
        whole_test.Answers.of(_cohort(item, run, cache), item.texts, item.scale.numbers or range(len(item.scale)))
        for item in items
    ]
    rounds, model = [], signals.recipe_of(run.model)
    for last in whole_test.rehearse(answers, run.goal.qwk, run.seed, model, run.strategy, run.batch_size, run.budget):
        evidence = [item.evidence for item in last.sitting.items]
        bound = last.plan.figures.bound if last.plan.figures else None
        rounds.append(_standing(evidence, bound, last.delivered_qwk, last.machine_qwk))
    ending = _outcome(evidence, last.plan.is_ready)
    is_wrong = ending == READY and (last.delivered_qwk or 1) < run.goal.qwk
    return {"rounds": rounds, "goal": run.goal.qwk, "outcome": ending, "wrongly_ready": bool(is_wrong)}


def _cohort(dataset: Dataset, run: Run, cache: Path | None) -> Cohort:
    cohort = Cohort.of(dataset, run.seed, cache=cache)
    return replace(cohort, learner=signals.attached(cohort.learner, dataset, run.model))


def is_wrongly_ready(last: Stage, goal: Goal) -> bool:
    """The plan let the machine score essays, and the truth is under the goal."""
    truth, evidence = last.truth, last.evidence
    if truth is None or not last.plan.is_ready or not truth.by_machine:
        return False
    if goal.of == "differ":
        return bool(truth.differing > goal.differ * evidence.students.sum())
    reached = {"standard": truth.agreement, "delivered": truth.delivered, "machine": truth.machine}[goal.of]
    return reached is not None and reached < _asked(goal, evidence.are_short_answers)


def tables(
    datasets: Sequence[Dataset], asked: Rehearsals, folder: Path, workers: Workers, progress: Progress
) -> dict[str, pd.DataFrame]:
    """`runs` has a row for the end of each project, and `rounds` one for each of its stages."""
    is_test, runs = asked.of == TOTAL, asked.each(datasets)
    by_name = {WHOLE_TEST: whole_test.same_students(datasets)} if is_test else {each.name: [each] for each in datasets}
    results = journal.run_all(play_test if is_test else play, by_name, runs, folder, workers, progress)
    ends, rounds = [], []
    for run, result in zip(runs, results, strict=True):
        which = {"dataset": run.dataset, "run": run.run, "model": str(run.model), "strategy": str(run.strategy)}
        setting = {
            "goal": result["goal"],
            "of": run.goal.of,
            "essays": sum(len(each.texts) for each in by_name[run.dataset]),
        }
        verdict = {"outcome": result["outcome"], "wrongly_ready": result["wrongly_ready"]}
        ends.append(which | setting | verdict | result["rounds"][-1])
        rounds += [which | {"round": number} | each for number, each in enumerate(result["rounds"])]
    figures = dict.fromkeys(QWKS, float)
    return {"runs": pd.DataFrame(ends).astype(figures), "rounds": pd.DataFrame(rounds).astype(figures)}
