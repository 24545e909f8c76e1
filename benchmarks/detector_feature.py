"""What a detector's error rate adds to `gp`: paired on the same splits and the same picks.

python -m benchmarks.detector_feature FILE.detector [--corpora ellipse,3] [--splits 10]
"""

import argparse

import pandas as pd
from scipy.special import stdtrit

from annotate.engine import learner
from annotate.engine.features.texts import Texts
from annotate.engine.metrics import qwk
from annotate.engine.models import storage
from annotate.engine.models.signals.attached import ErrorRate
from annotate.engine.neural.packed import Detector
from annotate.files import Source
from annotate.files.corpora import Dataset
from annotate.simulation import replay
from benchmarks import corpora
from benchmarks.quality import show

SIZES = (50, 100, 200)


def one_split(dataset: Dataset, detector: Detector, seed: int) -> list[tuple[str, int, float, float]]:
    essays, rows = replay.recent.split(dataset, replay.derive_seed("quality", seed), corpora.CACHE), []
    method = learner.DEFAULT_MODEL, learner.DEFAULT_STRATEGY, SIZES, learner.DEFAULT_BATCH_SIZE
    for scores, plain in replay.grow(essays.learner, essays.pool_points.item, *method):
        models = plain, essays.learner.with_signals([ErrorRate(detector)]).fit(learner.DEFAULT_MODEL, scores)
        without, with_it = (qwk(essays.holdout_points, model.predict(essays.holdout).points) for model in models)
        rows.append((dataset.name, len(scores), without, with_it - without))
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("detector")
    parser.add_argument("--corpora", default="ellipse,1,3,5,6,7")
    parser.add_argument("--splits", type=int, default=10)
    options = parser.parse_args()
    found, results = storage.read_detector(Source(options.detector)), []
    for name in options.corpora.split(","):
        data = corpora.dataset(name)
        ErrorRate(found).prepare(Texts(data.texts, corpora.CACHE))
        results += [row for seed in range(options.splits) for row in one_split(data, found, seed)]
    groups = pd.DataFrame(results, columns=["corpus", "size", "qwk", "gain"]).groupby(["size", "corpus"])
    show("QWK of gp", groups["qwk"].mean().unstack())
    show("Gain from the error rate", groups["gain"].mean().unstack())
    show("Half-width of its 95% interval", (stdtrit(options.splits - 1, 0.975) * groups["gain"].sem()).unstack())
