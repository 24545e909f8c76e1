"""Charts of what further reads buy, and of how the students did."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from annotate.metrics.intervals import Estimate
from annotate.planning.forecast import Point
from annotate.simulation.figures import COLOURS, GREY, Layers

HEIGHT = 280
LIKELY, SHOWN = "Likely, with its range", "What can be shown"
BY_MACHINE, DIFFERING = "Scored by the machine", "Would get another score"


def differing(curve: Sequence[Point], goal_at: int | None, budget: int | None) -> Layers:
    """`goal_at` is the reads in all at which the goal is likely to be met."""
    names = {"by_machine": BY_MACHINE, "differing": DIFFERING}
    table = pd.DataFrame(list(curve)).rename(columns={"reads": "Reads"} | names).round()
    marks = {"The goal is likely met": goal_at, "The budget": budget}
    shown = {name: at for name, at in marks.items() if at and table["Reads"].min() <= at <= table["Reads"].max()}
    colour = alt.Color(
        "series:N",
        scale=alt.Scale(domain=[*names.values(), *shown], range=[COLOURS[0], COLOURS[1], COLOURS[2], GREY]),
        legend=alt.Legend(title=None, orient="top", columns=2, labelLimit=300),
    )
    x = alt.X("Reads:Q", title="Reads in all", scale=alt.Scale(nice=False), axis=alt.Axis(tickCount=6))
    lines = alt.Chart(table).transform_fold(list(names.values()), ["series", "Students"]).mark_line()
    rules = alt.Chart(pd.DataFrame({"series": list(shown), "Reads": list(shown.values())}))
    return alt.layer(
        lines.encode(x=x, y="Students:Q", color=colour, tooltip=["Reads:Q", "series:N", "Students:Q"]),
        rules.mark_rule(strokeDash=[2, 3], size=2).encode(x=x, color=colour),
    ).properties(height=HEIGHT + 50, description="Students who would get another score, against reads")


def trade(curve: Sequence[Point], goal: float | None, budget: int | None) -> Layers:
    """`goal` is None where it is not on the delivered scores."""
    table = pd.DataFrame(list(curve)).rename(columns={"reads": "Reads", "qwk": LIKELY, "bound": SHOWN})
    marks = {f"The goal, {goal:.2f}": ("y", goal)} if goal else {}
    if budget and table["Reads"].min() <= budget <= table["Reads"].max():
        marks[f"The budget, {budget:,}"] = ("x", budget)
    lowest = max(min(table[SHOWN].min(), table["low"].min(), goal or 1) - 0.03, 0)
    y = alt.Scale(domain=[lowest, 1], nice=False, clamp=True)
    palette = [COLOURS[0], COLOURS[2], COLOURS[1], GREY]
    colour = alt.Color(
        "series:N",
        scale=alt.Scale(domain=[LIKELY, SHOWN, *marks], range=palette),
        legend=alt.Legend(title=None, orient="top", columns=2),
    )
    base = alt.Chart(table).encode(
        x=alt.X("Reads:Q", title="Reads in all", scale=alt.Scale(nice=False), axis=alt.Axis(tickCount=6))
    )
    band = base.mark_area(opacity=0.15, color=COLOURS[0]).encode(
        y=alt.Y("low:Q", title="Delivered QWK", scale=y), y2="high:Q"
    )
    lines = base.transform_fold([LIKELY, SHOWN], ["series", "QWK"]).mark_line()
    tooltip = ["Reads:Q", "series:N", alt.Tooltip("QWK:Q", format=".2f")]
    rules = [
        alt.Chart(pd.DataFrame({"at": [at], "series": [name]}))
        .mark_rule(strokeDash=[2, 3], size=2)
        .encode(**{axis: "at:Q"}, color=colour)
        for name, (axis, at) in marks.items()
    ]
    layers = [
        band,
        lines.encode(y=alt.Y("QWK:Q", title="Delivered QWK", scale=y), color=colour, tooltip=tooltip),
        *rules,
    ]
    return alt.layer(*layers).properties(height=HEIGHT + 50, description="Delivered quality against reads")


def shares(labels: Sequence[str], estimates: Sequence[Estimate]) -> Layers:
    rows = [(label, each.value, each.low, each.high) for label, each in zip(labels, estimates, strict=True)]
    base = alt.Chart(pd.DataFrame(rows, columns=["Score", "Share", "Low", "High"])).encode(
        x=alt.X("Score:O", sort=list(labels), axis=alt.Axis(labelAngle=0, labelOverlap=True)),
        tooltip=["Score", *(alt.Tooltip(name, format=".1%") for name in ("Share", "Low", "High"))],
    )
    title, axis = "Share of all students", alt.Axis(format="%")
    bars = base.mark_bar(color=COLOURS[0], opacity=0.6).encode(y=alt.Y("Share:Q", title=title, axis=axis))
    margins = base.mark_rule(color=GREY, size=2).encode(y=alt.Y("Low:Q", title=title), y2="High:Q")
    return alt.layer(bars, margins).properties(height=HEIGHT, description="Distribution of scores")
