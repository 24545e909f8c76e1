"""Processor time of one plan, and of results, for 100,000 made-up texts: python -m benchmarks.plan_speed"""

import time

import numpy as np

from annotate.domain import Goal
from annotate.engine.planning.estimates import Results
from annotate.engine.planning.evidence import Evidence, State, Trait
from annotate.engine.planning.plan import plan

SIZE, READ, GROUPS = 100_000, 500, 100


def evidence(points, traits):
    rng, made = np.random.default_rng(0), []
    for _ in range(traits):
        raw = rng.normal(points / 2, points / 5, SIZE)
        machine, human = np.rint([raw, raw + rng.normal(0, points / 6, SIZE)]).clip(0, points - 1).astype(int)
        made.append(Trait(points, raw, machine, human))
    ones, states = np.ones(SIZE, int), np.where(np.arange(SIZE) < READ, State.PLANNED, State.UNREAD)
    return Evidence(ones, ones, states, np.zeros(SIZE, bool), made, 0)


if __name__ == "__main__":
    for points, traits in ((5, 1), (31, 1), (101, 1), (9, 6)):
        known, start = evidence(points, traits), time.process_time()
        plan(known, Goal(0.9))
        planned, results = time.process_time(), Results(known, range(points))
        for ranks in (None, *np.array_split(np.arange(SIZE), GROUPS)):
            results.of(ranks, points // 2)
        print(
            f"{traits} x {points} points: plan {planned - start:.2f} s,",
            f"results for {GROUPS} groups {time.process_time() - planned:.2f} s",
        )
