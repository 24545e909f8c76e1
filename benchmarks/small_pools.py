"""Does the forecast hold in a class-sized pool? python -m benchmarks.small_pools

Each project is a fresh draw from an ASAP prompt. Seeds under 1,000 were used to choose the constants.
"""

import argparse
from itertools import product

import numpy as np
import pandas as pd

from annotate.domain import STANDARD, Goal
from annotate.files.corpora import Dataset
from annotate.simulation.rehearsal import Cohort, rehearse
from benchmarks import corpora
from benchmarks.plan import FIRST_SEED

GOALS, SIZES = {"standard": STANDARD, "delivered .70": Goal(0.7)}, (120, 200, 300)


def projects(data, size, seed):
    rows = np.random.default_rng([seed, size]).permutation(len(data.texts))[:size]
    drawn = Dataset.of(data.name, [data.texts[row] for row in rows], [data.points[row] for row in rows], data.scale)
    cohort = Cohort.of(drawn, seed)
    for name, goal in GOALS.items():
        stages = list(rehearse(cohort, goal))
        reads = stages[-1].reads
        row = {"goal": name, "essays": size, "projects": 1, "all read": stages[-1].evidence.is_read.all()}
        for when, stage in zip(("at first", "after round 1"), stages, strict=False):
            low, _, high = (stage.reads + more for more in stage.plan.needs)
            row |= {f"held {when}": low <= reads <= high, f"over {when}": reads > high}
        yield row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = range(FIRST_SEED, FIRST_SEED + parser.parse_args().seeds)
    draws = product(map(corpora.dataset, "13567"), SIZES, seeds)
    table = pd.DataFrame(row for draw in draws for row in projects(*draw))
    print(table.groupby(["goal", "essays"]).sum().to_string())
