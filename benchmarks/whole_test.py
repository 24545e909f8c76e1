"""Tests with a goal on the total, of made-up students: python -m benchmarks.whole_test [reads] [live] [size]

`reads` rehearses tests to a total at .90, with the coverage of their results, and some with every item at .90.
`live` takes one test to the end through the public API. `size` times 40 items and 10,000 students.

The method was worked out on these same items, with other seeds. More items would let more errors cancel.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import annotate
from annotate.domain import Goal
from annotate.engine.metrics import qwk
from annotate.engine.planning.estimates import TotalResults
from annotate.simulation import rehearsal, whole_test
from benchmarks import load, made_up_test, plan
from tests.browser import harness

GOAL, GROUP = 0.9, 200
# The method was worked out on seeds under 1,000.
SEEDS, ITEM_BY_ITEM_SEEDS = range(1000, 1024), range(1000, 1003)
BIG_ITEMS, BIG_STUDENTS = 40, 10_000


def coverage(stage: whole_test.Stage, ability: np.ndarray, rng: np.random.Generator) -> Iterator[dict]:
    """Groups are dealt at random, or in order of ability plus as much noise. About half of the students pass."""
    mark, size = float(np.median(stage.true)), len(ability)
    results = TotalResults(stage.sitting, [0], mark)
    orders = {"random": rng.permutation(size), "by ability": np.argsort(ability[stage.order] + rng.normal(size=size))}
    groups = [(kind, order[at : at + GROUP]) for kind, order in orders.items() for at in range(0, size - GROUP, GROUP)]
    for kind, members in [*groups, ("everyone", np.arange(size))]:
        found, true = results.of(np.isin(np.arange(size), members)), stage.true[members]
        yield {
            "group": kind,
            "pass share held": found.passing.low <= (true >= mark).mean() <= found.passing.high,
            "its margin": (found.passing.high - found.passing.low) / 2,
            "mean held": found.mean.low <= true.mean() <= found.mean.high,
        }


def reads() -> None:
    datasets = made_up_test.datasets()
    cohorts, ends, covered = [rehearsal.Cohort.of(each) for each in datasets], [], []
    for seed in SEEDS:
        ability, dealt = made_up_test.students(seed)
        answers = [
            whole_test.Answers.of(cohort, [each.texts[at] for at in own], range(len(each.scale)))
            for cohort, each, own in zip(cohorts, datasets, dealt, strict=True)
        ]
        first, *_, last = whole_test.rehearse(answers, GOAL, seed)
        low, _, high = first.plan.needs
        ends.append((sum(last.reads), last.delivered_qwk, low <= sum(last.reads) - sum(first.reads) <= high))
        for when, stage in (("at the first estimate", first), ("when ready", last)):
            covered += [row | {"when": when} for row in coverage(stage, ability, np.random.default_rng(seed))]
        print(seed, last.reads, f"{last.delivered_qwk:.3f}", flush=True)
    counts, true, forecast_held = np.array(ends).T
    print(f"Total at {GOAL}: a mean of {counts.mean():.0f} reads ({counts.min():.0f} to {counts.max():.0f}).")
    print(
        f"Wrongly ready: {(true < GOAL).sum()} of {len(true)}. The first forecast held in {forecast_held.mean():.0%}."
    )
    print(pd.DataFrame(covered).groupby(["when", "group"]).mean().round(3))
    each_item = [
        sum(list(rehearsal.rehearse(plan.redrawn(cohort, seed), Goal(GOAL)))[-1].reads for cohort in cohorts)
        for seed in ITEM_BY_ITEM_SEEDS
    ]
    print(f"Every item at {GOAL}: {each_item}. The total takes {1 - counts.mean() / np.mean(each_item):.0%} fewer.")


def live(seed: int = 1000) -> None:
    warnings.simplefilter("ignore")
    answers, scores = made_up_test.tables(seed)
    scales = {each.name: str(each.scale) for each in made_up_test.datasets()}
    with tempfile.TemporaryDirectory() as folder:
        test = annotate.Workspace(folder).create_test(answers.reset_index(), name="Made up", scale=scales, seed=seed)
        test.goal(qwk=GOAL, of="total")
        while len(batch := test.batch()):
            given = [scores.at[each] for each in zip(batch["essay_id"], batch["item"], strict=True)]
            test.record(batch.assign(score=given), scorer="Replay")
        status, totals = test.status(), test.export().set_index("student_id")["total"]
    true = qwk(scores.sum(axis=1).to_numpy(float), totals.to_numpy(float))
    print(
        f"{status['advice']} at {status['reads']} reads: at least {status['delivered_qwk_low']:.3f}, truly {true:.3f}."
    )


def size() -> None:
    """Each answer is a real one with the start of another, so that nearly all differ."""
    warnings.simplefilter("ignore")
    rng, columns = np.random.default_rng(0), {"student_id": [f"s{number}" for number in range(BIG_STUDENTS)]}
    for item in range(BIG_ITEMS):
        texts = made_up_test.datasets()[item % len(made_up_test.ITEMS)].texts
        pairs = rng.integers(len(texts), size=(BIG_STUDENTS, 2))
        columns[f"Q{item + 1}"] = [f"{texts[one]} {texts[other][:60]}" for one, other in pairs]
    with tempfile.TemporaryDirectory() as folder:
        file, workspace = Path(folder, "answers.csv"), Path(folder, "workspace")
        pd.DataFrame(columns).to_csv(file, index=False)
        for title, arguments in {
            "Import": ["init", workspace, "--essays", file, "--test", "Big", "--scale", "0-3"],
            "Status": ["status", workspace, "--json"],
        }.items():
            began = time.perf_counter()
            done = subprocess.run([sys.executable, "-m", "annotate", *arguments], check=True, capture_output=True)
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
            print(f"{title}: {time.perf_counter() - began:.1f} s. The peak so far is {peak:.2f} GB.", flush=True)
        assert len(json.loads(done.stdout)["items"]) == BIG_ITEMS
        time_home(workspace)


def time_home(workspace: Path) -> None:
    """Once every item has had its first round, and the workers are at rest."""
    began = time.perf_counter()
    test = annotate.Workspace(workspace).test()
    test.goal(qwk=0.99, of="total")
    batch = test.batch()
    test.record(batch.assign(score=(batch["essay"].str.len() // 150).clip(upper=3)), scorer="Replay")
    test.export()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"A first round, all scores and the export: {time.perf_counter() - began:.0f} s, {peak:.2f} GB", flush=True)
    with harness.Server(workspace) as server, harness.chromium() as browser:
        page, times = harness.open_page(browser, server.lead_link), []
        page.locator(".annotate-headline").wait_for()
        for _ in range(5):
            harness.go_to(page, "Team")
            page.evaluate(load.STOPWATCH, "pointerdown")
            harness.place_link(page, "Home").click()
            times.append(page.evaluate("window.opened"))
    print(f"Home: median {np.median(times):.0f} ms, longest {max(times):.0f} ms")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("reads", "live", "size"):
        {"reads": reads, "live": live, "size": size}[part]()
