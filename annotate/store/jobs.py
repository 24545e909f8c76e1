"""Work for the workers. A job is leased, so one whose worker died is taken up again."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from annotate.store.database import Database, insert

LEASE_SECONDS = 10.0

_SELECT = "SELECT id, subject_id, kind, state, attempts, progress, error, leased_until FROM jobs WHERE"
_PENDING = "state IN ('waiting', 'running')"


@dataclass(frozen=True)
class Job:
    """`subject_id` is a project's or a simulation's, by the kind."""

    id: int
    subject_id: int
    kind: str
    state: str
    attempts: int
    progress: float
    error: str | None
    leased_until: float | None

    @property
    def leased(self) -> bool:
        return self.state == "running" and (self.leased_until or 0) > time.time()

    @property
    def pending(self) -> bool:
        return self.state in ("waiting", "running")


def _first(db: Database, where: str, *values: object) -> Job | None:
    return db.record(Job, f"{_SELECT} {where} LIMIT 1", *values)


def request(db: Database, subject_id: int, kind: str, lane: str) -> None:
    """Add a job, unless the same one is still waiting."""
    if not _first(db, "subject_id = ? AND kind = ? AND state = 'waiting'", subject_id, kind):
        insert(db, "jobs", subject_id=subject_id, kind=kind, lane=lane, created_at=time.time())


def postpone(db: Database, subject_id: int, kind: str, seconds: float) -> None:
    sql = "UPDATE jobs SET leased_until = ? WHERE subject_id = ? AND kind = ? AND state = 'waiting'"
    db.execute(sql, [time.time() + seconds, subject_id, kind])


def latest(db: Database, subject_id: int, kind: str) -> Job | None:
    return _first(db, "subject_id = ? AND kind = ? ORDER BY id DESC", subject_id, kind)


def last_error(db: Database, subject_id: int, kind: str) -> str | None:
    """Why the last job that ended failed, or was put off. It stands while another try is waiting."""
    where = "subject_id = ? AND kind = ? AND (state = 'done' OR error IS NOT NULL) ORDER BY id DESC"
    job = _first(db, where, subject_id, kind)
    return job.error if job else None


def first_error(db: Database, subject_id: int, kinds: Iterable[str]) -> str | None:
    return next(filter(None, (last_error(db, subject_id, kind) for kind in kinds)), None)


def share_done(db: Database, subject_id: int, kind: str) -> float | None:
    """None if no such work is under way."""
    return next((job.progress for job in unfinished(db, subject_id, kind)), None)


def unfinished(db: Database, subject_id: int, kind: str) -> list[Job]:
    return db.records(Job, f"{_SELECT} {_PENDING} AND subject_id = ? AND kind = ? ORDER BY id", subject_id, kind)


def available(db: Database, lane: str) -> Job | None:
    return _first(db, f"{_PENDING} AND lane = ? AND coalesce(leased_until, 0) < ? ORDER BY id", lane, time.time())


def claim(db: Database, job: Job) -> None:
    sql = "UPDATE jobs SET state = 'running', attempts = attempts + 1, leased_until = ? WHERE id = ?"
    db.execute(sql, [time.time() + LEASE_SECONDS, job.id])


def renew(db: Database, job: Job, progress: float) -> None:
    sql = "UPDATE jobs SET leased_until = ?, progress = ? WHERE id = ?"
    db.execute(sql, [time.time() + LEASE_SECONDS, progress, job.id])


def put_off(db: Database, job: Job, error: str) -> None:
    """Give back a claim. The job waits for the time of a lease, and this attempt does not count."""
    sql = f"""UPDATE jobs SET state = 'waiting', attempts = max(attempts - 1, 0), leased_until = ?, error = ?
             WHERE id = ? AND {_PENDING}"""
    db.execute(sql, [time.time() + LEASE_SECONDS, error, job.id])


def finish(db: Database, job: Job, error: str | None = None) -> None:
    db.execute("UPDATE jobs SET state = ?, error = ? WHERE id = ?", ["failed" if error else "done", error, job.id])


def forget(db: Database, subject_id: int, kind: str) -> None:
    db.execute("DELETE FROM jobs WHERE subject_id = ? AND kind = ?", [subject_id, kind])
