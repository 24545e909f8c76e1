"""A project that starts from last term's model: python -m benchmarks.next_term

Each corpus is cut at random into two terms. The earlier model learns from 300 random scores of the first. The harsher
scorers are made up: they give a step of about half a standard deviation less, and never less than the lowest score.

So the terms are alike but for chance. The method was worked out on these same corpora, with other seeds.
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd

from annotate.engine.features.pool import Pool
from annotate.engine.features.texts import Texts
from annotate.engine.learner import Learner
from annotate.engine.metrics import qwk, smd
from annotate.engine.models.signals.attached import Earlier
from benchmarks import corpora

CORPORA = ("1", "3", "5", "6", "7", "item1", "item3", "item5", "item7", "item9")
EARLIER_SCORES, DRAWS = 300, 4
# The method was worked out on seeds under 2,000.
SEEDS = range(2000, 2008)


def harsher(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    fall = points.std() / 2
    return np.maximum(points - int(fall) - (rng.random(len(points)) < fall % 1), 0)


def terms(name: str, seeds: range) -> Iterator[dict]:
    dataset = corpora.dataset(name)
    whole, points, size = Texts(dataset.texts), np.array(dataset.points), len(dataset.scale)
    for seed in seeds:
        rng = np.random.default_rng(seed)
        halves = np.array_split(rng.permutation(len(points)), 2)
        # Each half takes its turn as last term, so that one being easier than the other cancels.
        pools = [Pool.part_of(whole, half) for half in halves]
        pupils = [Learner(len(pool), lambda _, pool=pool: pool, size, seed) for pool in pools]
        for old, new in ((0, 1), (1, 0)):
            last, this = points[halves[old]], points[halves[new]]
            model = pupils[old].fit("gp", dict(enumerate(last[:EARLIER_SCORES].tolist())))
            own_term = qwk(last[EARLIER_SCORES:], model.predict(pools[old]).points[EARLIER_SCORES:])
            carried, unchecked = pupils[new].with_signals([Earlier(model)]), model.predict(pools[new]).points

            def after(pupil: Learner, given: np.ndarray, read: np.ndarray, pool: Pool = pools[new]) -> tuple:
                machine = pupil.fit("gp", {int(row): int(given[row]) for row in read}).predict(pool).points
                return np.delete(given, read), np.delete(machine, read)

            for _ in range(DRAWS):
                order, harsh = rng.permutation(len(this)), harsher(this, rng)
                yield {
                    "corpus": name,
                    "own term": own_term,
                    "25 reads": qwk(*after(carried, this, order[:25])) - own_term,
                    "25 from nothing": qwk(*after(pupils[new], this, order[:25])) - own_term,
                    "harsher, unchecked": abs(smd(harsh, unchecked)),
                    "harsher, 50 reads": abs(smd(*after(carried, harsh, order[:50]))),
                }


def main(seeds: range = SEEDS) -> None:
    table = pd.DataFrame([row for name in sys.argv[1:] or CORPORA for row in terms(name, seeds)])
    by_corpus = table.groupby("corpus", sort=False).mean()
    by_corpus.loc["mean"] = by_corpus.mean()
    print(by_corpus.round(3).to_string())
    print(f"Harsher scorers, within .15 after 50 reads: {(table['harsher, 50 reads'] <= 0.15).mean():.0%} of projects.")


if __name__ == "__main__":
    main()
