"""Keep one worker process running for each lane."""

import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from annotate.project import work
from annotate.store import jobs
from annotate.store.database import StorageError, Store

RESTART_SECONDS = 1.0


@contextmanager
def workers(store: Store) -> Iterator[None]:
    """The rounds' worker always runs. The others start when there is work for them."""
    running = {work.ROUNDS: _start(store.folder, work.ROUNDS)}
    stop = threading.Event()

    def watch() -> None:
        while not stop.wait(RESTART_SECONDS):
            idle = [
                lane for lane in set(work.LANES.values()) if lane not in running or running[lane].poll() is not None
            ]
            with suppress(StorageError), store.reading() as db:
                needed = [lane for lane in idle if lane == work.ROUNDS or jobs.available(db, lane)]
                running.update({lane: _start(store.folder, lane) for lane in needed})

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
