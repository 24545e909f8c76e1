"""Time and memory at 2,000, 10,000 and 100,000 essays of about 200 words, recombined from ASAP's sentences.

python -m benchmarks.scale [loop] [strategies] [many-scores] [predict]

Each step runs in a process of its own, whose peak memory is read from the operating system (Linux or macOS).
"""

import csv
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from annotate.engine.selection import STRATEGIES
from annotate.files.scores import Mark
from annotate.services import lanes, worker
from annotate.services.training import learning
from annotate.store import Store
from benchmarks import corpora
from tests.helpers import find_project, handle_of, record_marks

WORDS = 200
ANNOTATE = [sys.executable, "-m", "annotate"]
# Rounds then go on however good the model is, and the strategy picks all of each.
SEALED = ("--holdout", 100)


def pool_file(size: int) -> Path:
    """Each essay draws sentences from real essays of one score, and its id ends in that score."""
    path = corpora.CACHE / f"pool-{size}.csv"
    if not path.exists():
        rng, prompt = np.random.default_rng(size), corpora.asap(6)
        sentences = {
            score: [each for essay in essays for each in re.split(r"(?<=[.!?])\s+", essay) if len(each.split()) > 3]
            for score, essays in prompt.groupby("domain1_score")["essay"]
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["essay_id", "essay"])
            for number, score in enumerate(rng.choice(prompt["domain1_score"], size)):
                words, length = [], rng.normal(WORDS - 10, 40)
                while len(words) < max(length, 30):
                    words += sentences[score][rng.integers(len(sentences[score]))].split()
                writer.writerow([f"{number}-{score}", " ".join(words)])
    return path


# A child's peak memory starts from its parent's, so a small process in between starts and measures it.
STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measured(*command: object) -> tuple[float, float, str]:
    """Seconds, peak gigabytes, and standard output."""
    *output, figures = subprocess.check_output(
        [sys.executable, "-c", STOPWATCH, *map(str, command)], text=True
    ).splitlines()
    seconds, peak = map(float, figures.split())
    return seconds, peak / (1e9 if sys.platform == "darwin" else 1e6), "\n".join(output)


def start(workspace: Path, size: int, *options: object) -> tuple[float, float, str]:
    return measured(*ANNOTATE, "init", workspace, "--essays", pool_file(size), "--scale", "0-4", *options)


def score_batch(store: Store) -> None:
    project = find_project(store)
    ids = [name for name, _ in handle_of(store, project).batch().rows]
    record_marks(store, project, [Mark("replay", each, (int(each[-1]),)) for each in ids], "Replay")


def last_read(workspace: str) -> None:
    """As the server's worker does it: features are made while people score, and the clock starts at the last read."""
    store = Store(workspace)
    learning.warm_up(store, find_project(store).id)
    began = time.perf_counter()
    score_batch(store)
    assert worker.catch_up(store, find_project(store).id, lanes.ADVANCE) is None
    print(f"{time.perf_counter() - began:.2f}")


def with_scores(workspace: Path, size: int, scores: int) -> None:
    """A project whose open round of 25 brings it to so many training scores."""
    start(workspace, size, *SEALED, "--strategy", "random", "--batch-size", min(scores - 25, 5000))
    store = Store(workspace)
    project = find_project(store)
    for done in range(0, scores - 25, 5000):
        left = scores - 25 - done - 5000
        handle_of(store, project).configure(batch_size=min(left, 5000) if left > 0 else 25)
        score_batch(store)
        worker.catch_up(store, project.id, lanes.ADVANCE)
    handle_of(store, project).configure(strategy="variance")


def round_end(workspace: Path) -> str:
    _, memory, seconds = measured(sys.executable, "-m", "benchmarks.scale", "--last-read", workspace)
    return f"last read to next batch {seconds} s, {memory:.2f} GB"


def loop(scratch: Path) -> None:
    for size in (2000, 10_000, 100_000):
        pool_file(size)
        print(f"{size:,}: import to first batch {{:.1f}} s, {{:.2f}} GB".format(*start(scratch / f"new-{size}", size)))
        with_scores(workspace := scratch / str(size), size, 600)
        print(f"{size:,}: at 600 scores, {round_end(workspace)}")
        print(
            f"{size:,}: score all and export {{:.1f}} s, {{:.2f}} GB".format(*measured(*ANNOTATE, "export", workspace))
        )


def strategies(scratch: Path) -> None:
    """The whole of `record`, from a cold start: store a round, retrain, and pick with the strategy."""
    for size in (10_000, 100_000):
        start(scratch / f"strategies-{size}", size, *SEALED)
    for strategy in STRATEGIES:
        results = []
        for workspace in (scratch / "strategies-10000", scratch / "strategies-100000"):
            handle_of(store := Store(workspace), find_project(store)).configure(strategy=strategy)
            ids = [name for name, _ in handle_of(store, find_project(store)).batch().rows]
            (scores := scratch / "scores.csv").write_text(
                "id,score\n" + "".join(f"{each},{each[-1]}\n" for each in ids)
            )
            results.append(measured(*ANNOTATE, "record", workspace, scores, "--scorer", "Replay"))
        (seconds, memory, _), (more_seconds, more_memory, _) = results
        print(f"{strategy:15} {seconds:.1f} to {more_seconds:.1f} s, {memory:.2f} to {more_memory:.2f} GB")


def many_scores(scratch: Path) -> None:
    with_scores(scratch / "many", 100_000, 10_000)
    print(f"100,000: at 10,000 scores, {round_end(scratch / 'many')}")


def predict(scratch: Path) -> None:
    with_scores(scratch / "predict", 2000, 100)
    for size in (10_000, 100_000):
        command = [*ANNOTATE, "predict", scratch / "predict", pool_file(size), "--out", scratch / "predicted.csv"]
        print(f"predict {size:,}: {{:.1f}} s, {{:.2f}} GB in the largest process".format(*measured(*command)))


if __name__ == "__main__":
    parts = {"loop": loop, "strategies": strategies, "many-scores": many_scores, "predict": predict}
    if sys.argv[1:2] == ["--last-read"]:
        last_read(sys.argv[2])
    else:
        with tempfile.TemporaryDirectory() as folder:
            for part in sys.argv[1:] or parts:
                parts[part](Path(folder))
