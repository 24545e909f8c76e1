"""The paper's Algorithm 1, and the same design for the ideas that its Discussion leaves open."""

from collections.abc import Sequence

from annotate.files.scored import Dataset
from annotate.selection import STRATEGIES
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
