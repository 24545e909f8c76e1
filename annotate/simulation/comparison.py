"""`annotate simulate`: compare models and strategies on a user's own scored essays."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from annotate.files.scored import Dataset
from annotate.learner import BASELINE
from annotate.parallel import Workers
from annotate.simulation import figures, summary
from annotate.simulation.plan import Plan
from annotate.simulation.report import Report, Section
from annotate.simulation.runner import run_chains

INTERVALS = (
    "The 95% intervals are over random splits of these same essays: they show how much the split matters, not how "
    "other essays would go. Where an interval includes 0, no gain was shown."
)
SAVED = (
    "The training scores needed to reach the QWK that random selection has at the largest size. "
    "This has no interval: trust it only where the gain over random, in the other table, is clear of 0."
)


def simulate(
    datasets: Sequence[Dataset], plan: Plan, folder: Path, workers: Workers, progress: Callable[[float], None]
) -> Report:
    plan.check(datasets)
    trials = run_chains(datasets, plan.chains(datasets), folder, workers, progress)
    curves = summary.curves(trials)
    saved = summary.reads_saved(curves)
    report = Report("Simulated scoring")
    report.tables = {"trials": trials[trials["model"] != BASELINE], "curves": curves, "reads_saved": saved}
    method = (
        f"Runs, each with its own holdout: {plan.runs}. Trials in each: {plan.trials}. "
        f"Essays in a round: {plan.batch_size}. Seed: {plan.seed}."
    )
    report.sections.append(Section("What was run", "\n".join([*map(str, datasets), method])))
    for number, (name, own) in enumerate(curves.groupby("dataset", sort=False), 1):
        figure = f"curves-{number}"
        report.figures[figure] = figures.png(figures.learning_curves(own).properties(width=620))
        report.sections.append(Section(f"Learning curves: {name}", INTERVALS, readable_curves(own), figure))
    if not saved.empty:
        report.sections.append(Section("Reads saved against random selection", SAVED, readable_savings(saved)))
    return report


def readable_curves(curves: pd.DataFrame) -> pd.DataFrame:
    def with_interval(name: str, style: str) -> list[str]:
        return [
            ""
            if pd.isna(value)
            else f"{value:{style}}" + ("" if pd.isna(low) else f" ({low:{style}} to {high:{style}})")
            for value, low, high in curves[[name, f"{name}_low", f"{name}_high"]].to_numpy()
        ]

    names = {"model": "Model", "strategy": "Strategy", "size": "Training scores", "estimable": "Runs with a QWK"}
    table = curves[list(names)].rename(columns=names)
    return table.assign(**{"QWK": with_interval("qwk", ".3f"), "Gain over random": with_interval("gain", "+.3f")})


def readable_savings(saved: pd.DataFrame) -> pd.DataFrame:
    names = ["Essays", "Model", "Strategy", "QWK", "Reads at random", "Reads", "Reads saved"]
    return saved.round(3).astype("string").fillna("not reached").set_axis(names, axis=1)
