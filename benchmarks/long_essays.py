"""Memory for 600 essays of 20,000 words, through the commands: python -m benchmarks.long_essays [ESSAYS [WORDS]]

A figure is the most that a command and all the processes that it started held at once, looked at every 50 ms.
It exits with 1 if any is over 1 GB.
"""

import csv
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks import corpora

LIMIT_GB = 1.0
SCORES = 5


def write_essays(path: Path, essays: int, words: int) -> None:
    """Each is a chain of real essays of one score from ELLIPSE, and its id ends in that score."""
    real, rng = corpora.dataset("ellipse"), np.random.default_rng(0)
    by_score = np.array_split(np.argsort(real.points, kind="stable"), SCORES)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["essay_id", "essay"])
        for number in range(essays):
            score, chain = number % SCORES, []
            for row in rng.permutation(by_score[score]):
                chain += real.texts[row].split()
                if len(chain) >= words:
                    break
            writer.writerow([f"{number}-{score}", " ".join(chain[:words])])


def held_by(command: psutil.Process) -> int:
    """Resident bytes. Libraries that the processes share count once for each, so this errs high."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for process in (command, *command.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
    return total


def peak_gb(folder: Path, *arguments: str) -> float:
    command = psutil.Popen([sys.executable, "-m", "annotate", *arguments], cwd=folder, stderr=subprocess.DEVNULL)
    peak = 0
    while command.poll() is None:
        peak = max(peak, held_by(command))
        time.sleep(0.05)
    if command.returncode:
        raise SystemExit(f"annotate {arguments[0]} failed.")
    print(f"{arguments[0]:8} {peak / 1e9:.2f} GB", flush=True)
    return peak / 1e9


def score_batch(folder: Path) -> None:
    with (folder / "batch.csv").open(newline="", encoding="utf-8-sig") as file:
        ids = [row["essay_id"] for row in csv.DictReader(file)]
    (folder / "scores.csv").write_text("essay_id,score\n" + "".join(f"{each},{each[-1]}\n" for each in ids))


def main(essays: int = 600, words: int = 20_000) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_essays(folder / "essays.csv", essays, words)
        print(f"{essays:,} essays of {words:,} words: {(folder / 'essays.csv').stat().st_size / 1e6:.0f} MB")
        peaks = [
            peak_gb(folder, "init", "ws", "--essays", "essays.csv", "--scale", f"0-{SCORES - 1}"),
            peak_gb(folder, "flags", "ws", "--out", "flags.csv"),
            peak_gb(folder, "batch", "ws", "--out", "batch.csv"),
        ]
        score_batch(folder)
        peaks += [
            peak_gb(folder, "record", "ws", "scores.csv", "--scorer", "Replay"),
            peak_gb(folder, "export", "ws", "--out", "export.csv"),
            peak_gb(folder, "predict", "ws", "essays.csv", "--out", "predicted.csv"),
        ]
    sys.exit(max(peaks) > LIMIT_GB)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
