"""Run chains in parallel, keeping each result as it comes so that an interrupted run resumes."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from annotate import sampling
from annotate.errors import AnnotateError
from annotate.files.scored import Dataset
from annotate.parallel import Progress, Workers
from annotate.simulation import journal, replay
from annotate.simulation.replay import Chain

COLUMNS = ["dataset", "run", "trial", "model", "strategy", "size", "qwk"]
MIN_HOLDOUT = 5


def pool_size(dataset: Dataset) -> int:
    distinct = len(sampling.units(dataset.texts, 0)[0])
    if replay.holdout_size(distinct) < MIN_HOLDOUT:
        raise AnnotateError(f"{dataset.name}: {distinct} different essays are too few to simulate.")
    return distinct - replay.holdout_size(distinct)


def check_sizes(dataset: Dataset, sizes: Sequence[int]) -> None:
    if max(sizes) > (pool := pool_size(dataset)):
        raise AnnotateError(
            f"{dataset.name}: a size of {max(sizes):,} is more than the {pool:,} essays outside the holdout."
        )


def run_chains(
    datasets: Sequence[Dataset],
    chains: Sequence[Chain],
    folder: Path,
    workers: Workers,
    progress: Progress,
) -> pd.DataFrame:
    """A row for each trial, in the order of the chains."""
    by_name = {dataset.name: [dataset] for dataset in datasets}
    results = journal.run_all(_play, by_name, chains, folder, workers, progress)
    rows = [
        (chain.dataset, chain.run, chain.trial, str(chain.model), str(chain.strategy), size, figure)
        for chain, figures in zip(chains, results, strict=True)
        for size, figure in zip(chain.sizes, figures, strict=True)
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"qwk": float})


def _play(datasets: Sequence[Dataset], chain: Chain, cache: Path | None) -> list[float | None]:
    return replay.run(datasets[0], chain, cache)
