"""Rehearse many projects on a user's own scored essays."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from annotate import learner
from annotate.acceptance.figures import USUAL_QWK
from annotate.errors import AnnotateError
from annotate.files.scored import Dataset
from annotate.models import Recipe
from annotate.parallel import Progress, Workers
from annotate.planning.evidence import Goal
from annotate.simulation import journal, signals, whole_test
from annotate.simulation.plan import DEFAULT_RUNS, MAX_REPEATS
from annotate.simulation.rehearsal import Cohort, Stage, rehearse
from annotate.simulation.replay import derive_seed
from annotate.simulation.shared_reading import SharedReading

GOALS, TOTAL = ("delivered", "machine"), "total"
WHOLE_TEST = "the test's total"
READY, BY_HAND, OUT_OF_BUDGET = "ready", "all by hand", "out of budget"
# What a run's result depends on.
CODE = (
    *("features/*.py", "neural/*.py", "models/**/*.py", "selection/*.py", "planning/**/*.py", "screening/*.py"),
    *("metrics/*.py", "learner.py", "sampling.py", "simulation/rehearsal.py", "simulation/whole_*.py"),
)


@dataclass(frozen=True)
class Run:
    """One project, from its first read to its last score."""

    dataset: str
    run: int
    model: str
    strategy: str
    goal: Goal
    batch_size: int
    budget: int | None
    seed: int


@dataclass(frozen=True)
class Rehearsals:
    """What a user asks for. Each run is a new project, with its own random order."""

    models: Sequence[str] = (learner.DEFAULT_MODEL,)
    strategies: Sequence[str] = (learner.DEFAULT_STRATEGY,)
    qwk: float = USUAL_QWK
    of: str = "delivered"
    budget: int | None = None
    batch_size: int = learner.DEFAULT_BATCH_SIZE
    runs: int = DEFAULT_RUNS
    seed: int = 0

    def check(self) -> None:
        if not (self.models and self.strategies):
            raise AnnotateError("Choose at least one model and one strategy.")
        for model in self.models:
            if Recipe.parse(signals.recipe_of(model)).checked().is_slow:
                raise AnnotateError(f"The plan refits after every round, and {model} is too slow for that. Choose gp.")
        for strategy in self.strategies:
            learner.check_strategy(strategy)
        learner.check_batch_size(self.batch_size)
        if not 0 < self.qwk < 1:
            raise AnnotateError("The goal is a QWK between 0 and 1, such as 0.70.")
        if self.of not in (*GOALS, TOTAL):
            raise AnnotateError(
                f"The goal is on the QWK of 'delivered' or 'machine', or a test's 'total', and not of {self.of!r}."
            )
        if self.budget is not None and self.budget < 1:
            raise AnnotateError("The budget must be 1 read or more, or 0 for no limit.")
        if not 1 <= self.runs <= MAX_REPEATS:
            raise AnnotateError(f"Runs must be from 1 to {MAX_REPEATS:,}.")

    def each(self, datasets: Sequence[Dataset]) -> list[Run]:
        """All models and strategies share a run's seed, and so its random reads."""
        goal = Goal(self.qwk, "machine" if self.of == "machine" else "delivered")
        return [
            Run(name, run, model, strategy, goal, self.batch_size, self.budget, derive_seed(self.seed, run))
            for name in ([WHOLE_TEST] if self.of == TOTAL else [dataset.name for dataset in datasets])
            for model in dict.fromkeys(self.models)
            for strategy in dict.fromkeys(self.strategies)
            for run in range(1, self.runs + 1)
        ]


@dataclass(frozen=True)
class Standing:
    """Between two rounds. `bound` is the plan's own, on the QWK that the goal names. The QWKs are the true ones."""

    reads: int
    flagged_reads: int
    bound: float | None
    delivered_qwk: float | None
    machine_qwk: float | None

    @classmethod
    def of(cls, stage: Stage, goal: Goal) -> "Standing":
        read, seen, bound = stage.evidence.is_read, stage.plan.weakest, None
        if seen:
            bound = float(seen.bound if goal.of == "delivered" else seen.machine_bound)
        return cls(int(read.sum()), int(stage.evidence.held[read].sum()), bound, stage.delivered, stage.machine)


