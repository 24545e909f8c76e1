"""Essays that may disclose harm, and what the lead did about each."""

import time
from typing import NamedTuple

from annotate.store.database import Database

# Format 7 copied a replaced essay into the reason of its alert. That is not for another student.
_EARLIER = "\nThis was in an earlier version, which read: "


class Alert(NamedTuple):
    """With no `person`, the watch list found the phrase `reason`."""

    id: int
    essay_id: int
    essay: str
    person: str | None
    reason: str
    created_at: float
    closed_by: str | None
    note: str


def add_found(db: Database, project_id: int, essay_id: int, phrase: str) -> None:
    """The watch list raises the same alert only once, and none for an essay that was erased meanwhile."""
    sql = """INSERT INTO alerts (project_id, essay_id, reason, created_at) SELECT ?1, ?2, ?3, ?4 FROM essays
             WHERE id = ?2 AND NOT erased
             AND NOT EXISTS (SELECT 1 FROM alerts WHERE essay_id = ?2 AND person_id IS NULL AND reason = ?3)"""
    db.execute(sql, [project_id, essay_id, phrase, time.time()])


def add(db: Database, project_id: int, essay_id: int, person_id: int, reason: str) -> None:
    """A scorer's alert, on every student who handed in this text. One that is still open is not raised twice."""
    twins = (
        "SELECT id, erased FROM essays WHERE (project_id, rank) = (SELECT project_id, rank FROM essays WHERE id = ?)"
    )
    students = [each for each, erased in db.execute(twins, [essay_id]) if not erased] or [essay_id]
    sql = """INSERT INTO alerts (project_id, essay_id, person_id, reason, created_at) SELECT ?1, ?2, ?3, ?4, ?5
             WHERE NOT EXISTS (
                 SELECT 1 FROM alerts WHERE essay_id = ?2 AND person_id = ?3 AND reason = ?4 AND closed_by IS NULL)"""
    db.conn.executemany(sql, [(project_id, each, person_id, reason, time.time()) for each in students])


def pass_on(db: Database, original_id: int, copy_id: int) -> None:
    """Raise the scorers' alerts on a text for a student who has handed it in too."""
    sql = """INSERT INTO alerts (project_id, essay_id, person_id, reason, created_at)
             SELECT DISTINCT project_id, ?2, person_id, reason, ?3 FROM alerts
             WHERE essay_id = ?1 AND person_id AND NOT instr(reason, ?4)"""
    db.execute(sql, [original_id, copy_id, time.time(), _EARLIER])


def of_project(db: Database, project_id: int) -> list[Alert]:
    """Scorers' come first."""
    sql = """SELECT alerts.id, essay_id, essays.name, people.name, reason, alerts.created_at, closed_by, note
             FROM alerts JOIN essays ON essays.id = essay_id LEFT JOIN people ON people.id = person_id
             WHERE alerts.project_id = ? ORDER BY person_id IS NULL, alerts.id"""
    return db.records(Alert, sql, project_id)


def open_counts(db: Database) -> dict[int, int]:
    """By project, the essays that have an open alert."""
    sql = "SELECT project_id, count(DISTINCT essay_id) FROM alerts WHERE closed_by IS NULL GROUP BY project_id"
    return dict(db.execute(sql))


def close(db: Database, essay_id: int, actor: str, note: str, up_to: int) -> int:
    sql = "UPDATE alerts SET closed_by = ?, note = ? WHERE essay_id = ? AND closed_by IS NULL AND id <= ?"
    return db.execute(sql, [actor, note, essay_id, up_to]).rowcount
