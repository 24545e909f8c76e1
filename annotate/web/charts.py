"""The lead's charts."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
import streamlit as st

from annotate.arrays import Ints
from annotate.engine.metrics import Estimate
from annotate.engine.planning.forecast import Point
from annotate.services.reads.measures import CurvePoint
from annotate.simulation.summary import COLOURS, GREY, Layers

MACHINE, HUMAN, MUTED = COLOURS[0], COLOURS[1], GREY
HEIGHT = 300
MODEL = "Model, with 95% interval"
MAX_LABELLED_POINTS = 13
PLAN_HEIGHT = 280
LIKELY, SHOWN = "Likely, with its range", "What can be shown"
BY_MACHINE, DIFFERING = "By the machine", "You would change"
READS = alt.X("Reads:Q", title="Reads in all", scale=alt.Scale(nice=False), axis=alt.Axis(tickCount=6))


# This is imported before the server runs, of which the cache below would warn, just above the lead's link.
logging.getLogger("streamlit.runtime.caching.cache_data_api").setLevel(logging.ERROR)


def curve_table(curve: Sequence[CurvePoint]) -> pd.DataFrame:
    rows = [
        (point.round, point.model, point.training_scores, qwk.value, qwk.low, qwk.high, point.length_qwk)
        for point in curve
        if (qwk := point.qwk)
    ]
    return pd.DataFrame(rows, columns=["Round", "Model", "Training scores", "QWK", "Low", "High", "Length alone"])


def show(build: Callable[..., Layers | alt.Chart], *data: object) -> None:
    st.vega_lite_chart(_specification(build.__name__, build, data, _ink()), width="stretch")


@st.cache_data(max_entries=100, show_spinner=False)
def _specification(name: str, _build: Callable[..., Any], data: tuple[object, ...], ink: str) -> dict[str, Any]:
    """Altair takes a tenth of a second for a chart, which a page that refreshes itself cannot spend each time.

    `name` and `ink` are only part of the cache's key.
    """
    return _build(*data).to_dict(validate=False) | {"config": {}}


def along_scores(field: str, labels: Sequence[str], title: str = "Score") -> alt.X:
    return alt.X(f"{field}:O", sort=list(labels), title=title, axis=alt.Axis(labelAngle=0, labelOverlap=True))


def by_series(names: Sequence[str], colours: Sequence[str]) -> alt.Color:
    """By the field `series`, with a legend that fits a phone."""
    legend = alt.Legend(title=None, orient="top", columns=2, labelLimit=300)
    return alt.Color("series:N", scale=alt.Scale(domain=list(names), range=list(colours)), legend=legend)


def rule(name: str, axis: str, at: float, colour: alt.Color) -> alt.Chart:
    """A dashed line across a chart, at this value of `x` or `y`."""
    line = alt.Chart(pd.DataFrame({"at": [at], "series": [name]})).mark_rule(strokeDash=[2, 3], size=2)
    return line.encode(**{axis: "at:Q"}, color=colour)


def learning_curve(table: pd.DataFrame, human_qwk: float | None, goal: float | None) -> Layers:
    levels = {f"The goal, {goal:.2f}": goal} if goal else {}
    if human_qwk is not None:
        levels[f"Scorer with scorer, {human_qwk:.2f}"] = human_qwk
    colour = by_series([MODEL, "Length alone", *levels], [MACHINE, MUTED, HUMAN, COLOURS[2]])
    lowest = min(0.5, table["Low"].min(), table["Length alone"].min(), *levels.values())
    y = partial(alt.Y, title="Holdout QWK", scale=alt.Scale(domain=[lowest - 0.02, 1], nice=False, zero=False))
    x_scale = alt.Scale(domain=[0, table["Training scores"].max() * 1.08], nice=False)
    x_axis = alt.Axis(tickCount=8, format="d", title="Hand scores used for training")
    tooltip: list[Any] = ["Round", "Training scores", *(alt.Tooltip(name, format=".3f") for name in table.columns[3:])]
    base = alt.Chart(table).encode(x=alt.X("Training scores:Q", scale=x_scale, axis=x_axis), tooltip=tooltip)

    def series(chart: alt.Chart, column: str, name: str) -> alt.Chart:
        return chart.transform_calculate(series=repr(name)).encode(y=y(f"{column}:Q"), color=colour)

    return alt.layer(
        base.mark_area(opacity=0.15, color=MACHINE).encode(y=y("Low:Q"), y2="High:Q"),
        base.mark_rule(opacity=0.5, color=MACHINE).encode(y=y("Low:Q"), y2="High:Q"),
        *(rule(name, "y", level, colour) for name, level in levels.items()),
        series(base.mark_line(strokeDash=[6, 4], point=True), "Length alone", "Length alone"),
        series(base.mark_line(point=alt.OverlayMarkDef(size=80)), "QWK", MODEL),
    ).properties(height=HEIGHT + 50, description="Learning curve")


def confusion_matrix(counts: Ints, labels: Sequence[str]) -> Layers:
    cells = [(labels[human], labels[machine], int(count)) for (human, machine), count in np.ndenumerate(counts)]
    base = alt.Chart(pd.DataFrame(cells, columns=["Human", "Machine", "Essays"])).encode(
        x=along_scores("Machine", labels, "Machine score"),
        y=alt.Y("Human:O", sort=list(labels)[::-1], title="Human score", axis=alt.Axis(labelOverlap=True)),
        tooltip=["Human", "Machine", "Essays"],
    )
    shade = alt.Opacity("Essays:Q", scale=alt.Scale(range=[0.03, 0.75]), legend=None)
    layers = [base.mark_rect(color=MACHINE).encode(opacity=shade)]
    if len(labels) <= MAX_LABELLED_POINTS:
        layers.append(
            base.mark_text(fontSize=13, color=_ink()).encode(text="Essays:Q").transform_filter("datum.Essays > 0")
        )
    return alt.layer(*layers).properties(height=HEIGHT, description="Confusion matrix")


def distributions(counts: Ints, labels: Sequence[str]) -> alt.Chart:
    table = pd.DataFrame({"Score": labels, "Human": counts.sum(axis=1), "Machine": counts.sum(axis=0)})
    bars = alt.Chart(table.melt("Score", var_name="series", value_name="Essays")).mark_bar()
    colour = by_series(["Human", "Machine"], [HUMAN, MACHINE])
    tooltip = [alt.Tooltip("series", title="Source"), "Score", "Essays"]
    bars = bars.encode(x=along_scores("Score", labels), xOffset="series:N", y="Essays:Q", color=colour, tooltip=tooltip)
    return bars.properties(height=HEIGHT, description="Human and machine score distributions")


def _ink() -> str:
    return "#fafafa" if st.context.theme.type == "dark" else "#1a1c24"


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
    ).properties(height=PLAN_HEIGHT + 50, description="Students who would get another score, against reads")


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
    ).properties(height=PLAN_HEIGHT + 50, description="Delivered quality against reads")


def shares(labels: Sequence[str], estimates: Sequence[Estimate]) -> Layers:
    rows = [(label, each.value, each.low, each.high) for label, each in zip(labels, estimates, strict=True)]
    base = alt.Chart(pd.DataFrame(rows, columns=["Score", "Share", "Low", "High"])).encode(
        x=along_scores("Score", labels),
        tooltip=["Score", *(alt.Tooltip(name, format=".1%") for name in ("Share", "Low", "High"))],
    )
    title, axis = "Share of all students", alt.Axis(format="%")
    bars = base.mark_bar(color=COLOURS[0], opacity=0.6).encode(y=alt.Y("Share:Q", title=title, axis=axis))
    margins = base.mark_rule(color=GREY, size=2).encode(y=alt.Y("Low:Q", title=title), y2="High:Q")
    return alt.layer(bars, margins).properties(height=PLAN_HEIGHT, description="Distribution of scores")
