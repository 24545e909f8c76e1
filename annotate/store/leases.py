"""Who may be served which essay, who was, and what came of it."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from annotate.domain import Purpose
from annotate.store.database import Database, insert
from annotate.store.reads import in_sql

_LIVE_WORK = f"person_id = ?1 AND outcome = 'read' AND project_id = ?2 AND purpose != '{Purpose.QUALIFICATION}'"
_TWINS = "twin.project_id = essays.project_id AND twin.rank = essays.rank"

# It, or an essay with the same text, has a read that stands.
IS_READ = f"""EXISTS (
    SELECT 1 FROM essays AS twin CROSS JOIN reads_with_status AS reads ON reads.essay_id = twin.id
    WHERE {_TWINS} AND reads.purpose IN {in_sql(lambda purpose: purpose.is_independent)} AND status = 'current')"""

# Some student's score rests on its text. An earlier version, like an erased essay, may stand for another's copy.
HAS_STUDENT = f"""(NOT (essays.removed OR essays.erased) OR EXISTS (
    SELECT 1 FROM essays AS twin WHERE {_TWINS} AND NOT twin.removed AND NOT twin.erased))"""

# Scorers have seen the scores of examples, so nobody could read one blind.
IS_LIVE = f"""NOT set_aside AND {HAS_STUDENT} AND NOT EXISTS (
    SELECT 1 FROM essays AS twin CROSS JOIN examples AS example ON example.essay_id = twin.id WHERE {_TWINS})"""

# The person has not read its text, in a read that was withdrawn either.
UNSEEN = f"""NOT EXISTS (
    SELECT 1 FROM essays AS twin CROSS JOIN reads_with_status AS reads ON reads.essay_id = twin.id
    WHERE {_TWINS} AND +reads.person_id = ?2 AND status != 'undone'
    AND reads.purpose NOT IN ('{Purpose.PAUSED}', '{Purpose.APPEAL}', '{Purpose.TRAIT}'))"""

NOT_SKIPPED = """NOT EXISTS (
    SELECT 1 FROM leases WHERE essay_id = essays.id AND outcome = 'skipped' AND +person_id = ?2)"""

# The person has not skipped it, and nobody holds it.
FREE = f"""{NOT_SKIPPED} AND NOT EXISTS (
    SELECT 1 FROM leases WHERE essay_id = essays.id AND outcome IS NULL AND expires_at > ?3
    AND purpose NOT IN {in_sql(lambda purpose: purpose.is_of_an_example)})"""


class Task(NamedTuple):
    """An essay to read, and why."""

    essay_id: int
    purpose: Purpose


class Lease(NamedTuple):
    id: int
    person_id: int
    project_id: int
    round_id: int | None
    essay_id: int
    served_at: float
    expires_at: float
    outcome: str | None
    purpose: Purpose


class Skip(NamedTuple):
    essay_id: int
    essay: str
    person_id: int
    person: str
    note: str


def _select(db: Database, where: str, *values: object) -> list[Lease]:
    sql = f"""SELECT id, person_id, project_id, round_id, essay_id, served_at, expires_at, outcome, purpose
              FROM leases WHERE {where}"""
    return [Lease._make([*row, Purpose(purpose)]) for *row, purpose in db.execute(sql, values)]


def get(db: Database, lease_id: int) -> Lease | None:
    return next(iter(_select(db, "id = ?", lease_id)), None)


def running(db: Database, project_id: int, now: float) -> list[Lease]:
    """Leases that have neither ended nor run out."""
    return _select(db, "project_id = ? AND outcome IS NULL AND expires_at > ?", project_id, now)


def held_by(db: Database, person_id: int, project_id: int, now: float) -> Lease | None:
    where = "person_id = ? AND outcome IS NULL AND project_id = ? AND +expires_at > ?"
    return next(iter(_select(db, where, person_id, project_id, now)), None)


def neighbour(db: Database, person_id: int, project_id: int, lease_id: int | None, earlier: bool) -> Lease | None:
    """The person's scored lease just before or after this one. Before none comes their last."""
    beyond, order = ("<", "DESC") if earlier else (">", "ASC")
    where = f"{_LIVE_WORK} AND (?3 IS NULL OR id {beyond} ?3) ORDER BY id {order} LIMIT 1"
    return next(iter(_select(db, where, person_id, project_id, lease_id)), None)


def first_on(db: Database, person_id: int, essay_id: int) -> int:
    """The first time that the person was served this essay."""
    sql = "SELECT min(id) FROM leases WHERE essay_id = ? AND +person_id = ?"
    return db.value(sql, essay_id, person_id)


def skippers(db: Database, essay_id: int) -> set[int]:
    sql = "SELECT person_id FROM leases WHERE essay_id = ? AND outcome = 'skipped'"
    return set(db.column(sql, essay_id))


def scored_count(db: Database, person_id: int, project_id: int) -> int:
    return db.value(f"SELECT count(*) FROM leases WHERE {_LIVE_WORK}", person_id, project_id)


def add(
    db: Database, project_id: int, round_id: int | None, task: Task, person_id: int, now: float, expires_at: float
) -> Lease:
    lease_id = insert(
        db,
        "leases",
        project_id=project_id,
        round_id=round_id,
        person_id=person_id,
        served_at=now,
        expires_at=expires_at,
        **task._asdict(),
    )
    return _select(db, "id = ?", lease_id)[0]


def extend(db: Database, lease_id: int, expires_at: float) -> None:
    db.execute("UPDATE leases SET expires_at = ? WHERE id = ?", [expires_at, lease_id])


def end(db: Database, lease_id: int, outcome: str, note: str = "") -> None:
    db.execute("UPDATE leases SET outcome = ?, note = ? WHERE id = ?", [outcome, note, lease_id])


def release(db: Database, person_id: int, project_id: int | None = None) -> None:
    """Give back what a person holds, in one project or in all."""
    sql = (
        "UPDATE leases SET expires_at = 0 WHERE person_id = ?1 AND outcome IS NULL AND (?2 IS NULL OR project_id = ?2)"
    )
    db.execute(sql, [person_id, project_id])


def take_back(db: Database, essay_ids: Iterable[int]) -> None:
    """From whoever holds one of these."""
    sql = "UPDATE leases SET expires_at = 0 WHERE essay_id = ? AND outcome IS NULL"
    db.conn.executemany(sql, [[each] for each in essay_ids])


def skips(db: Database, project_id: int) -> list[Skip]:
    sql = """SELECT essay_id, essays.name, person_id, people.name, note
             FROM leases JOIN essays ON essays.id = essay_id JOIN people ON people.id = person_id
             WHERE leases.project_id = ? AND outcome = 'skipped' ORDER BY leases.id"""
    return db.records(Skip, sql, project_id)


def skipped_by(db: Database, person_id: int) -> set[int]:
    sql = "SELECT essay_id FROM leases WHERE person_id = ? AND outcome = 'skipped'"
    return set(db.column(sql, person_id))


def busiest_project(db: Database) -> int | None:
    """The project in which an essay was last served."""
    return db.value("SELECT project_id FROM leases ORDER BY id DESC LIMIT 1")


def skip_tickets(db: Database) -> None:
    """After a restore: a page that is still open may hold a later ticket, which must never mean another essay."""
    for table in ("leases", "screens"):
        db.execute("DELETE FROM sqlite_sequence WHERE name = ?", [table])
        db.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", [table, time.time_ns() // 10**6])


def last_served_at(db: Database) -> float:
    return db.value("SELECT served_at FROM leases ORDER BY id DESC LIMIT 1") or 0
