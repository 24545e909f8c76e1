"""Kill servers, workers, backups, imports and deletions at random moments while people score.

python -m benchmarks.kills [--kills 200]

Two servers share one workspace, so one is taking reads while the other starts again.
"""

import argparse
import random
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil

from annotate.files.essays import Essay
from annotate.store import Store
from benchmarks import crowd
from benchmarks.killed_chores import Chores
from tests.browser.harness import Server
from tests.helpers import TEXTS, handle_of, progress, start_sealed
from tests.invariants import check_workspace


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It did not happen by itself."
        time.sleep(0.1)
    return found


def workers_of(server):
    return psutil.Process(server.process.pid).children()


def is_at_rest(state):
    return state.project.screened and not (state.error or state.is_training) and state.scoring_all is None


def survive(store, kills, essays, pace=0.5, seed=0):
    """Raises AssertionError if a rule is broken after any kill, or work does not resume after the last."""
    rng = random.Random(seed)
    texts = (" ".join(rng.sample(TEXTS, 2)) for _ in range(essays))
    project = start_sealed(store, [Essay(str(at), text) for at, text in enumerate(texts)], batch_size=25, holdout=50)
    handle_of(store, project).set_rules(second_share=0.2)
    chores = Chores(store, project.id, rng)
    with (
        Server(store.folder) as one,
        Server(store.folder, log="other") as other,
        crowd.scoring(store, project.id, [one.port, other.port], 8, pace=pace) as scorers,
    ):

        def kill_server():
            (server := rng.choice([one, other])).kill()
            chores.tally["servers"] += 1
            server.start()

        def kill_worker():
            with suppress(psutil.NoSuchProcess):
                rng.choice(wait_until(lambda: workers_of(rng.choice([one, other])))).kill()
                chores.tally["workers"] += 1

        for kill in islice(cycle([kill_server, kill_worker, chores.backup, chores.importing, chores.deletion]), kills):
            time.sleep(rng.uniform(0, 1.5))
            kill()
            check_workspace(store, project.id)

        def trained_on():
            curve = progress(store, project.id).main.curve
            return curve[-1].training_scores if curve else 0

        so_far = progress(store, project.id).training_scores
        wait_until(lambda: trained_on() > so_far)
        crowd.stop(scorers)
        wait_until(lambda: is_at_rest(progress(store, project.id)), 300)
    check_workspace(store, project.id)
    state = progress(store, project.id)
    counts = {"acknowledged": len(crowd.acknowledged(scorers)), "rounds": state.round.number}
    return {**chores.tally, **counts, **crowd.faults(store, project.id, scorers), "error": state.error}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    with tempfile.TemporaryDirectory() as scratch:
        print(survive(Store(Path(scratch, "workspace"), create=True), parser.parse_args().kills, 10_000, pace=2))
