"""What does the plan cost, and can its figures be trusted? python -m benchmarks.plan

Every project is rehearsed with `gp` and the defaults. Each is kept as it ends, so this resumes, and `--report`
prints what there is so far. Seeds under 1,000 were used to choose the plan's constants.

The true machine QWK is over the whole pool, with left-out predictions for the essays that were read. The pass mark is
the score that about 30% reach. Groups of 100 are drawn at random, and from the weakest and the strongest quarter by
score plus as much noise. With so few projects for each corpus, one miss moves its coverage by two or three points.
"""

import argparse
import json
from dataclasses import replace
from functools import cache

import numpy as np

from annotate.domain import Goal
from annotate.engine.metrics import qwk
from annotate.engine.planning.estimates import Results
from annotate.files.corpora import Dataset
from annotate.simulation.rehearsal import Cohort, rehearse
from benchmarks import corpora, plan_report

ESSAYS = [f"asap-{prompt}" for prompt in (1, 3, 5, 6, 7)]
SHORT = [f"short-{item}" for item in (1, 3, 5, 7, 9)]
STRATEGIES = ("random", "mmd-euclidean", "mmd-jaccard", "confidence", "committee")
FIRST_SEED, GROUP, READS, BATCH = 1000, 100, 150, 25
KEPT = corpora.CACHE / "plan.jsonl"


@cache
def cohort(name, size=None):
    """A smaller pool is one random draw from the corpus, which all its projects share."""
    kind, number = name.split("-")
    data = corpora.dataset(number if kind == "asap" else f"item{number}")
    rows = np.random.default_rng(FIRST_SEED).permutation(len(data.texts))[:size]
    drawn = Dataset.of(name, [data.texts[row] for row in rows], [data.points[row] for row in rows], data.scale)
    return Cohort.of(drawn, cache=corpora.CACHE)


def redrawn(pool, seed):
    """In another random order, in which a text that many wrote has as many chances of an early place."""
    times = np.random.default_rng(seed).exponential(size=len(pool.rows)) / pool.students
    return pool.in_order(np.argsort(times), seed)


def covers(estimate, truth):
    return bool(estimate.low - 1e-9 <= truth <= estimate.high + 1e-9)


def intervals(pool, stage, seed):
    """The pass mark is the score that about 30% reach. Strong and weak groups are drawn by score plus as much noise."""
    evidence, rng = stage.evidence, np.random.default_rng([seed, 1])
    ranks = np.repeat(np.arange(len(pool.rows)), evidence.students)
    human = pool.human[pool.rows][ranks]
    mark, results = max(int(np.quantile(human, 0.7)), 1), Results(evidence, range(pool.learner.scale_size))
    weak, *_, strong = np.array_split(np.argsort(human + rng.normal(0, human.std(), len(human))), 4)
    groups = {"all": np.arange(len(human))}
    for name, some in (("random group", groups["all"]), ("weak group", weak), ("strong group", strong)):
        groups[name] = rng.choice(some, GROUP, replace=False)
    row = {"machine QWK": covers(stage.plan.weakest.machine, stage.truth.machine)}
    for name, members in groups.items():
        result = results.of(ranks[members], mark)
        row[f"mean, {name}"] = covers(result.mean, human[members].mean())
        row[f"pass share, {name}"] = covers(result.passing, np.mean(human[members] >= mark))
        row[f"margin, {name}"] = (result.passing.high - result.passing.low) / 2
    return row


def project(name, seed, goal, size=None, noise=False):
    pool = redrawn(cohort(name, size), seed)
    if noise:
        pool = replace(pool, human=np.random.default_rng([seed, 2]).permutation(pool.human))
    stages = list(rehearse(pool, Goal(goal)))
    last = stages[-1]
    return {
        "finished": last.plan.step == "done",
        "reads": last.reads,
        "flagged": int(pool.held.sum()),
        "by machine": int(last.evidence.is_left.sum()),
        "delivered": last.truth.delivered,
        "forecasts": [[stage.reads + more for more in stage.plan.needs] for stage in stages[:-1]],
        "steps": [stage.plan.step for stage in stages],
        "intervals": [] if size or noise else [intervals(pool, last, seed)],
    }


def early(name, seed):
    """Intervals at 50, 100 and 150 reads, toward a goal so high that no project stops before."""
    pool = redrawn(cohort(name), seed)
    stages = rehearse(pool, Goal(0.95), batch_size=50, budget=READS)
    return {"intervals": [intervals(pool, stage, seed) for stage in stages if stage.plan.traits]}


def strategies(name, seed):
    """Each strategy picks all 150 from 70% of the texts. QWK is on the others, whose scores it never sees."""
    pool, found = redrawn(cohort(name), seed), {}
    kept_out = pool.rows[: round(0.3 * len(pool.rows))]
    for strategy in STRATEGIES:
        scores = {}
        while len(scores) < READS:
            picks = pool.learner.pick(strategy, BATCH, scores, "gp", barred=kept_out.tolist())
            scores |= {row: int(pool.human[row]) for row in picks}
        machine = pool.learner.fit("gp", scores).predict(pool.learner.working_set(scores)[1]).points
        found[strategy] = qwk(pool.human[kept_out], machine[kept_out])
    return found


def strategies_in_plan(name, seed):
    pool = redrawn(cohort(name), seed)
    return {
        each: list(rehearse(pool, Goal(0.95), strategy=each, budget=READS))[-1].truth.machine for each in STRATEGIES
    }


# Each study: its corpora, how many runs it gets for every ten seeds, and one run.
STUDIES = {
    "goal .70": (ESSAYS + SHORT, 10, lambda name, seed: project(name, seed, 0.7)),
    "goal .90": (SHORT, 2, lambda name, seed: project(name, seed, 0.9)),
    "pool of 300": (ESSAYS + SHORT, 5, lambda name, seed: project(name, seed, 0.7, 300)),
    "pool of 30": (ESSAYS + SHORT, 1, lambda name, seed: project(name, seed, 0.7, 30)),
    "noise": (ESSAYS + SHORT, 4, lambda name, seed: project(name, seed, 0.7, 300, noise=True)),
    "early": (ESSAYS + SHORT, 10, early),
    "strategies": (ESSAYS + SHORT, 1, strategies),
    "strategies in the plan": (ESSAYS + SHORT, 1, strategies_in_plan),
}


def runs(seeds):
    """The studies advance together, so that a benchmark that is cut short has some of each."""
    for done in range(seeds):
        for study, (names, rate, _) in STUDIES.items():
            for count in range(-(-done * rate // 10), -(-(done + 1) * rate // 10)):
                yield from ((study, name, FIRST_SEED + count) for name in names)


def kept():
    return [json.loads(line) for line in KEPT.read_text().splitlines()] if KEPT.exists() else []


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10, help="Projects with the goal .70, for each corpus.")
    parser.add_argument("--studies", nargs="+", choices=STUDIES, default=STUDIES)
    parser.add_argument("--report", action="store_true", help="Run nothing.")
    asked = parser.parse_args()
    KEPT.parent.mkdir(parents=True, exist_ok=True)
    finished = {(row["study"], row["corpus"], row["seed"]) for row in kept()}
    for study, name, seed in runs(0 if asked.report else asked.seeds):
        if study in asked.studies and (study, name, seed) not in finished:
            row = {"study": study, "corpus": name, "seed": seed} | STUDIES[study][2](name, seed)
            with KEPT.open("a") as file:
                print(json.dumps(row), file=file)
    plan_report.show(kept())
