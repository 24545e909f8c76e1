"""Run chains in parallel, keeping each result as it comes so that an interrupted run resumes."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from annotate import sampling
from annotate.errors import AnnotateError
from annotate.files.scored import Dataset
from annotate.parallel import Progress, Workers
from annotate.simulation import journal, replay
from annotate.simulation.replay import Chain
from annotate.simulation.shared_reading import SharedReading

CODE = (
    "features/*.py", "neural/*.py", "models/**/*.py", "selection/*.py",
    "learner.py", "sampling.py", "simulation/replay.py",
)  # fmt: skip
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
    by_name = {dataset.name: dataset for dataset in datasets}
    keys = {chain: _key(by_name[chain.dataset], chain) for chain in chains}
    shared = SharedReading(folder, workers, progress)

    def run(waiting: list[Chain]) -> Iterable[list[float | None]]:
        shared.fill(datasets, {chain.model for chain in waiting})
        return workers.map(replay.run, ((by_name[chain.dataset], chain, shared.cache) for chain in waiting))

    results = journal.resume(folder, chains, keys.__getitem__, run, shared.progress)
    rows = [
        (chain.dataset, chain.run, chain.trial, chain.model, chain.strategy, size, figure)
        for chain, figures in zip(chains, results, strict=True)
        for size, figure in zip(chain.sizes, figures, strict=True)
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"qwk": float})


def _key(dataset: Dataset, chain: Chain) -> str:
    """A result is reused only for the same essays, settings and code."""
    return hashlib.sha256(repr((dataset.digest, chain, journal.code_digest(*CODE))).encode()).hexdigest()[:24]
