"""Keep one worker process running for each lane."""

import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from annotate.project import work

RESTART_SECONDS = 1.0


@contextmanager
def workers(folder: Path) -> Iterator[None]:
    running = {lane: _start(folder, lane) for lane in set(work.LANES.values())}
    stop = threading.Event()

    def watch() -> None:
        while not stop.wait(RESTART_SECONDS):
            for lane, process in running.items():
                if process.poll() is not None:
                    running[lane] = _start(folder, lane)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stop.set()
        watcher.join()
        for process in running.values():
            process.terminate()
            process.communicate()


def _start(folder: Path, lane: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-m", "annotate.project.worker", str(folder), lane],
        stdin=subprocess.PIPE,
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
    )
