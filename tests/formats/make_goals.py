"""Keep a workspace of format 6 with projects at each stage: python make_goals.py, with that release on the path."""

import json
import lzma
import sqlite3
import tempfile
from pathlib import Path

import pandas as pd

import annotate

FOLDER = Path(__file__).parent
DATA = FOLDER.parents[1] / "data"
ESSAYS = pd.read_csv(DATA / "essays.csv").set_index("essay_id")[:110]
# One score in three is a point off, so that the standard takes more reads than the goal before it did.
SCORES = (ESSAYS["model_label"] - (pd.RangeIndex(len(ESSAYS)) % 3 == 0)).abs()


def fill(workspace):
    def start(name, rounds):
        project = workspace.create_project(ESSAYS[["essay"]].reset_index(), name=name, scale="0-4")
        for _ in range(rounds):
            project.record(SCORES[project.batch()["essay_id"]].rename("score"), scorer="Ann")
        return project

    ready, frozen = start("ready", 4), start("frozen", 1)
    frozen.freeze()
    late, more = start("late", 4), pd.read_csv(DATA / "essays.csv")[110:][["essay_id", "essay"]]
    late.add(more)
    assert late.status()["advice"] == "train"
    start("under way", 0).record(SCORES[:20].rename("score"), scorer="Ann")
    start("budget", 0).goal(budget=100)
    start("own goal", 0).goal(qwk=0.9, of="delivered")
    back = start("back again", 0)
    back.goal(qwk=0.8, of="machine")
    back.goal(qwk=0.7, of="delivered")
    answers = pd.read_csv(DATA / "answers.csv")[:40]
    workspace.create_test(answers, name="Quiz", scale="0-3", text_columns=["Puddle", "Ramp"])
    assert ready.status()["advice"] == "ready"
    return {name: each.export().to_csv() for name, each in (("ready", ready), ("frozen", frozen), ("late", late))}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        exports = fill(annotate.Workspace(scratch))
        sqlite3.connect(Path(scratch, "annotate.db")).execute("VACUUM INTO ?", [str(copy := Path(scratch, "copy.db"))])
        (FOLDER / "goals.db.xz").write_bytes(lzma.compress(copy.read_bytes()))
        (FOLDER / "goals.json.xz").write_bytes(lzma.compress(json.dumps(exports).encode()))
