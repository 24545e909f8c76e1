"""What came of rehearsed projects, in sentences, a table and charts."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import altair as alt
import pandas as pd

from annotate.files.scored import Dataset
from annotate.parallel import Progress, Workers
from annotate.simulation import summary, whole_plan
from annotate.simulation.report import Report
from annotate.simulation.whole_plan import BY_HAND, OUT_OF_BUDGET, Rehearsals

SETTING = ["dataset", "model", "strategy"]
TERMS = (
    "Agreement is the standard's figure: the machine's QWK on the students whom it scores, with everyone's spread. "
    "Delivered QWK sets the scores that would be exported against scoring every essay by hand, so an essay that is "
    "read agrees, and so does a flagged one that is still owed a read. Machine QWK is the model's alone. The plan sees "
    "none of them, and stops by its own lower bound. It is wrongly ready if it stops while the truth is under the "
    "goal. The runs share their essays, so their range shows how much the order matters, not how other essays would go."
)
LINES = "Each line is one run, and each dot is where one ended."


def simulate(
    datasets: Sequence[Dataset], asked: Rehearsals, folder: Path, workers: Workers, progress: Progress
) -> Report:
    report = Report("A simulated project", tables=whole_plan.tables(datasets, asked, folder, workers, progress))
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
    texts = "answers" if first["dataset"] == whole_plan.WHOLE_TEST else "essays"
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
