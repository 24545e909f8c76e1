"""QWK for each hand score, with the live project's default strategy and batch size, on 30% holdouts.

python -m benchmarks.quality [--model gp-encoder] [--corpora 3,6,7] [--splits 20]

QWK is against ASAP's resolved score, which is less noisy than one rater's. There is one setting for all tasks. It was
chosen on prompts 3, 6 and 7, and the features and their prior also on ELLIPSE and FCE's training part, so only
prompts 1 and 5 are a fair test. The intervals are over splits of the same essays.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from annotate.engine import learner
from annotate.engine.features.texts import Texts
from annotate.engine.metrics import qwk, smd
from annotate.engine.models import Recipe
from annotate.files.corpora import Dataset
from annotate.parallel import Workers
from annotate.simulation import replay
from benchmarks import corpora

SIZES = (25, 50, 100, 200)
BINS = 5


def one_split(dataset: Dataset, model: str, strategies: list[str], seed: int, cache: Path) -> pd.DataFrame:
    """A row for every holdout essay, under every method, at every size."""
    essays = replay.recent.split(dataset, replay.derive_seed("quality", seed), cache)
    methods = {"length alone": (learner.BASELINE, "random")} | {name: (model, name) for name in strategies}
    frames = []
    for method, (name, strategy) in methods.items():
        rounds = replay.grow(
            essays.learner, essays.pool_points.item, name, strategy, SIZES, learner.DEFAULT_BATCH_SIZE, calibrate=True
        )
        for scores, fitted in rounds:
            prediction = fitted.predict(essays.holdout)
            columns = {
                "human": essays.holdout_points,
                "machine": prediction.points,
                "confidence": prediction.confidence,
            }
            frames.append(
                pd.DataFrame(columns).assign(corpus=dataset.name, split=seed, method=method, size=len(scores))
            )
    return pd.concat(frames)


def figures(rows: pd.DataFrame) -> pd.Series:
    wrong = (rows["human"] != rows["machine"]).to_numpy()
    least_confident = np.argsort(rows["confidence"].to_numpy(), kind="stable")[: len(rows) // 5]
    return pd.Series(
        {
            "qwk": qwk(rows["human"], rows["machine"]),
            "absolute smd": abs(smd(rows["human"], rows["machine"])),
            "spread ratio": rows["machine"].std() / rows["human"].std(),
            "errors in least confident 20%": wrong[least_confident].sum() / wrong.sum(),
        }
    )


def calibration_error(rows: pd.DataFrame) -> pd.Series:
    gaps = (rows["human"] == rows["machine"]) - rows["confidence"]
    bins = {
        "width": (rows["confidence"] * BINS).astype(int),
        "count": pd.qcut(rows["confidence"], BINS, duplicates="drop"),
    }
    return pd.Series(
        {f"bins of equal {name}": gaps.groupby(of).sum().abs().sum() / len(rows) for name, of in bins.items()}
    )


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.assign(mean=table.mean(axis=1)).round(3).to_string()}")


def report(rows: pd.DataFrame, strategies: list[str]) -> None:
    splits = rows.groupby(["method", "size", "corpus", "split"]).apply(figures)
    means = splits.groupby(["method", "size", "corpus"]).mean()
    show("QWK", means["qwk"].unstack())
    for strategy in strategies[1:]:
        gains = splits["qwk"][strategy] - splits["qwk"]["random"]
        by_corpus = gains.groupby(["size", "corpus"])
        show(f"{strategy} minus random", by_corpus.mean().unstack())
        show(
            "Half-width of its paired 95% interval", (stdtrit(by_corpus.count() - 1, 0.975) * by_corpus.sem()).unstack()
        )
    last = strategies[-1]
    show(f"{last} at 100 scores", means.loc[last, 100].T)
    show(f"{last} at 200 scores", means.loc[last, 200].T)
    at_200 = rows[(rows["method"] == last) & (rows["size"] == 200)].reset_index()
    show("Calibration error at 200 scores, splits pooled", at_200.groupby("corpus").apply(calibration_error).T)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=learner.DEFAULT_MODEL)
    parser.add_argument("--strategies", default=learner.DEFAULT_STRATEGY)
    parser.add_argument("--corpora", default="1,3,5,6,7", help="ASAP prompts, or ellipse")
    parser.add_argument("--splits", type=int, default=20)
    options = parser.parse_args()
    datasets = [corpora.dataset(name) for name in options.corpora.split(",")]
    for signal in Recipe.parse(options.model).signals:
        for each in datasets:
            signal.prepare(Texts(each.texts, corpora.CACHE))
    compared = ["random", *options.strategies.split(",")]
    calls = [
        (each, options.model, compared, seed, corpora.CACHE) for each in datasets for seed in range(options.splits)
    ]
    report(pd.concat(Workers().map(one_split, calls)), compared)
