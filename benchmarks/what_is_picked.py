"""The share of each score among 200 picks, on one split of each prompt: python -m benchmarks.what_is_picked"""

import numpy as np

from annotate.simulation import replay
from benchmarks import corpora

if __name__ == "__main__":
    for prompt in "356":
        dataset = corpora.dataset(prompt)
        essays = replay.split(dataset, 0)
        picks = {name: essays.learner.pick(name, 200, {}, "gp") for name in ("mmd-euclidean", "mmd-trimmed", "kmeans")}
        for name, rows in {"the pool": slice(None), **picks}.items():
            counts = np.bincount(essays.pool_points[rows], minlength=len(dataset.scale))
            print(f"Prompt {prompt}, {name:14}", (counts / counts.sum()).round(2))
