"""Rehearse many projects on a user's own scored essays, and say what came of them.

Identical texts are read once, and every essay has one read, which is taken as right. No task or source is given, so
nothing is flagged as `copied-source`. Ten runs cannot show that being wrongly ready is rare.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, get_args

import altair as alt
import pandas as pd

from annotate.domain import STANDARD, Goal
from annotate.domain.assessment import Kind
from annotate.engine import learner
from annotate.engine.learner import ModelChoice, StrategyChoice
from annotate.engine.planning import standard
from annotate.engine.planning.evidence import Evidence
from annotate.engine.planning.standard import People
from annotate.errors import AnnotateError
from annotate.files.corpora import Dataset
from annotate.parallel import Progress, Workers
from annotate.simulation import replay, signals, summary, whole_test
from annotate.simulation.comparison import DEFAULT_RUNS, MAX_REPEATS, check_methods
from annotate.simulation.rehearsal import Cohort, Stage, rehearse
from annotate.simulation.replay import derive_seed
from annotate.simulation.summary import Report

TOTAL = "total"
WHOLE_TEST = "the test's total"
READY, BY_HAND, OUT_OF_BUDGET = "ready", "all by hand", "out of budget"
# The plan's own bound on the QWK that the goal names, and then the `Truth`.
QWKS = ("bound", "delivered_qwk", "machine_qwk", "machine_agreement")
FIGURES = (*QWKS, "students_by_machine", "students_differing", "students_far_off")
SETTING = ["dataset", "model", "strategy"]
TERMS = (
    "Agreement is the standard's figure: the machine's QWK on the students whom it scores, with everyone's spread. "
    "Delivered QWK sets the scores that would be exported against scoring every essay by hand, so an essay that is "
    "read agrees, and so does a flagged one that is still owed a read. Machine QWK is the model's alone. The plan sees "
    "none of them, and stops by its own lower bound. It is wrongly ready if it stops while the truth is under the "
    "goal. The runs share their essays, so their range shows how much the order matters, not how other essays would go."
)
LINES = "Each line is one run, and each dot is where one ended."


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
    results = replay.run_all(play_test if is_test else play, by_name, runs, folder, workers, progress)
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


def simulate(
    datasets: Sequence[Dataset], asked: Rehearsals, folder: Path, workers: Workers, progress: Progress
) -> Report:
    report = Report("A simulated project", tables=tables(datasets, asked, folder, workers, progress))
    runs, budget = report.tables["runs"], f"{asked.budget:,} reads" if asked.budget else "none"
    method = f"Runs: {asked.runs}. Essays in a round: {asked.batch_size}. Budget: {budget}. Seed: {asked.seed}."
    report.add("Result", "\n".join(conclusions(runs)), readable(runs))
    report.add("What was run", "\n".join([*map(str, datasets), method, TERMS]))
    for number, (name, rounds) in enumerate(by_setting(report.tables["rounds"]), 1):
        chart = quality_by_reads(rounds, runs).properties(width=720)
        report.add(f"Quality against reads: {name}", LINES, figure=(f"delivered-{number}", chart))
    return report


def by_setting(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for (dataset, model, strategy), own in table.groupby(SETTING, sort=False):
        yield f"“{dataset}” with {model} and {strategy}", own


def conclusions(runs: pd.DataFrame) -> list[str]:
    """What won, where there was a choice, and then a few words for each set of essays, model and strategy."""
    return [
        *_winner(runs),
        *(f"On {name}, {_cost(own)}. {_students(own)}{_truth(own)}." for name, own in by_setting(runs)),
    ]


def _winner(runs: pd.DataFrame) -> list[str]:
    named = runs.assign(setting=runs["model"] + " and " + runs["strategy"])
    if named["setting"].nunique() < 2:
        return []
    if (runs["outcome"] == OUT_OF_BUDGET).any():
        return ["Nothing won, since the budget cut some runs short."]
    found = summary.lead(-named.groupby(["run", "setting"])["reads"].mean().unstack())
    if not found.low > 0:
        return [f"Nothing won: {found.best} did not clearly take fewer reads than {found.second}."]
    interval = f"95% interval {found.low:,.0f} to {found.high:,.0f}"
    return [
        f"The winner is {found.best}, with {found.gap:,.0f} fewer reads than the next best, {found.second} "
        f"({interval})."
    ]


def _cost(runs: pd.DataFrame) -> str:
    first, finished = runs.iloc[0], runs[runs["outcome"] != OUT_OF_BUDGET]
    texts = "answers" if first["dataset"] == WHOLE_TEST else "essays"
    goal, essays = _goal(first), f"{first['essays']:,} {texts}"
    if finished.empty:
        aim = goal.removeprefix("the goal of ").rstrip(",")
        return f"the budget of {first['reads']:,} reads, of {essays}, ran out in every run that aimed at {aim}"
    text = (
        f"{goal} took a median of {_spread(finished['reads'], ',.0f', ' reads')} of {essays}, "
        f"with {_spread(finished['flagged_reads'], ',.0f')} of those reads on flagged essays"
    )
    by_hand = (runs["outcome"] == BY_HAND).sum()
    if by_hand:
        text += f". In {_of(by_hand, runs)}, it ended only because people had read every essay"
    if len(finished) < len(runs):
        text += f". Those counts leave out {_of(len(runs) - len(finished), runs)}, in which the budget ran out first"
    return text


def _goal(run: pd.Series) -> str:
    if run["of"] == "standard":
        return f"the standard, with a bar of {run['goal']:.2f},"
    if run["of"] == "differ":
        return f"the goal of another score for at most {run['goal']:g}% of the students"
    return f"the goal of {run['of']} QWK {run['goal']:g}"


def _students(runs: pd.DataFrame) -> str:
    """A test's total has no such count, and nor has a simulation that an earlier release stored."""
    if "students_differing" not in runs or runs["students_differing"].isna().all():
        return ""
    return (
        f"At the end, the machine scored {_spread(runs['students_by_machine'], ',.0f', ' students')}, and the known "
        f"score was another for {_spread(runs['students_differing'], ',.0f')} of them. "
    )


