"""A project's `transformer` with no error marks, at each learning rate, beside length alone.

python -m benchmarks.transformer_rate [--corpus fce] [--scores 200] [--rates 2e-4,5e-5] [--seed 0]
"""

import argparse
import time
from unittest import mock

import numpy as np
from scipy import stats

from annotate.engine.features.pool import Pool
from annotate.engine.metrics import qwk
from annotate.engine.models.base import Training
from annotate.engine.models.length import LengthOnly
from annotate.engine.models.networks import TransformerScorer
from annotate.files.corpora import read_fce
from benchmarks import corpora

UNSEEN = 300


def scored(corpus: str) -> tuple[list[str], np.ndarray]:
    if corpus == "fce":
        essays = read_fce(corpora.folder() / "fce").train
        return [essay.text for essay in essays], np.array([essay.point for essay in essays])
    dataset = corpora.dataset(corpus)
    return list(dataset.texts), np.array(dataset.points)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="fce")
    parser.add_argument("--scores", type=int, default=200)
    parser.add_argument("--rates", default="2e-4,5e-5")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    texts, points = scored(options.corpus)
    size, drawn = options.scores, np.random.default_rng(options.seed).permutation(len(texts))[: options.scores + UNSEEN]
    pool, human = Pool([texts[row] for row in drawn]), points[drawn][size:]
    training = Training(pool, np.arange(size), points[drawn][:size], int(points.max()) + 1)
    for rate in (None, *map(float, options.rates.split(","))):
        start = time.process_time()
        with mock.patch("annotate.engine.neural.packed.SCORE_ONLY_RATE", rate):
            prediction = (TransformerScorer if rate else LengthOnly).fit(training).predict(pool)
        raw, machine = prediction.raw[size:], prediction.points[size:]
        print(
            f"{rate or 'length alone'}: QWK {qwk(human, machine):.3f}, Spearman {stats.spearmanr(human, raw)[0]:.3f}, "
            f"spread {raw.std() / human.std():.2f} of people's, {time.process_time() - start:.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
