"""`annotate reproduce sampling`: run the paper's experiment, and set our figures beside its own."""

from collections.abc import Sequence
from pathlib import Path

import altair as alt
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from annotate.engine.selection.mmd import algorithm_2
from annotate.files.corpora import Dataset
from annotate.parallel import Progress, Workers
from annotate.simulation.miel import experiment, published
from annotate.simulation.miel.experiment import ENGINE, METHODS
from annotate.simulation.replay import check_sizes, run_chains
from annotate.simulation.summary import COLOURS, GREY, Report

TABLES = {"3": 3, "5": 4, "6": 5}
FIGURES = {2: ["length"], 3: ["kmeans"], 4: ["mmd-jaccard", "mmd-euclidean"], 5: ["confidence", "committee"]}
STARS = "Two-sample t-test: * p < .05, ** p < .01, *** p < .001."
IRIS_PICKS = 20


def reproduce(
    datasets: Sequence[Dataset],
    folder: Path,
    workers: Workers,
    progress: Progress,
    *,
    proposals: bool = False,
    seed: int = 0,
    runs: int = experiment.RUNS,
    trials: int = experiment.TRIALS,
) -> Report:
    for dataset in datasets:
        check_sizes(dataset, published.SIZES)
    results = run_chains(
        datasets, experiment.chains(datasets, proposals, seed, runs, trials), folder, workers, progress
    )
    report = Report("Miel's sampling methods, reproduced", tables={"trials": results})
    cells = experiment.differences(results)
    _add_overview(report, datasets, results, cells)
    _add_tables(report, results, cells)
    _add_figures(report, results, seed)
    if proposals:
        _add_proposals(report, results)
    return report


def _add_overview(report: Report, datasets: Sequence[Dataset], results: pd.DataFrame, cells: pd.DataFrame) -> None:
    match = experiment.match(cells)
    report.tables["match"] = pd.DataFrame([match])
    lines = [
        *(f"Prompt {dataset} The paper had {published.ESSAYS[dataset.name]:,}." for dataset in datasets),
        f"{len(results):,} trials.",
        f"Correlation with the paper over its MMD cells: {match['mmd_correlation']:.3f}.",
        f"Mean absolute error over Tables 3-5: {match['mean_absolute_error']:.4f} "
        f"(a table of zeros scores {match['mean_absolute_error_of_zeros']:.4f}).",
    ]
    report.add("What was run, and how near it comes", "\n".join(lines))


def _add_tables(report: Report, results: pd.DataFrame, cells: pd.DataFrame) -> None:
    sizes = report.tables["table2"] = experiment.equivalent_sizes(results)
    both = sizes[["size", "paper_size"]].astype("string").fillna("n/a")
    shown = sizes.assign(Method=sizes["strategy"].map(METHODS), dataset="Prompt " + sizes["dataset"])
    report.add(
        "Table 2: the size that matches 600 random essays",
        "From curves fitted with Equation 1; n/a is more than 600. The paper's figure is below ours.",
        _grid(shown.assign(cell=both["size"] + "\n" + both["paper_size"]), ["Method"], "dataset"),
    )
    for dataset, own in cells.groupby("dataset"):
        number = TABLES[str(dataset)]
        report.tables[f"table{number}"] = own
        cell = _starred(own["difference"], own["stars"]) + "\n" + _starred(own["paper_difference"], own["paper_stars"])
        report.add(
            f"Table {number}: prompt {dataset}",
            f"Mean QWK minus that of random selection, by training set size. The paper's is below ours. {STARS}",
            _grid(own.assign(Method=own["strategy"].map(METHODS), cell=cell), ["Method"], "size"),
        )
    random = results.query(f"model == '{ENGINE}' and strategy == 'random'").groupby(["dataset", "size"])["qwk"].mean()
    shown = random.map("{:.3f}".format).rename("cell").reset_index().rename(columns={"dataset": "Prompt"})
    report.add("Random selection", "Our mean QWK.", _grid(shown, ["Prompt"], "size"))


def _add_figures(report: Report, results: pd.DataFrame, seed: int) -> None:
    text = f"{IRIS_PICKS} flowers picked on two dimensions of Fisher's Iris data."
    report.add("Figure 1: random selection and MMD", text, figure=("figure1", iris(seed)))
    for number, strategies in FIGURES.items():
        title = f"Figure {number}: {' and '.join(METHODS[strategy] for strategy in strategies)}"
        text = "Mean holdout QWK. A dashed line adds the paper's difference to our random curve."
        report.add(title, text, figure=(f"figure{number}", curves(results, strategies)))


def _add_proposals(report: Report, results: pd.DataFrame) -> None:
    table = report.tables["proposals"] = experiment.proposals(results)
    shown = table.assign(
        Prompt=table["dataset"],
        Proposal=table["model"] + ", " + table["strategy"],
        Against=f"{ENGINE}, " + table["against"],
        cell=_starred(table["difference"], table["stars"]),
    ).sort_values(["Proposal", "Against"], kind="stable")
    grid = _grid(shown, ["Proposal", "Against", "Prompt"], "size")
    report.add("The paper's proposals", f"Differences in mean QWK. {STARS}", grid)


def _starred(differences: "pd.Series[float]", stars: "pd.Series[str]") -> "pd.Series[str]":
    return differences.map("{:+.3f}".format) + stars


def _grid(table: pd.DataFrame, rows: list[str], columns: str) -> pd.DataFrame:
    return table.pivot_table("cell", rows, columns, aggfunc="first", sort=False).reset_index()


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
