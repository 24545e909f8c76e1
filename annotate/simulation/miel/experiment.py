"""The paper's Algorithm 1, and its two analyses: t-tests (Tables 3-5), and equivalent sizes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, special

from annotate.arrays import Floats
from annotate.engine.selection import STRATEGIES
from annotate.files.corpora import Dataset
from annotate.simulation.miel import published
from annotate.simulation.miel.published import SIZES
from annotate.simulation.replay import Chain, derive_seed

ENGINE = "naive-bayes"
RUNS, TRIALS, STEP = 3, 5, 100

METHODS = {
    "random": "Random",
    "length": "Stratified on length",
    "kmeans": "K-means",
    "mmd-jaccard": "MMD Jaccard",
    "mmd-euclidean": "MMD Euclidean",
    "confidence": "Active confidence",
    "committee": "Active committee",
}

# Each proposal's model and strategy, and the paper's method that it is meant to improve.
PROPOSALS = {
    (ENGINE, "mmd-trimmed"): "mmd-euclidean",
    (ENGINE, "confidence-mmd"): "confidence",
    ("ensemble", "committee"): "committee",
    ("ensemble", "random"): "random",
}


def chains(datasets: Sequence[Dataset], proposals: bool, seed: int, runs: int, trials: int) -> list[Chain]:
    """Unsupervised methods pick each size afresh, and active ones grow from 100 random essays of their own."""
    methods = [*((ENGINE, strategy) for strategy in METHODS), *(PROPOSALS if proposals else ())]
    return [
        Chain(
            dataset.name,
            run,
            trial,
            model,
            strategy,
            SIZES,
            batch_size=STEP if STRATEGIES[strategy].active else None,
            split_seed=derive_seed(seed, dataset.name, run),
            seed=derive_seed(seed, dataset.name, run, strategy, trial),
        )
        for dataset in datasets
        for run in range(1, runs + 1)
        for model, strategy in methods
        for trial in range(1, trials + 1)
    ]


def differences(trials: pd.DataFrame) -> pd.DataFrame:
    """Every method against random selection, beside the paper's figure."""
    ours = _against(trials, {(ENGINE, strategy): "random" for strategy in published.differences()["strategy"]})
    return ours.drop(columns=["model", "against"]).merge(published.differences())


def proposals(trials: pd.DataFrame) -> pd.DataFrame:
    """Each proposal against the method that it should improve, and against random selection."""
    return pd.concat(
        [_against(trials, PROPOSALS), _against(trials, dict.fromkeys(PROPOSALS, "random"))]
    ).drop_duplicates()


def match(cells: pd.DataFrame) -> dict[str, float]:
    """How near our Tables 3-5 are to the paper's."""
    mmd = cells[cells["strategy"].str.startswith("mmd")]
    return {
        "mmd_correlation": mmd["difference"].corr(mmd["paper_difference"]),
        "mean_absolute_error": (cells["difference"] - cells["paper_difference"]).abs().mean(),
        "mean_absolute_error_of_zeros": cells["paper_difference"].abs().mean(),
    }


def _against(trials: pd.DataFrame, references: dict[tuple[str, str], str]) -> pd.DataFrame:
    cells = {
        key: group["qwk"].to_numpy()
        for key, group in trials.groupby(["dataset", "model", "strategy", "size"], sort=False)
    }
    rows = []
    for (dataset, model, strategy, size), ours in cells.items():
        if reference := references.get((str(model), str(strategy))):
            theirs = cells[dataset, ENGINE, reference, size]
            p = t_test(ours, theirs)
            stars = "*" * sum(p < level for level in (0.05, 0.01, 0.001))
            rows.append((dataset, model, strategy, reference, size, ours.mean() - theirs.mean(), p, stars))
    return pd.DataFrame(rows, columns=["dataset", "model", "strategy", "against", "size", "difference", "p", "stars"])


def t_test(a: Floats, b: Floats) -> float:
    """The p of a two-tailed, two-sample t-test on groups of one size."""
    if len(a) < 2 or not (spread := np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / len(a))):
        return np.nan
    return float(2 * special.stdtr(2 * len(a) - 2, -abs(a.mean() - b.mean()) / spread))


@dataclass(frozen=True)
class LogCurve:
    """Equation 1, y = a ln(b (x - c)) + d. Its b only shifts d, so it is left out."""

    a: float
    c: float
    d: float

    @classmethod
    def fit(cls, x: Floats, y: Floats) -> "LogCurve":
        """For a given c the fit is linear, so only c is searched for. That needs no starting values."""

        def given(log_gap: float) -> "LogCurve":
            c = x.min() - np.exp(log_gap)
            a, d = np.polyfit(np.log(x - c), y, 1)
            return cls(a, c, d)

        best = optimize.minimize_scalar(lambda log_gap: np.sum((given(log_gap)(x) - y) ** 2), bounds=(-5, 12))
        return given(best.x)

    def __call__(self, x: Floats | float) -> Floats:
        return self.a * np.log(x - self.c) + self.d

    def size_for(self, y: float, limit: float) -> int | None:
        """Where the curve reaches y, or None if it has not by the limit."""
        return round(self.c + np.exp((y - self.d) / self.a)) if self.a > 0 and self(limit) >= y else None


def equivalent_sizes(trials: pd.DataFrame) -> pd.DataFrame:
    limit = max(published.SIZES)
    curves = {
        key: LogCurve.fit(group["size"].to_numpy(float), group["qwk"].to_numpy())
        for key, group in trials[trials["model"] == ENGINE].groupby(["dataset", "strategy"], sort=False)
    }
    rows = [
        (dataset, strategy, curve.size_for(float(curves[dataset, "random"](limit)), limit))
        for (dataset, strategy), curve in curves.items()
    ]
    ours = pd.DataFrame(rows, columns=["dataset", "strategy", "size"]).astype({"size": "Int64"})
    return ours.merge(published.equivalent_sizes())
