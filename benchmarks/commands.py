"""How long the everyday commands take, start-up included: python -m benchmarks.commands [OTHER_CHECKOUT]

With another checkout, the two take turns, so that a change can be set against the commit before it.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

ROOT, RUNS = Path(__file__).parents[1], 3
ESSAYS, ANSWERS = ROOT / "data" / "essays.csv", ROOT / "data" / "answers.csv"
ITEMS = ["--text-column", "Puddle", "--text-column", "Plants", "--text-column", "Ramp"]
COMMANDS = {
    "--help": ["--help"],
    "methods": ["methods"],
    "select": ["select", ESSAYS, "-n", 10],
    "init": ["init", "ws", "--essays", ESSAYS, "--scale", "0-4"],
    "batch": ["batch", "ws", "--out", "batch.csv"],
    "record, which ends a round": ["record", "ws", "scores.csv", "--scorer", "Ann"],
    "status": ["status", "ws"],
    "export": ["export", "ws"],
    "report": ["report", "ws", "--out", "report.html"],
    "init, a test": ["init", "quiz", "--essays", ANSWERS, "--test", "Quiz", "--scale", "0-3", *ITEMS],
    "status, a test": ["status", "quiz"],
    "export, a test": ["export", "quiz"],
}


def one_run(checkout):
    folder, seconds = Path(tempfile.mkdtemp()), {}
    for name, arguments in COMMANDS.items():
        command, began = [sys.executable, "-m", "annotate", *map(str, arguments)], time.perf_counter()
        subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": checkout}, capture_output=True, check=True)
        seconds[name] = time.perf_counter() - began
        if name == "batch":
            labels = pd.read_csv(ESSAYS, index_col="essay_id")["model_label"].rename("score")
            labels[pd.read_csv(folder / "batch.csv")["essay_id"]].to_csv(folder / "scores.csv")
    shutil.rmtree(folder)
    return seconds


if __name__ == "__main__":
    checkouts = dict(zip(["this", "other"], [str(ROOT), *sys.argv[1:]], strict=False))
    runs = [one_run(path) | {"checkout": name} for _ in range(RUNS) for name, path in checkouts.items()]
    print(pd.DataFrame(runs).groupby("checkout").min().T.round(2))