def _truth(runs: pd.DataFrame) -> str:
    return (
        f"The plan was wrongly ready in {_of(runs['wrongly_ready'].sum(), runs)}. The true delivered QWK "
        f"was {_spread(runs['delivered_qwk'], '.3f')}, and the machine's own was {_spread(runs['machine_qwk'], '.3f')}"
    )


def _of(count: int, runs: pd.DataFrame) -> str:
    return f"{count:,} of {len(runs):,} {'run' if len(runs) == 1 else 'runs'}"


def _spread(values: pd.Series, style: str, unit: str = "") -> str:
    """The median, and the range where there is one."""
    if values.isna().all():
        return "not measurable"
    low, median, high = (f"{each:{style}}" for each in (values.min(), values.median(), values.max()))
    return f"{median}{unit}" if low == high else f"{median}{unit} ({low} to {high})"


def readable(runs: pd.DataFrame) -> pd.DataFrame:
    """Over all runs, also those that the budget cut short."""
    return pd.DataFrame(
        {
            "Simulated": name,
            "Finished": _of((own["outcome"] != OUT_OF_BUDGET).sum(), own),
            "Reads": _spread(own["reads"], ",.0f"),
            "Of them flagged": _spread(own["flagged_reads"], ",.0f"),
            "Wrongly ready": own["wrongly_ready"].sum(),
            "True delivered QWK": _spread(own["delivered_qwk"], ".3f"),
            "True machine QWK": _spread(own["machine_qwk"], ".3f"),
        }
        for name, own in by_setting(runs)
    )


def quality_by_reads(rounds: pd.DataFrame, runs: pd.DataFrame) -> summary.Layers:
    """One setting's rounds, and the table of all runs."""
    first = runs[runs["dataset"] == rounds["dataset"].iloc[0]].iloc[0]
    is_for_students = first["of"] in ("standard", "differ")
    main = {"machine_agreement": "True agreement"} if is_for_students else {"delivered_qwk": "True delivered QWK"}
    bounded = "agreement" if is_for_students else f"{first['of']} QWK"
    names = main | {"machine_qwk": "True machine QWK", "bound": f"The plan's lower bound on {bounded}"}
    goal_lines = {} if first["of"] == "differ" else {f"The goal, {first['goal']:g}": first["goal"]}
    marked = rounds.assign(is_end=rounds["reads"] == rounds.groupby("run")["reads"].transform("max"))
    lines = marked.rename(columns=names).melt(["run", "reads", "is_end"], list(names.values()), "series", "QWK")
    blue, orange, green = summary.COLOURS[:3]
    scale = alt.Scale(domain=[*names.values(), *goal_lines], range=[blue, orange, summary.GREY, green])
    legend = alt.Legend(title=None, orient="top", labelLimit=300, symbolOpacity=1, columns=2)
    colour, y = alt.Color("series:N", scale=scale, legend=legend), alt.Y("QWK:Q", scale=alt.Scale(zero=False))
    # Given as a DataFrame, over 5,000 rows would be refused.
    base = alt.Chart(alt.InlineData(json.loads(lines.dropna().to_json(orient="records")))).encode(
        x=alt.X("reads:Q", title="Reads", axis=alt.Axis(tickCount=8, format="d", tickMinStep=1)),
        y=y,
        color=colour,
        detail="run:N",
        tooltip=["series:N", "run:N", "reads:Q", alt.Tooltip("QWK:Q", format=".3f")],
    )
    level = alt.Chart(pd.DataFrame({"series": list(goal_lines), "QWK": list(goal_lines.values())})).encode(
        y=y, color=colour
    )
    return alt.layer(
        level.mark_rule(strokeDash=[2, 3], size=2),
        base.mark_line(opacity=0.6, size=1.5),
        base.mark_circle(size=60, opacity=0.9).transform_filter("datum.is_end"),
    ).properties(height=360, description="Quality against reads")
