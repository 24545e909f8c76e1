"""Take jobs from the table and run them: `python -m annotate.services.worker WORKSPACE LANE`."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from annotate.errors import AnnotateError, name_fields_by
from annotate.parallel import HERE, Progress, Workers
from annotate.services import field_labels, lanes
from annotate.services.delivery import reused_comments, settling
from annotate.services.exams import balancing
from annotate.services.first_reader import asking
from annotate.services.review import alerts, detecting, flagging
from annotate.services.training import fallback_model, learning, predictions, signal_gain, slips
from annotate.store import StorageError, Store, connection, jobs, leases, versions
from annotate.store.jobs import Job

POLL_SECONDS = 0.05
HEARTBEAT_SECONDS = 1.0
WARM_SECONDS = 60.0
# The server goes first, but not by much: a worker that is starved while it writes makes every scorer wait.
NICENESS = 3
# A job that takes its worker down this often, say for lack of memory, fails.
MAX_ATTEMPTS = 5
# No later round would ask for these, so they are then tried again after a pause.
TRIED_AGAIN = (lanes.SETTLE, lanes.SCORE_ALL, lanes.SCREEN, lanes.WATCH, lanes.DETECT, lanes.BALANCE)
RETRY_SECONDS = 60.0
# After any of these, the goal may be met, or more essays may be ready for their scores.
BEFORE_SETTLING = (lanes.ADVANCE, lanes.SCORE_ALL, lanes.SCREEN, lanes.EMBED, lanes.FIT)

TASKS: dict[str, Callable[[Store, int, Progress], None]] = {
    lanes.ADVANCE: lambda store, project_id, _: learning.advance(store, project_id),
    lanes.SETTLE: lambda store, project_id, _: settling.run(store, project_id),
    lanes.SCORE_ALL: predictions.score_all,
    lanes.EMBED: fallback_model.embed_project,
    lanes.FIT: learning.fit_slowly,
    lanes.TRAIN_DETECTOR: detecting.train,
    lanes.DETECT: detecting.check_all,
    lanes.FIND_SLIPS: slips.search,
    lanes.WEIGH_SIGNALS: signal_gain.weigh,
    lanes.DRAFT_COMMENTS: reused_comments.draft,
    lanes.ASK_LLM: asking.run,
    lanes.SCREEN: flagging.screen_all,
    lanes.WATCH: alerts.search,
    lanes.BALANCE: balancing.run,
    lanes.SIMULATE: lambda *job: import_module("annotate.services.simulating").run(*job),  # It is slow to import.
}

log = logging.getLogger(__name__)


def run_next(store: Store, lane: str) -> bool:
    """Run one job of the lane. False if there was none."""
    with store.reading() as db:
        if jobs.available(db, lane) is None:
            return False
    with store.writing() as db:
        if job := jobs.available(db, lane):
            jobs.claim(db, job)
    if job and (failure := _run(store, job)):
        log.warning("%s", failure)
    return True


def catch_up(store: Store, project_id: int, kind: str, report: Progress = lambda _: None) -> str | None:
    """Do a project's pending work here and now, even if a worker has begun it: only one of the two will write.

    Returns why it failed, if it did.
    """
    with store.reading() as db:
        pending = jobs.unfinished(db, project_id, kind)
    failure = None
    for job in pending:
        with store.writing() as db:
            jobs.claim(db, job)
        failure = _run(store, job, report)
    return failure


def work_alone(store: Store, project_id: int, report: Progress = lambda _: None) -> str | None:
    """Do what the workers would, for a command or script with no server. Returns a warning, if there is one.

    A network or encoder waits until there are scores to train on, and is left to a worker that has begun it.
    """
    failure = catch_up(store, project_id, lanes.ADVANCE)
    for kind in (lanes.EMBED, lanes.FIT, lanes.WATCH):
        with store.reading() as db:
            taken = any(job.leased for job in jobs.unfinished(db, project_id, kind))
            has_model = versions.latest(db, project_id) is not None
        if (has_model or kind == lanes.WATCH) and not taken:
            failure = catch_up(store, project_id, kind, report) or catch_up(store, project_id, lanes.ADVANCE) or failure
    return catch_up(store, project_id, lanes.SETTLE) or failure


def insist(
    store: Store, project_id: int, kind: str, report: Progress = lambda _: None, workers: Workers = HERE
) -> None:
    """Score or screen every essay here and now, for a command that cannot do without. It tries a failed job again."""
    with store.reading() as db:
        pending, failed = jobs.unfinished(db, project_id, kind), jobs.last_error(db, project_id, kind)
    if pending or failed or kind == lanes.SCORE_ALL:
        (predictions.score_all if kind == lanes.SCORE_ALL else flagging.screen_all)(store, project_id, report, workers)
        with store.writing() as db:
            for job in pending or filter(None, [jobs.latest(db, project_id, kind)] if failed else []):
                jobs.finish(db, job)
                lanes.request(db, project_id, lanes.SETTLE)


def _run(store: Store, job: Job, report: Progress = lambda _: None) -> str | None:
    """Returns why the job failed. If storage is at fault, the job is put off instead, and `PutOff` is raised."""
    with lanes.putting_off(store, job):
        return _attempt(store, job, report)


def _attempt(store: Store, job: Job, report: Progress) -> str | None:
    done, share, failure = threading.Event(), 0.0, None

    def progress(value: float) -> None:
        nonlocal share
        report(share := value)

    def heartbeat() -> None:
        while not done.wait(HEARTBEAT_SECONDS):
            with suppress(StorageError), store.writing() as db:
                jobs.renew(db, job, share)

    threading.Thread(target=heartbeat, daemon=True).start()
    try:
        if job.attempts >= MAX_ATTEMPTS:
            raise AnnotateError(f"The worker stopped {MAX_ATTEMPTS} times during this work. It may lack memory.")
        TASKS[job.kind](store, job.subject_id, progress)
    except Exception as error:
        if fault := connection.behind(error, store.folder):
            raise StorageError(str(fault)) from error
        if job.kind == lanes.SIMULATE or not lanes.is_deleted(store, job.subject_id):
            log.debug("The job %r failed", job.kind, exc_info=not isinstance(error, AnnotateError))
            failure = str(error) or type(error).__name__
    finally:
        done.set()
    with store.writing() as db:
        jobs.finish(db, job, failure)
        if job.kind == lanes.ADVANCE:
            balancing.after_advance(db, job.subject_id)
        if job.kind in BEFORE_SETTLING:
            lanes.request(db, job.subject_id, lanes.SETTLE)
        if job.attempts >= MAX_ATTEMPTS and job.kind in TRIED_AGAIN:
            lanes.request(db, job.subject_id, job.kind)
            jobs.postpone(db, job.subject_id, job.kind, RETRY_SECONDS)
    return failure


def main(folder: str, lane: str) -> None:
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    name_fields_by(field_labels.on_a_page)
    logging.basicConfig()
    log.setLevel(logging.DEBUG)
    _exit_with_parent()
    store, warm = None, None
    while True:
        try:
            store = store or Store(folder)
            if not run_next(store, lane):
                warm = _warm_up(store, warm) if lane == lanes.ROUNDS else None
                time.sleep(POLL_SECONDS)
        except lanes.PutOff as error:
            log.warning("%s", error)
            while not error.record():
                time.sleep(HEARTBEAT_SECONDS)
        except StorageError as error:
            log.warning("%s", error)
            time.sleep(jobs.LEASE_SECONDS)


def _warm_up(store: Store, warm: tuple[int, float] | None) -> tuple[int, float] | None:
    """Get ready for the project that people are scoring. `warm` is the last one readied, and when."""
    with store.reading() as db:
        project_id = leases.busiest_project(db)
    if project_id is None or (warm and (warm[0] == project_id or time.monotonic() < warm[1] + WARM_SECONDS)):
        return warm
    try:
        learning.warm_up(store, project_id)
    except Exception:
        if not lanes.is_deleted(store, project_id):
            log.debug("Warming up failed; the round will show why", exc_info=True)
    return project_id, time.monotonic()


def _exit_with_parent() -> None:
    """The server holds the other end of standard input, which closes however the server ends."""
    pipe = os.dup(0)
    # On Windows, a library that looks at standard input as it loads would hang behind the read below.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def wait() -> None:
        os.read(pipe, 1)
        os._exit(0)

    threading.Thread(target=wait, daemon=True).start()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main(*sys.argv[1:])
