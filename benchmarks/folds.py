"""QWK with all scores, on ASAP's five standard folds, training on the other four: python -m benchmarks.folds MODEL

Published systems usually train on three of the folds.
"""

import sys

import numpy as np
import pandas as pd

from annotate.engine.features.pool import Pool
from annotate.engine.features.texts import Texts
from annotate.engine.learner import BASELINE, Learner
from annotate.engine.metrics import qwk
from annotate.parallel import Workers
from benchmarks import corpora

PROMPTS = (1, 3, 5, 6, 7)


def one_prompt(prompt: int, models: list[str]) -> pd.Series:
    dataset = corpora.dataset(str(prompt))
    folds = pd.read_csv(corpora.folder() / "asap" / "folds.tsv", sep="\t", dtype=str).set_index("essay_id")["test_fold"]
    fold_of, points = corpora.asap(prompt)["essay_id"].map(folds).to_numpy(), np.array(dataset.points)
    texts, figures = Texts(dataset.texts, corpora.CACHE), []
    for fold in np.unique(fold_of):
        train, test = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        learner = Learner(len(train), lambda rows, train=train: Pool.part_of(texts, train[rows]), len(dataset.scale), 0)
        fitted = {model: learner.fit(model, dict(enumerate(points[train]))) for model in models}
        held_out = Texts.part_of(texts, test)
        figures.append({name: qwk(points[test], model.predict(held_out).points) for name, model in fitted.items()})
    return pd.DataFrame(figures).mean().rename(prompt)


if __name__ == "__main__":
    table = pd.DataFrame(Workers().map(one_prompt, [(prompt, [BASELINE, *sys.argv[1:]]) for prompt in PROMPTS])).T
    print(table.assign(mean=table.mean(axis=1)).round(3).to_string())
