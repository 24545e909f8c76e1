"""What the solver for thousands of scores loses against the exact one: python -m benchmarks.many_scores

No one corpus has 10,000 scores, so the essays of several are pooled, each on a scale stretched to 0 to 10. QWK is taken
within each corpus, on its own scale, since telling the corpora apart is too easy.
"""

import time
from unittest import mock

import numpy as np

from annotate.engine.features.texts import Texts
from annotate.engine.learner import Learner
from annotate.engine.metrics import qwk
from annotate.engine.models import kernel
from benchmarks import corpora

CORPORA, SCORES, TOP = ("1", "3", "5", "6", "7", "item1", "item3", "item5", "item7", "item9"), 10_000, 10


def main() -> None:
    sets = [corpora.dataset(name) for name in CORPORA]
    essays = [
        (at, text, point) for at, own in enumerate(sets) for text, point in zip(own.texts, own.points, strict=True)
    ]
    order = np.random.default_rng(0).permutation(len(essays))
    corpus, texts, points = (
        np.array(each, kind)[order] for each, kind in zip(zip(*essays, strict=True), (int, object, int), strict=True)
    )
    step = TOP / np.array([len(own.scale) - 1 for own in sets])[corpus]
    learner, unseen = Learner.over(texts[:SCORES].tolist(), TOP + 1, 0), Texts(texts[SCORES:].tolist())
    scores = dict(enumerate((points * step)[:SCORES].round().astype(int).tolist()))
    print(f"Trained on {SCORES:,} scores, and tested on the other {len(unseen):,}.")
    for name, most_exact in (("many-scores", kernel.MOST_EXACT), ("exact", SCORES)):
        with mock.patch.object(kernel, "MOST_EXACT", most_exact):
            began = time.process_time()
            model, left_out = learner.fit_with_left_out("gp", scores)
            seconds = time.process_time() - began
        given = np.append(left_out.raw, model.predict(unseen).raw)
        machine, is_test = (given.clip(0, TOP) / step).round(), np.arange(len(given)) >= SCORES
        tested, estimated = (
            np.mean([qwk(points[own := part & (corpus == at)], machine[own]) for at in range(len(sets))])
            for part in (is_test, ~is_test)
        )
        print(
            f"{name}: mean QWK {tested:.4f}, and {estimated:.4f} by its left-out scores; {seconds:.0f} s of processor"
        )


if __name__ == "__main__":
    main()
