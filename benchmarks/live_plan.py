"""Whole projects through the public API, as a script would finish them: python -m benchmarks.live_plan [finish] [wait]

`finish` takes pools of 30, 300 and all of each corpus to the end.
`wait` times the step between rounds at 100,000 essays.
"""

import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import annotate
from annotate.engine.metrics import qwk
from annotate.services.training import learning
from annotate.store import Store
from benchmarks import corpora, scale
from tests.helpers import batch_ids, find_project, record


def finish_one(table: pd.DataFrame, scale_text: str, seed: int) -> dict:
    truth = table.set_index("essay_id")["score"]
    with tempfile.TemporaryDirectory() as folder:
        project = annotate.Workspace(folder).create_project(table[["essay_id", "essay"]], scale=scale_text, seed=seed)
        while len(batch := project.batch()):
            project.record(truth[batch["essay_id"]], scorer="Replay")
        status, export = project.status(), project.export().set_index("essay_id")
    scored = export[export["flags"] != "blank"]
    is_finished = status["advice"] == "ready" and not (scored["source"] == "pending").any()
    delivered = qwk(truth[scored.index].to_numpy(float), scored["score"].to_numpy(float))
    return {
        "finished": is_finished,
        "reads": status["reads"],
        "claimed": status["delivered_qwk_low"],
        "true": delivered,
    }


def finish() -> None:
    warnings.simplefilter("ignore")
    for name, (table, scale_text) in corpora.scored_tables().items():
        for size in (30, 300, len(table)):
            print(name, size, finish_one(table.sample(size, random_state=size), scale_text, seed=size), flush=True)


def wait(rounds: int = 8) -> None:
    """As a running worker has it: the features are at hand, and the whole pool is scored in another process."""
    with tempfile.TemporaryDirectory() as folder:
        scale.start(Path(folder), 100_000)
        store, waits = Store(folder), []
        project = find_project(store)
        learning.warm_up(store, project.id)
        annotate.Workspace(folder).project().goal(qwk=0.99, of="delivered")
        for _ in range(rounds):
            record(store, project, batch_ids(store, project), label=lambda name: int(name[-1]))
            began = time.perf_counter()
            learning.advance(store, project.id)
            waits.append(time.perf_counter() - began)
    print(f"Last read to next batch, {rounds} rounds: median {np.median(waits):.2f} s, longest {max(waits):.2f} s")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("finish", "wait"):
        {"finish": finish, "wait": wait}[part]()
