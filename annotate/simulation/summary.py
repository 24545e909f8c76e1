"""From trials to curves, intervals and reads saved, and the report that shows them."""

import base64
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import altair as alt
import jinja2
import numpy as np
import pandas as pd
from scipy.special import stdtrit

from annotate import __version__
from annotate.engine.learner import BASELINE
from annotate.files import Sheet
from annotate.files.saving import replace_file
from annotate.files.writing import csv_bytes

KEYS = ["dataset", "model", "strategy"]
Layers = alt.LayerChart | alt.FacetChart
GREY = "#8a8f98"
COLOURS = ["#3b7fd1", "#d9822b", "#2f9e6b", "#c2466b", "#8a63c9", "#1fa6b8", "#a8892c", "#7a5548", "#d873c0", "#5e7a1f"]
Figure = tuple[str, alt.TopLevelMixin]

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.filters["base64"] = lambda content: base64.b64encode(content).decode()


def curves(trials: pd.DataFrame) -> pd.DataFrame:
    """Mean QWK at each size, and its paired gain over random selection with the same model, with 95% intervals.

    Trials of one run share a holdout, so the run is the unit. Only with a single run is it the trial.
    """
    unit = "run" if trials["run"].nunique() > 1 else "trial"
    means = trials.groupby([*KEYS, "size", unit], sort=False, as_index=False)[["qwk"]].mean()
    random = means[means["strategy"] == "random"].drop(columns="strategy").rename(columns={"qwk": "random"})
    paired = means.merge(random, how="left")
    paired["gain"] = (paired["qwk"] - paired["random"]).where(paired["strategy"] != "random")
    groups = paired.groupby([*KEYS, "size"], sort=False)
    table = groups[["qwk", "gain"]].mean()
    for name in ("qwk", "gain"):
        reach = stdtrit(groups[name].count() - 1, 0.975) * groups[name].sem()
        table[f"{name}_low"], table[f"{name}_high"] = (
            (table[name] - reach).clip(-1),
            (table[name] + reach).clip(None, 1),
        )
    table["estimable"] = groups["qwk"].count()
    return table[["estimable", "qwk", "qwk_low", "qwk_high", "gain", "gain_low", "gain_high"]].reset_index()


def reads_saved(curve_table: pd.DataFrame) -> pd.DataFrame:
    """How many training scores each strategy needs to match random selection at the largest size.

    Both curves are read where they first reach that QWK, on straight lines between the sizes. An empty figure
    means that the strategy never did. The saving may be chance unless `gain_is_clear`, at the largest size.
    """
    rows = []
    for (dataset, model), both in curve_table.groupby(["dataset", "model"], sort=False):
        random = both[both["strategy"] == "random"]
        if random.empty:
            continue
        goal = random["qwk"].iloc[-1]
        for strategy, curve in both[both["strategy"] != "random"].groupby("strategy", sort=False):
            needed, by_random = _first_reaching(curve, goal), _first_reaching(random, goal)
            is_clear = gain_is_clear(curve).iloc[-1]
            rows.append((dataset, model, strategy, goal, by_random, needed, by_random - needed, is_clear))
    counts = ["reads_at_random", "reads", "reads_saved"]
    table = pd.DataFrame(rows, columns=[*KEYS, "qwk", *counts, "gain_is_clear"])
    return table.astype(dict.fromkeys(counts, "Int64") | {"gain_is_clear": "bool"})


def gain_is_clear(curve_table: pd.DataFrame) -> "pd.Series[bool]":
    return curve_table["gain_low"] > 0


def _first_reaching(curve: pd.DataFrame, goal: float) -> float:
    sizes, figures = curve["size"].to_numpy(), curve["qwk"].to_numpy()
    if not (figures >= goal).any():
        return np.nan
    first = int(np.argmax(figures >= goal))
    stretch = slice(max(first - 1, 0), first + 1)
    return float(np.ceil(np.interp(goal, figures[stretch], sizes[stretch])))


class Lead(NamedTuple):
    """The best of several, the next best, and by how much they differ, with a 95% interval. That is NaN for one run."""

    best: str
    second: str
    gap: float
    low: float
    high: float


def lead(by_run: pd.DataFrame) -> Lead:
    """Of a table with a row for each run and a column for each rival, where more is better. Runs are paired."""
    best, second = by_run.mean().sort_values(ascending=False, kind="stable").index[:2]
    gaps = (by_run[best] - by_run[second]).dropna()
    reach = stdtrit(len(gaps) - 1, 0.975) * gaps.std() / np.sqrt(max(len(gaps), 1))
    return Lead(best, second, gaps.mean(), gaps.mean() - reach, gaps.mean() + reach)


def learning_curves(curves: pd.DataFrame) -> Layers:
    """One dataset's rows of `summary.curves`: a line for each model and strategy, in a band of its interval."""
    names = (curves["model"] + ", " + curves["strategy"]).where(curves["model"] != BASELINE, "length alone")
    others = list(names[names != "length alone"].unique())
    colours = alt.Scale(domain=["length alone", *others], range=[GREY, *COLOURS * len(others)])
    base = alt.Chart(curves.assign(series=names)).encode(
        x=alt.X("size:Q", title="Training scores", axis=alt.Axis(tickCount=8, format="d")),
        color=alt.Color("series:N", scale=colours, legend=alt.Legend(title=None, symbolOpacity=1, labelLimit=300)),
    )

    def y(column: str) -> alt.Y:
        return alt.Y(f"{column}:Q", title="Holdout QWK", scale=alt.Scale(zero=False))

    tooltip = ["series", "size", alt.Tooltip("qwk:Q", format=".3f")]
    return alt.layer(
        base.mark_area(opacity=0.12).encode(y=y("qwk_low"), y2="qwk_high:Q"),
        base.mark_line(point=True).encode(y=y("qwk"), tooltip=tooltip),
    ).properties(height=320, description="Simulated learning curves")


def png(chart: alt.TopLevelMixin) -> bytes:
    import vl_convert  # Large, and the web app has no use for it.

    return vl_convert.vegalite_to_png(chart.to_dict(), scale=1.5, allowed_base_urls=[])


@dataclass(frozen=True)
class Section:
    """`table` is shown as it is, so its cells are text. A line break in a cell starts a fainter second line."""

    title: str
    text: str
    table: pd.DataFrame | None = None
    figure: str | None = None


@dataclass
class Report:
    title: str
    sections: list[Section] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figures: dict[str, bytes] = field(default_factory=dict)

    def add(self, title: str, text: str, table: pd.DataFrame | None = None, figure: Figure | None = None) -> None:
        """`figure` is a file's name, and its chart."""
        if figure:
            self.figures[figure[0]] = png(figure[1])
        self.sections.append(Section(title, text, table, figure and figure[0]))

    def files(self) -> dict[str, bytes]:
        return {
            **{f"{name}.csv": csv_bytes(_sheet(table)) for name, table in self.tables.items()},
            **{f"{name}.png": content for name, content in self.figures.items()},
            "report.html": _TEMPLATES.get_template("report.html").render(report=self, release=__version__).encode(),
        }

    def save(self, folder: Path) -> None:
        for name, content in self.files().items():
            replace_file(folder / name, [content], is_our_name=True)


def _sheet(table: pd.DataFrame) -> Sheet:
    rows = [[None if pd.isna(cell) else cell for cell in row] for row in table.round(6).itertuples(index=False)]
    return Sheet(list(table.columns), rows)
