"""Students' appeals. One about an earlier version of their work is over."""

import json
import time
from typing import NamedTuple

from annotate.domain import MACHINE, Project, Purpose, Score
from annotate.store.database import Database
from annotate.store.leases import FREE, UNSEEN, Task

_STANDING = "FROM appeals CROSS JOIN essays ON essays.id = essay_id WHERE appeals.project_id = ?1 AND NOT removed"
_UNREAD = f"""{_STANDING} AND reply IS NULL AND rank NOTNULL AND NOT EXISTS (
    SELECT 1 FROM reads_with_status AS r
    WHERE r.essay_id = essays.id AND purpose = '{Purpose.APPEAL}' AND status = 'current')"""


class Appeal(NamedTuple):
    """Against these `points` or this `code`, which are on the scales that `resolution` reports."""

    essay_id: int
    essay: str
    reason: str
    can_lower: bool
    by_machine: bool
    code: str | None
    resolution: str
    reply: str | None
    points: tuple[int, ...]


def of_project(db: Database, project_id: int, essay_id: int | None = None) -> dict[int, Appeal]:
    """By essay, oldest first: all of them, or only this one's."""
    sql = f"""SELECT essay_id, name, reason, can_lower, by_machine, code, resolution, reply, points {_STANDING}
              AND (?2 IS NULL OR essay_id = ?2) ORDER BY created_at, essay_id"""
    rows = db.execute(sql, [project_id, essay_id])
    return {row[0]: Appeal._make([*row, tuple(json.loads(points))]) for *row, points in rows}


def add(db: Database, project: Project, essay_id: int, reason: str, against: Score) -> None:
    """In place of any earlier one."""
    rules = [project.appeals_can_lower, against.source == MACHINE, json.dumps(against.points), against.code]
    values = [essay_id, project.id, reason, *rules, project.policy.resolution, time.time()]
    db.execute("INSERT OR REPLACE INTO appeals VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, ?)", values)


def set_reason(db: Database, essay_id: int, reason: str) -> None:
    db.execute("UPDATE appeals SET reason = ? WHERE essay_id = ?", [reason, essay_id])


def decide(db: Database, essay_id: int, reply: str) -> None:
    db.execute("UPDATE appeals SET reply = ? WHERE essay_id = ?", [reply, essay_id])


def drop(db: Database, essay_id: int) -> None:
    db.execute("DELETE FROM appeals WHERE essay_id = ?", [essay_id])


def count_open(db: Database, project_id: int) -> int:
    return db.value(f"SELECT count(*) {_STANDING} AND reply IS NULL", project_id)


def unread(db: Database, project_id: int) -> list[int]:
    """The essays of the open ones that nobody has read."""
    return db.column(f"SELECT essay_id {_UNREAD} ORDER BY created_at, essay_id", project_id)


def next_for(db: Database, project_id: int, person_id: int, now: float) -> Task | None:
    """Nobody is served one that they have scored before. The lead can decide it without a read."""
    sql = f"SELECT essay_id {_UNREAD} AND {FREE} AND {UNSEEN} ORDER BY created_at, essay_id LIMIT 1"
    essay_id = db.value(sql, project_id, person_id, now)
    return Task(essay_id, Purpose.APPEAL) if essay_id else None
