"""The paper's Figures 1-5."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from annotate.selection.mmd import algorithm_2
from annotate.simulation.figures import COLOURS, GREY
from annotate.simulation.miel import published
from annotate.simulation.miel.experiment import ENGINE, METHODS

IRIS_PICKS = 20


def iris(seed: int) -> alt.HConcatChart:
    """Figure 1."""
    from sklearn.datasets import load_iris

    points = load_iris().data[:, :2]
    at_random = np.random.default_rng(seed).choice(len(points), IRIS_PICKS, replace=False)
    by_mmd = algorithm_2(cdist(points, points), np.full(len(points), np.inf), at_random)
    panels = []
    for title, picks in (("(a) Random", at_random), ("(b) Maximum-minimum distance", by_mmd)):
        flowers = pd.DataFrame(points, columns=["x", "y"])
        axes = {
            "x": alt.X("x:Q", title="Sepal length, cm", scale=alt.Scale(zero=False)),
            "y": alt.Y("y:Q", title="Sepal width, cm", scale=alt.Scale(zero=False)),
        }
        every = alt.Chart(flowers).mark_circle(color=GREY).encode(x=axes["x"], y=axes["y"])
        picked = every.mark_circle(color=COLOURS[0], size=110, opacity=1).properties(data=flowers.iloc[picks])
        panels.append((every + picked).properties(title=title, width=400, height=260))
    return alt.hconcat(*panels)


def curves(trials: pd.DataFrame, strategies: Sequence[str]) -> alt.FacetChart:
    """Figures 2-5. The paper prints only differences, so its lines are drawn from our random curve."""
    own = trials[(trials["model"] == ENGINE) & trials["strategy"].isin(["random", *strategies])]
    ours = own.groupby(["dataset", "strategy", "size"], as_index=False)[["qwk"]].mean()
    paper = ours[ours["strategy"] == "random"].drop(columns="strategy").merge(published.differences())
    paper = paper[paper["strategy"].isin(strategies)].assign(qwk=paper["qwk"] + paper["paper_difference"])
    lines = pd.concat([ours.assign(source="Ours"), paper[ours.columns].assign(source="Our random + the paper's gain")])
    names = [METHODS[strategy] for strategy in ("random", *strategies)]
    legend = alt.Legend(title=None, orient="bottom", labelLimit=300)
    return (
        alt.Chart(lines.assign(method=lines["strategy"].map(METHODS), prompt="Prompt " + lines["dataset"]))
        .mark_line()
        .encode(
            x=alt.X("size:Q", title="Training set size", scale=alt.Scale(zero=False)),
            y=alt.Y("qwk:Q", title="QWK", scale=alt.Scale(zero=False)),
            color=alt.Color("method:N", scale=alt.Scale(domain=names, range=[GREY, *COLOURS]), legend=legend),
            strokeDash=alt.StrokeDash("source:N", sort="descending", legend=legend),
        )
        .properties(width=260, height=220)
        .facet(column=alt.Column("prompt:N", title=None))
        .resolve_scale(y="independent")
    )
