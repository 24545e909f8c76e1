"""The kinds of job, the lane that each runs in, and the processes that work there."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from annotate.errors import AnnotateError
from annotate.store import Database, StorageError, Store, jobs, leases, projects
from annotate.store.database import get_value, set_value
from annotate.store.jobs import Job

ADVANCE = "advance"
SETTLE = "settle"
SCORE_ALL = "score-all"
EMBED = "embed"
FIT = "fit"
TRAIN_DETECTOR = "train-detector"
DETECT = "detect"
FIND_SLIPS = "find-slips"
WEIGH_SIGNALS = "weigh-signals"
DRAFT_COMMENTS = "draft-comments"
ASK_LLM = "ask-llm"
SCREEN = "screen"
WATCH = "watch"
BALANCE = "balance"
SIMULATE = "simulate"

# Rounds have a lane to themselves, so that scorers never wait behind long work.
ROUNDS = "rounds"
LANES = {
    ADVANCE: ROUNDS,
    SETTLE: ROUNDS,
    SCORE_ALL: "background",
    FIND_SLIPS: "background",
    WEIGH_SIGNALS: "background",
    DRAFT_COMMENTS: "background",
    ASK_LLM: "llm",
    SCREEN: "screening",
    WATCH: "screening",
    EMBED: "encoder",
    FIT: "encoder",
    TRAIN_DETECTOR: "detector",
    DETECT: "detector",
    BALANCE: "tests",
    SIMULATE: "simulations",
}
OF_PROJECTS = [kind for kind in LANES if kind != SIMULATE]
ESSAYS_PER_PART = 250
# Another process asks for SQLite's lock only this often, so it would miss a shorter gap.
GAP_SECONDS = 0.025
SCORING_SECONDS = 600
RESTART_SECONDS = 1.0
RECENT_SECONDS = 3600


class Cancelled(Exception):
    """The lead no longer wants what a running job is making."""


def request(db: Database, subject_id: int, kind: str) -> None:
    jobs.request(db, subject_id, kind, LANES[kind])


def request_for_a_page(store: Store, project_id: int, kind: str, failure: str) -> None:
    """A page asks each time that it is drawn, so a job that failed is not started again. `failure` takes its error."""
    with store.writing() as db:
        if not jobs.unfinished(db, project_id, kind):
            if error := jobs.last_error(db, project_id, kind):
                raise AnnotateError(failure.format(error))
            request(db, project_id, kind)


@contextmanager
def one_part(store: Store) -> Iterator[Database]:
    with store.writing() as db:
        yield db
        is_anyone_scoring = leases.last_served_at(db) > time.time() - SCORING_SECONDS
    if is_anyone_scoring:
        time.sleep(GAP_SECONDS)


class PutOff(StorageError):
    """Storage failed during a job, which will be tried again."""

    def __init__(self, store: Store, job: Job, fault: StorageError) -> None:
        super().__init__(f"Work on the essays is held up, and no score is lost. {fault}")
        self._store, self._job, self._is_recorded = store, job, False

    def record(self) -> bool:
        """False while even this cannot be written. Until it is, the attempt looks like one that killed its worker."""
        if not self._is_recorded:
            with suppress(StorageError):
                with self._store.writing() as db:
                    jobs.put_off(db, self._job, str(self))
                self._is_recorded = True
        return self._is_recorded


@contextmanager
def putting_off(store: Store, job: Job) -> Iterator[None]:
    try:
        yield
    except StorageError as fault:
        put_off = PutOff(store, job, fault)
        put_off.record()
        raise put_off from fault


def is_deleted(store: Store, project_id: int) -> bool:
    with store.reading() as db:
        return project_id not in (project.id for project in projects.ready(db))


@contextmanager
def unless_deleted(store: Store, project_id: int) -> Iterator[None]:
    """For work of several transactions. Once its project is gone, any step can fail in any way, for that one reason."""
    try:
        yield
    except StorageError:
        raise
    except Exception:
        if is_deleted(store, project_id):
            raise AnnotateError("That project was deleted meanwhile.") from None
        raise


@contextmanager
def workers(store: Store) -> Iterator[None]:
    """The rounds' worker always runs. The others start when there is work for them."""
    running = {ROUNDS: _start(store.folder, ROUNDS)}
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
        needed = [lane for lane in {*LANES.values()} - {*running} if lane == ROUNDS or jobs.available(db, lane)]
    for lane in needed:
        running[lane] = _start(store.folder, lane)


def _start(folder: Path, lane: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-m", "annotate.services.worker", str(folder), lane],
        stdin=subprocess.PIPE,
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
    )
