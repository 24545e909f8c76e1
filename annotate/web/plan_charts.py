"""Charts of what further reads buy, and of how the students did."""

from collections.abc import Sequence
from functools import partial

import altair as alt
import pandas as pd

from annotate.metrics.intervals import Estimate
from annotate.planning.forecast import Point
from annotate.simulation.figures import COLOURS, GREY, Layers
from annotate.web.charts import along_scores, by_series, rule

HEIGHT = 280
LIKELY, SHOWN = "Likely, with its range", "What can be shown"
BY_MACHINE, DIFFERING = "Scored by the machine", "Would get another score"
READS = alt.X("Reads:Q", title="Reads in all", scale=alt.Scale(nice=False), axis=alt.Axis(tickCount=6))


def differing(curve: Sequence[Point], goal_at: int | None, budget: int | None) -> Layers:
    """`goal_at` is the reads in all at which the goal is likely to be met."""
    names = {"by_machine": BY_MACHINE, "differing": DIFFERING}
    table = pd.DataFrame(list(curve)).rename(columns={"reads": "Reads"} | names).round()
    marks = {"The goal is likely met": goal_at, "The budget": budget}
    shown = {name: at for name, at in marks.items() if at and table["Reads"].min() <= at <= table["Reads"].max()}
    colour = by_series([*names.values(), *shown], [*COLOURS[:3], GREY])
    lines = alt.Chart(table).transform_fold(list(names.values()), ["series", "Students"]).mark_line()
    return alt.layer(
        lines.encode(x=READS, y="Students:Q", color=colour, tooltip=["Reads:Q", "series:N", "Students:Q"]),
        *(rule(name, "x", at, colour) for name, at in shown.items()),
    ).properties(height=HEIGHT + 50, description="Students who would get another score, against reads")


def trade(curve: Sequence[Point], goal: float | None, budget: int | None) -> Layers:
    """`goal` is None where it is not on the delivered scores."""
    table = pd.DataFrame(list(curve)).rename(columns={"reads": "Reads", "qwk": LIKELY, "bound": SHOWN})
    marks = {f"The goal, {goal:.2f}": ("y", goal)} if goal else {}
    if budget and table["Reads"].min() <= budget <= table["Reads"].max():
        marks[f"The budget, {budget:,}"] = ("x", budget)
    lowest = max(min(table[SHOWN].min(), table["low"].min(), goal or 1) - 0.03, 0)
    y = partial(alt.Y, title="Delivered QWK", scale=alt.Scale(domain=[lowest, 1], nice=False, clamp=True))
    colour = by_series([LIKELY, SHOWN, *marks], [COLOURS[0], COLOURS[2], COLOURS[1], GREY])
    base, tooltip = alt.Chart(table).encode(x=READS), ["Reads:Q", "series:N", alt.Tooltip("QWK:Q", format=".2f")]
    lines = base.transform_fold([LIKELY, SHOWN], ["series", "QWK"]).mark_line()
    return alt.layer(
        base.mark_area(opacity=0.15, color=COLOURS[0]).encode(y=y("low:Q"), y2="high:Q"),
        lines.encode(y=y("QWK:Q"), color=colour, tooltip=tooltip),
        *(rule(name, axis, at, colour) for name, (axis, at) in marks.items()),
    ).properties(height=HEIGHT + 50, description="Delivered quality against reads")


def shares(labels: Sequence[str], estimates: Sequence[Estimate]) -> Layers:
    rows = [(label, each.value, each.low, each.high) for label, each in zip(labels, estimates, strict=True)]
    base = alt.Chart(pd.DataFrame(rows, columns=["Score", "Share", "Low", "High"])).encode(
        x=along_scores("Score", labels),
        tooltip=["Score", *(alt.Tooltip(name, format=".1%") for name in ("Share", "Low", "High"))],
    )
    title, axis = "Share of all students", alt.Axis(format="%")
    bars = base.mark_bar(color=COLOURS[0], opacity=0.6).encode(y=alt.Y("Share:Q", title=title, axis=axis))
    margins = base.mark_rule(color=GREY, size=2).encode(y=alt.Y("Low:Q", title=title), y2="High:Q")
    return alt.layer(bars, margins).properties(height=HEIGHT, description="Distribution of scores")
