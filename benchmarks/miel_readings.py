"""What Miel's paper leaves open, read in each way.

python -m benchmarks.miel_readings [kmeans] [engine] [confidence] [seeds]

Every reading was listed here before any was run, and all are reported. The first three parts use the seed 0, and
`seeds` runs the defaults on fresh ones. Each result is kept in out/cache, so a run resumes.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, partial
from itertools import combinations, product
from unittest import mock

import numpy as np
import pandas as pd

from annotate.engine.features import ngrams, pool, texts
from annotate.engine.models import classifiers
from annotate.engine.selection import kmeans, uncertainty
from annotate.files.corpora import Dataset
from annotate.simulation import replay
from annotate.simulation.miel import experiment, published
from annotate.simulation.replay import COLUMNS
from benchmarks import corpora

Reading = Callable[[], AbstractContextManager]
FRESH_SEEDS = (101, 102, 103)
BORDERS = {
    "gap": lambda nearest, second: nearest - second,
    "ratio": kmeans.border,
    "farthest": lambda nearest, _: nearest.copy(),
}


def with_kmeans(whiten: bool, border: str) -> AbstractContextManager:
    return mock.patch.multiple(kmeans, whitened=kmeans.whitened if whiten else np.asarray, border=BORDERS[border])


def with_features(*kinds: str) -> AbstractContextManager:
    def bag(some: texts.Texts) -> ngrams.Bag:
        return some.kept(kinds, lambda: ngrams.merge([getattr(some.parts, kind) for kind in kinds]))

    return mock.patch.object(texts.Texts, "tagged_ngrams", property(bag))


@contextmanager
def with_min_documents(count: int) -> Iterator[None]:
    with (
        mock.patch.object(pool, "LIGHTSIDE_MIN_DOCUMENTS", count),
        mock.patch.object(classifiers, "LIGHTSIDE_MIN_DOCUMENTS", count),
    ):
        yield


def with_rounded_probabilities() -> AbstractContextManager:
    """As a program would rank them that takes the probability itself, in which most are exactly 1."""

    def doubt(situation) -> np.ndarray:
        return (
            -situation.model()
            .predict(situation.training.pool)
            .log_probabilities.max(axis=1)[situation.candidates]
            .round(15)
        )

    return mock.patch.object(uncertainty, "doubt", doubt)


def with_holdout(share: float) -> AbstractContextManager:
    return mock.patch.object(replay, "HOLDOUT_SHARE", share)


KMEANS: dict[str, Reading] = {
    f"{'whitened' if whiten else 'unscaled'}, {border}": partial(with_kmeans, whiten, border)
    for whiten, border in product((False, True), BORDERS)
}
ENGINE: dict[str, Reading] = {
    "the default": nullcontext,
    "no part-of-speech n-grams": partial(with_features, "words", "pairs", "characters"),
    "words and pairs of words": partial(with_features, "words", "pairs"),
    "words alone": partial(with_features, "words"),
    "in 10 essays or more": partial(with_min_documents, 10),
    "in 3 essays or more": partial(with_min_documents, 3),
}
CONFIDENCE: dict[str, Reading] = {
    "ranked by rounded probability": with_rounded_probabilities,
    "a pool of 900, not 1,260": partial(with_holdout, 0.5),
    "a pool of 1,620": partial(with_holdout, 0.1),
}


@cache
def dataset(prompt: int) -> Dataset:
    return corpora.dataset(str(prompt))


def trials(
    name: str, reading: Reading, strategies=tuple(experiment.METHODS), prompts=published.PROMPTS, seed=0
) -> pd.DataFrame:
    path = corpora.CACHE / "miel" / f"{name}-{seed}.csv"
    if not path.exists():
        datasets = {str(prompt): dataset(prompt) for prompt in prompts}
        chains = experiment.chains(list(datasets.values()), False, seed, experiment.RUNS, experiment.TRIALS)
        with reading(), mock.patch.object(replay, "recent", replay._Recent()):
            rows = [
                (chain.dataset, chain.run, chain.trial, chain.model, chain.strategy, size, qwk)
                for chain in chains
                if chain.strategy in strategies
                for size, qwk in zip(chain.sizes, replay.run(datasets[chain.dataset], chain), strict=True)
            ]
        path.parent.mkdir(parents=True, exist_ok=True)
        pd.DataFrame(rows, columns=COLUMNS).to_csv(path, index=False)
    return pd.read_csv(path, dtype={"dataset": str})


def error(cells: pd.DataFrame) -> float:
    return (cells["difference"] - cells["paper_difference"]).abs().mean()


def confidence_on_6(found: pd.DataFrame) -> str:
    cells = experiment.differences(found).query("dataset == '6' and strategy == 'confidence' and size >= 300")
    random = found.query("dataset == '6' and strategy == 'random' and size == 600")["qwk"].mean()
    return (
        f"confidence on prompt 6 from 300 essays {cells['difference'].mean():+.3f}, where random reaches {random:.3f}"
    )


def summary(found: pd.DataFrame) -> str:
    cells = experiment.differences(found)
    by_method = cells.groupby("strategy")[["difference", "paper_difference"]].apply(error).round(3).to_dict()
    match = experiment.match(cells)
    overall = f"error {match['mean_absolute_error']:.4f}, r {match['mmd_correlation']:.2f}"
    return f"{overall}, {confidence_on_6(found)}; {by_method}"


def read_kmeans() -> None:
    random = trials("random", nullcontext, ["random"])
    for name, reading in KMEANS.items():
        cells = experiment.differences(pd.concat([random, trials(name, reading, ["kmeans"])]))
        print(f"K-means, {name}: error {error(cells):.4f} on its 18 cells", flush=True)


def read_engine() -> None:
    for name, reading in ENGINE.items():
        print(f"Features, {name}: {summary(trials(name, reading))}", flush=True)


def read_confidence() -> None:
    for name, reading in CONFIDENCE.items():
        print(f"{name}: {confidence_on_6(trials(name, reading, ['random', 'confidence'], [6]))}", flush=True)


def fresh_seeds() -> None:
    every = [trials("fresh", nullcontext, seed=seed) for seed in FRESH_SEEDS]
    for seed, found in zip(FRESH_SEEDS, every, strict=True):
        print(f"Seed {seed}: {summary(found)}", flush=True)
    tables = [experiment.differences(found) for found in every]
    apart = [(one["difference"] - other["difference"]).abs().mean() for one, other in combinations(tables, 2)]
    mmd = [each[each["strategy"].str.startswith("mmd")]["difference"] for each in tables]
    alike = [one.corr(other) for one, other in combinations(mmd, 2)]
    print(f"One seed's table against another's: error {np.mean(apart):.4f}, r {np.mean(alike):.2f}")
    print(f"All seeds together: {summary(together := pd.concat(every))}")
    print(
        experiment.differences(together).pivot_table("difference", ["dataset", "strategy"], "size").round(3).to_string()
    )


if __name__ == "__main__":
    parts = {"kmeans": read_kmeans, "engine": read_engine, "confidence": read_confidence, "seeds": fresh_seeds}
    for part in sys.argv[1:] or parts:
        parts[part]()
