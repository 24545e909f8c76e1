"""Run chains in parallel, keeping each result as it comes so that an interrupted run resumes."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from annotate import sampling
from annotate.errors import AnnotateError
from annotate.features.texts import Texts
from annotate.files.scored import Dataset
from annotate.models import Recipe
from annotate.parallel import Progress, Workers
from annotate.simulation import journal, replay
from annotate.simulation.replay import Chain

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
    # A cluster's machines may not see this folder, so they keep no cache.
    cache_folder = None if workers.scheduler else folder.resolve() / "cache"
    after_embedding = progress

    def run(waiting: list[Chain]) -> Iterable[list[float | None]]:
        nonlocal after_embedding
        after_embedding = _embed_first(datasets, waiting, cache_folder, progress)
        return workers.map(replay.run, ((by_name[chain.dataset], chain, cache_folder) for chain in waiting))

    results = journal.resume(folder, chains, keys.__getitem__, run, lambda share: after_embedding(share))
    rows = [
        (chain.dataset, chain.run, chain.trial, chain.model, chain.strategy, size, figure)
        for chain, figures in zip(chains, results, strict=True)
        for size, figure in zip(chain.sizes, figures, strict=True)
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"qwk": float})


def _embed_first(
    datasets: Sequence[Dataset], chains: Sequence[Chain], folder: Path | None, progress: Progress
) -> Progress:
    """Fill the cache once, or every worker would. That is the first half of the progress; returns the second."""
    signals = {
        signal.key: signal for model in {chain.model for chain in chains} for signal in Recipe.parse(model).signals
    }
    if folder is None or not signals:
        return progress
    texts = Texts([text for dataset in datasets for text in dataset.texts], folder)
    for signal in signals.values():
        signal.prepare(texts, lambda share: progress(share / 2))
    return lambda share: progress((1 + share) / 2)


def _key(dataset: Dataset, chain: Chain) -> str:
    """A result is reused only for the same essays, settings and code."""
    return hashlib.sha256(repr((dataset.digest, chain, journal.code_digest(*CODE))).encode()).hexdigest()[:24]
