"""How near a saved model's scores and flags are to its project's, on new essays and on the project's own.

python -m benchmarks.saved_model [--model NAME] [--outside] [--pool 300] [--reads 100] [DATASET ...]

It also tries to tell from the file which of two texts was in the project, by how many of their rarer pairs of words
it knows. A cleverer test may do better.
"""

import argparse
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import annotate
from annotate.engine.features.surface import KNOWN_BY
from annotate.engine.features.texts import Texts
from annotate.engine.models.gp import SignalProcess
from annotate.files import Source
from annotate.services.training import saved_model
from benchmarks import corpora

DATASETS = ["1", "3", "5", "7", "ellipse", "item1", "item5", "item9"]
NEW = 500


def compare(name, options):
    data, random = corpora.dataset(name), np.random.default_rng(0)
    order = random.permutation(len(data.texts))
    table = pd.DataFrame({"id": order.astype(str), "essay": [data.texts[row] for row in order]})
    points = pd.Series(np.asarray(data.points)[order], table["id"])
    settings = {"scale": f"0-{len(data.scale) - 1}", "model": options.model, "batch_size": options.reads}
    if options.outside:
        table["vendor"], settings["signals"] = random.normal(points, 0.6 * points.std()), "vendor"
    own, new = table[: options.pool], table[options.pool : options.pool + NEW]
    with tempfile.TemporaryDirectory() as scratch:
        project, file = annotate.Workspace(Path(scratch, "ws")).create_project(own, **settings), Path(scratch, "model")
        project.record(points[project.batch()["essay_id"]], scorer="Ann")
        project.save_model(file)
        before, after = project.predict(new), annotate.predict(file, new)
        own_before, own_after = project.predict(own), annotate.predict(file, own)
        [kept] = saved_model.read(Source(str(file)))[0].models
    return {
        "same score, new": np.mean(_scores(before) == _scores(after)),
        "same score, own": np.mean(_scores(own_before) == _scores(own_after)),
        "same flags, new": np.mean(_flags(before) == _flags(after)),
        "same flags, own": np.mean(_flags(own_before) == _flags(own_after)),
        **{f"AUC, {size or 'all'} words": _membership(kept, own, new, size) for size in (5, 15, None)},
    }


def _membership(model, own, new, size):
    """How well a text's rare pairs of words tell whether it was in the project: .5 is chance, and 1 certainty."""
    if not isinstance(model, SignalProcess):
        return np.nan
    usage = model.regression.surface.yardstick.pairs

    def rare_share(essays):
        bag = Texts([" ".join(text.split()[5 : 5 + size]) if size else text for text in essays["essay"]]).parts.pairs
        rare, known = bag.total(usage.keys, np.column_stack([usage.documents == KNOWN_BY, usage.documents > 0])).T
        return rare / (np.diff(bag.counts.indptr) - known + rare + 1)

    return stats.mannwhitneyu(rare_share(own), rare_share(new)).statistic / len(own) / len(new)


def _scores(predicted):
    return predicted["machine_score"].astype(float).fillna(0)


def _flags(predicted):
    """A saved model does not look for copies of its project's essays."""
    return predicted["flags"].fillna("").str.replace(";?near-copy", "", regex=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", default=DATASETS)
    parser.add_argument("--model", default="gp")
    parser.add_argument("--outside", action="store_true", help="Add made-up outside scores.")
    parser.add_argument("--pool", type=int, default=300)
    parser.add_argument("--reads", type=int, default=100)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    results = pd.DataFrame({name: compare(name, options) for name in options.datasets}).T
    print(pd.concat([results, results.mean().to_frame("mean").T]).round(4).to_string())
