"""Keep one worker process running for each lane, and keep a record of those that died."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from annotate.services import lanes
from annotate.store import jobs
from annotate.store.database import Database, Store, get_value, set_value
from annotate.store.faults import StorageError

RESTART_SECONDS = 1.0
RECENT_SECONDS = 3600


@contextmanager
def workers(store: Store) -> Iterator[None]:
    """The rounds' worker always runs. The others start when there is work for them."""
    running = {lanes.ROUNDS: _start(store.folder, lanes.ROUNDS)}
    stop = threading.Event()

    def watch() -> None:
        while not stop.wait(RESTART_SECONDS):
            with suppress(StorageError, OSError):
                _tend(store, running)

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


def recent_deaths(db: Database) -> list[float]:
    """When each was noticed."""
    return [at for at in json.loads(get_value(db, "deaths") or "[]") if at > time.time() - RECENT_SECONDS]


def _tend(store: Store, running: dict[str, subprocess.Popen[bytes]]) -> None:
    for lane, process in list(running.items()):
        if process.poll() is not None:
            running.pop(lane).communicate()
            if process.returncode:
                with store.writing() as db:
                    set_value(db, "deaths", json.dumps([*recent_deaths(db), time.time()]))
    with store.reading() as db:
        needed = [
            lane for lane in {*lanes.LANES.values()} - {*running} if lane == lanes.ROUNDS or jobs.available(db, lane)
        ]
    for lane in needed:
        running[lane] = _start(store.folder, lane)


def _start(folder: Path, lane: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-m", "annotate.services.worker", str(folder), lane],
        stdin=subprocess.PIPE,
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
    )
