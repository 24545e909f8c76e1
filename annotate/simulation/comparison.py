"""`annotate simulate`: compare models and strategies on a user's own scored essays."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import pandas as pd

from annotate.engine import learner
from annotate.engine.learner import BASELINE, ModelChoice, StrategyChoice
from annotate.errors import AnnotateError
from annotate.files.corpora import Dataset
from annotate.parallel import Progress, Workers
from annotate.simulation import summary
from annotate.simulation.replay import Chain, check_sizes, derive_seed, pool_size, run_chains
from annotate.simulation.signals import built_in
from annotate.simulation.summary import Report

DEFAULT_SIZES = (25, 50, 100, 200)
DEFAULT_RUNS = 10
MAX_REPEATS = 1000
BY_LENGTH = (learner.BASELINE, "random")
INTERVALS = (
    "The 95% intervals are over random splits of these same essays: they show how much the split matters, not how "
    "other essays would go. Where an interval includes 0, no gain was shown."
)
SAVED = (
    "The training scores needed to reach the QWK that random selection has at the largest size. "
    "Only strategies whose gain at that size is clear of 0 are listed. The count has no interval, so it is rough."
)


@dataclass(frozen=True)
class Plan:
    """Each run draws a new holdout. Each trial of a run gives the strategies a new seed."""

    models: Sequence[ModelChoice]
    strategies: Sequence[StrategyChoice]
    sizes: Sequence[int]
    batch_size: int = learner.DEFAULT_BATCH_SIZE
    runs: int = DEFAULT_RUNS
    trials: int = 1
    seed: int = 0

    def check(self, datasets: Sequence[Dataset]) -> None:
        check_methods(self.models, self.strategies, self.batch_size)
        if not (self.runs >= 1 and 1 <= self.runs * self.trials <= MAX_REPEATS):
            raise AnnotateError(f"Runs times trials must be from 1 to {MAX_REPEATS:,}.")
        for dataset in datasets:
            check_sizes(dataset, self.sizes)

    def chains(self, datasets: Sequence[Dataset]) -> list[Chain]:
        """All pairs, and the length-only baseline, share their splits and seeds, so that comparisons are paired."""
        return [
            Chain(
                dataset.name,
                run,
                trial,
                model,
                strategy,
                tuple(self.sizes),
                self.batch_size,
                split_seed=derive_seed(self.seed, run),
                seed=derive_seed(self.seed, run, trial),
            )
            for dataset in datasets
            for run in range(1, self.runs + 1)
            for trial in range(1, self.trials + 1)
            for model, strategy in dict.fromkeys([*product(self.models, self.strategies), BY_LENGTH])
        ]


def check_methods(models: Sequence[ModelChoice], strategies: Sequence[StrategyChoice], batch_size: int) -> None:
    if not (models and strategies):
        raise AnnotateError("Choose at least one model and one strategy.")
    built_in(models)
    for strategy in strategies:
        if isinstance(strategy, str):
            learner.check_strategy(strategy)
    learner.check_batch_size(batch_size)


def parse_sizes(text: str, datasets: Sequence[Dataset]) -> list[int]:
    """With no text, those of the usual sizes that leave a strategy a choice: on all the essays, every one is alike."""
    if not text.strip():
        most = max(min(map(pool_size, datasets)) * 2 // 3, 1)
        return sorted({min(size, most) for size in DEFAULT_SIZES})
    parts = re.split(r"[,;\s]+", text.strip(",; "))
    if not all(re.fullmatch(r"[1-9]\d{0,8}", part) for part in parts):
        raise AnnotateError("Sizes must be whole numbers above 0, such as 50,100.")
    return sorted(set(map(int, parts)))


def simulate(datasets: Sequence[Dataset], plan: Plan, folder: Path, workers: Workers, progress: Progress) -> Report:
    trials = run_chains(datasets, plan.chains(datasets), folder, workers, progress)
    curves = summary.curves(trials)
    saved = summary.reads_saved(curves)
    report = Report("Simulated scoring")
    report.tables = {"trials": trials[trials["model"] != BASELINE], "curves": curves, "reads_saved": saved}
    method = (
        f"Runs, each with its own holdout: {plan.runs}. Trials in each: {plan.trials}. "
        f"Essays in a round: {plan.batch_size}. Seed: {plan.seed}."
    )
    report.add("Result", "\n".join([*best_model(trials), *conclusions(curves)]))
    report.add("What was run", "\n".join([*map(str, datasets), method]))
    for number, (name, own) in enumerate(curves.groupby("dataset", sort=False), 1):
        chart = summary.learning_curves(own).properties(width=620)
        report.add(f"Learning curves: {name}", INTERVALS, readable_curves(own), (f"curves-{number}", chart))
    if not (savings := readable_savings(saved)).empty:
        report.add("Reads saved against random selection", SAVED, savings)
    return report


def best_model(trials: pd.DataFrame) -> list[str]:
    """One sentence, if there are several models. Each counts with its mean over strategies and sets of essays."""
    largest = trials[trials["model"] != BASELINE].loc[
        lambda own: own["size"] == own.groupby("dataset")["size"].transform("max")
    ]
    if largest["model"].nunique() < 2:
        return []
    by_run = largest.groupby(["run", "model"])["qwk"].mean().unstack()
    found, where = summary.lead(by_run), f"at {largest['size'].max():,} training scores"
    if not found.low > 0:
        return [f"No model won: {where}, {found.best} was not clearly ahead of {found.second}."]
    interval = f"95% interval {found.low:.3f} to {found.high:.3f}"
    return [
        f"The model {found.best} won: {where} it beat the next best, {found.second}, by {found.gap:.3f} QWK "
        f"({interval})."
    ]


def conclusions(curves: pd.DataFrame) -> list[str]:
    """A sentence for each model and set of essays: which strategy won, or that none did."""
    compared = curves[curves["gain"].notna()]
    if compared.empty:
        return ["No strategy won, since none could be compared with random selection."]
    has_several_sets = curves["dataset"].nunique() > 1
    sentences = []
    for (dataset, model), own in compared.groupby(["dataset", "model"], sort=False):
        subject = f"On {dataset} with {model}" if has_several_sets else f"With {model}"
        sentences.append(f"{subject}, {_outcome(own)}.")
    return sentences


def _outcome(gains: pd.DataFrame) -> str:
    """Only the largest size decides, since among many sizes some gain is likely to look clear by chance."""
    if gains["gain_low"].isna().all():
        return "no strategy won, since one run cannot tell a gain from chance"
    size, clear = gains["size"].max(), gains[summary.gain_is_clear(gains)]
    winners = clear[clear["size"] == size].sort_values("gain", ascending=False)
    if winners.empty:
        earlier = f", though {' and '.join(clear['strategy'].unique())} did with fewer" if len(clear) else ""
        return f"no strategy won: none clearly beat random selection at {size:,} training scores{earlier}"
    best, others = winners.iloc[0], winners["strategy"].iloc[1:]
    also = f"; {' and '.join(others)} beat it too, by less" if len(others) else ""
    return (
        f"{best['strategy']} won: at {size:,} training scores it beat random selection by {best['gain']:.3f} QWK "
        f"(95% interval {best['gain_low']:.3f} to {best['gain_high']:.3f}){also}"
    )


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
    clear = saved[saved["gain_is_clear"]].drop(columns="gain_is_clear")
    return clear.round(3).astype("string").fillna("not reached").set_axis(names, axis=1)
