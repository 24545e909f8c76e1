"""Pick 100 of 1,260 essays by tf-idf Euclidean distance, on one thread: our MMD against two libraries' greedy method.

Each is timed from the same tf-idf matrix, in the form that it takes, so its distances are included.

pip install ".[peers]" && python -m benchmarks.mmd_peers
"""

import time
from statistics import median

import numpy as np
from skactiveml.pool import CoreSet
from small_text.query_strategies.coresets import greedy_coreset
from threadpoolctl import threadpool_limits

from annotate.engine.features.gram import Gram
from annotate.engine.features.pool import Pool
from annotate.engine.selection import mmd
from benchmarks import corpora

ESSAYS, PICKS, REPEATS = 1260, 100, 3

if __name__ == "__main__":
    tfidf = Pool(corpora.asap(6)["essay"][:ESSAYS].tolist()).lightside.tfidf.matrix
    dense, rows = tfidf.toarray(), np.arange(ESSAYS)
    methods = {
        "annotate": lambda: mmd.spread_out(mmd.euclidean(Gram(tfidf)), rows, rows[:0], PICKS, np.random.default_rng(0)),
        "scikit-activeml": lambda: CoreSet(random_state=0).query(dense, np.full(ESSAYS, np.nan), batch_size=PICKS),
        "small-text": lambda: 1 + greedy_coreset(dense, rows[1:], rows[:1], PICKS, distance_metric="euclidean"),
    }
    between, seconds = mmd.euclidean(Gram(tfidf)), {}
    print(f"{ESSAYS} essays, {tfidf.shape[1]} features; the median of {REPEATS} runs")
    with threadpool_limits(1):
        for name, method in methods.items():
            times = []
            for _ in range(REPEATS):
                start = time.perf_counter()
                picks = method()
                times.append(time.perf_counter() - start)
            seconds[name] = median(times)
            closest = np.sqrt(between(picks, picks)[np.triu_indices(PICKS, 1)].min())
            ratio = seconds[name] / seconds["annotate"]
            print(f"{name:16}{seconds[name]:7.2f} s {ratio:5.0f}x  closest pair {closest:.3f}")