def play(dataset: Dataset, run: Run, cache: Path | None = None) -> dict[str, Any]:
    cohort, rounds = _cohort(dataset, run, cache), []
    for stage in rehearse(cohort, run.goal, signals.recipe_of(run.model), run.strategy, run.batch_size, run.budget):
        rounds.append(asdict(Standing.of(stage, run.goal)))
    return {"rounds": rounds, "outcome": outcome(stage), "wrongly_ready": is_wrongly_ready(stage, run.goal)}


def play_test(items: Sequence[Dataset], run: Run, cache: Path | None = None) -> dict[str, Any]:
    """The items have the same students, in one order."""
    values = [item.scale.numbers or range(len(item.scale)) for item in items]
    answers = [
        whole_test.Answers.of(_cohort(item, run, cache), item.texts, list(map(float, own)))
        for item, own in zip(items, values, strict=True)
    ]
    rounds, model = [], signals.recipe_of(run.model)
    for last in whole_test.rehearse(answers, run.goal.qwk, run.seed, model, run.strategy, run.batch_size, run.budget):
        evidence, figures = [item.evidence for item in last.sitting.items], last.plan.figures
        flagged = sum(int(each.held[each.is_read].sum()) for each in evidence)
        rounds.append(
            asdict(
                Standing(
                    sum(last.reads), flagged, figures.bound if figures else None, last.delivered_qwk, last.machine_qwk
                )
            )
        )
    ending = BY_HAND if all(each.is_read.all() for each in evidence) else READY if last.plan.is_ready else OUT_OF_BUDGET
    is_wrong = ending == READY and (last.delivered_qwk or 1) < run.goal.qwk
    return {"rounds": rounds, "outcome": ending, "wrongly_ready": bool(is_wrong)}


def _cohort(dataset: Dataset, run: Run, cache: Path | None) -> Cohort:
    cohort = Cohort.of(dataset, run.seed, cache=cache)
    return replace(cohort, learner=signals.attached(cohort.learner, dataset, run.model))


def outcome(last: Stage) -> str:
    if last.evidence.is_read.all():
        return BY_HAND
    return READY if last.plan.step == "done" else OUT_OF_BUDGET


def is_wrongly_ready(last: Stage, goal: Goal) -> bool:
    """The plan let the machine score essays, and the truth is under the goal."""
    truth = last.delivered if goal.of == "delivered" else last.machine
    return bool(last.plan.is_ready and last.evidence.is_left.any() and truth is not None and truth < goal.qwk)


def tables(
    datasets: Sequence[Dataset], asked: Rehearsals, folder: Path, workers: Workers, progress: Progress
) -> dict[str, pd.DataFrame]:
    """`runs` has a row for the end of each project, and `rounds` one for each of its stages."""
    asked.check()
    is_test, runs = asked.of == TOTAL, asked.each(datasets)
    by_name = {WHOLE_TEST: whole_test.same_students(datasets)} if is_test else {each.name: [each] for each in datasets}
    shared = SharedReading(folder, workers, progress)

    def key(run: Run) -> str:
        content = repr(([each.digest for each in by_name[run.dataset]], run, journal.code_digest(*CODE)))
        return hashlib.sha256(content.encode()).hexdigest()[:24]

    def play_all(waiting: list[Run]) -> Iterator[dict[str, Any]]:
        shared.fill(datasets, {run.model for run in waiting})
        if is_test:
            return workers.map(play_test, ((by_name[run.dataset], run, shared.cache) for run in waiting))
        return workers.map(play, ((*by_name[run.dataset], run, shared.cache) for run in waiting))

    ends, rounds = [], []
    for run, result in zip(runs, journal.resume(folder, runs, key, play_all, shared.progress), strict=True):
        which = {"dataset": run.dataset, "run": run.run, "model": run.model, "strategy": run.strategy}
        setting = {
            "goal": run.goal.qwk,
            "of": run.goal.of,
            "essays": sum(len(each.texts) for each in by_name[run.dataset]),
        }
        verdict = {"outcome": result["outcome"], "wrongly_ready": result["wrongly_ready"]}
        ends.append(which | setting | verdict | result["rounds"][-1])
        rounds += [which | {"round": number} | each for number, each in enumerate(result["rounds"])]
    figures = dict.fromkeys(["bound", "delivered_qwk", "machine_qwk"], float)
    return {"runs": pd.DataFrame(ends).astype(figures), "rounds": pd.DataFrame(rounds).astype(figures)}
