"""Essays that may disclose harm, and what the lead did about each."""

import time
from typing import NamedTuple

from annotate.store.database import Database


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


def add(db: Database, project_id: int, essay_id: int, person_id: int | None, reason: str) -> None:
    """The same alert is never raised twice."""
    sql = """INSERT INTO alerts (project_id, essay_id, person_id, reason, created_at) SELECT ?1, ?2, ?3, ?4, ?5
             WHERE NOT EXISTS (SELECT 1 FROM alerts WHERE essay_id = ?2 AND person_id IS ?3 AND reason = ?4)"""
    db.execute(sql, [project_id, essay_id, person_id, reason, time.time()])


def of_project(db: Database, project_id: int) -> list[Alert]:
    """Scorers' come first."""
    sql = """SELECT alerts.id, essay_id, essays.name, people.name, reason, alerts.created_at, closed_by, note
             FROM alerts JOIN essays ON essays.id = essay_id LEFT JOIN people ON people.id = person_id
             WHERE alerts.project_id = ? ORDER BY person_id IS NULL, alerts.id"""
    return [Alert(*row) for row in db.execute(sql, [project_id])]


def open_counts(db: Database) -> dict[int, int]:
    """By project, the essays that have an open alert."""
    sql = "SELECT project_id, count(DISTINCT essay_id) FROM alerts WHERE closed_by IS NULL GROUP BY project_id"
    return dict(db.execute(sql).fetchall())


def close(db: Database, essay_id: int, actor: str, note: str, up_to: int) -> int:
    sql = "UPDATE alerts SET closed_by = ?, note = ? WHERE essay_id = ? AND closed_by IS NULL AND id <= ?"
    return db.execute(sql, [actor, note, essay_id, up_to]).rowcount
