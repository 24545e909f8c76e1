"""Students' appeals. One about an earlier version of their work is over."""

import json
import time
from typing import NamedTuple

from annotate.domain import MACHINE, Project, Purpose, Score
from annotate.store.database import Database
from annotate.store.leases import FREE, UNSEEN, Task
from annotate.store.reads import in_sql, newest_id

_IS_INDEPENDENT = f"purpose IN {in_sql(lambda purpose: purpose.is_independent)}"
_STANDING = """FROM appeals CROSS JOIN essays ON essays.id = essay_id
               WHERE appeals.project_id = ?1 AND NOT removed AND NOT withdrawn"""
_IS_READ = f"""EXISTS (
    SELECT 1 FROM reads_with_status AS r WHERE r.essay_id = appeals.essay_id AND r.id > after_read
    AND status = 'current' AND (purpose = '{Purpose.APPEAL}' OR by_machine AND {_IS_INDEPENDENT}))"""
_UNREAD = f"{_STANDING} AND reply IS NULL AND rank NOTNULL AND NOT {_IS_READ}"


class Appeal(NamedTuple):
    """Against these `points` or this `code`, which are on the scales that `resolution` reports."""

    essay_id: int
    essay: str
    reason: str
    can_lower: bool
    by_machine: bool
    code: str | None
    resolution: str
    after_read: int
    reply: str | None
    decided: str
    points: tuple[int, ...]


def of_project(db: Database, project_id: int, essay_id: int | None = None) -> dict[int, Appeal]:
    """By essay, oldest first: all of them, or only this one's."""
    sql = f"""SELECT essay_id, name, reason, can_lower, by_machine, code, resolution, after_read, reply, decided, points
              {_STANDING} AND (?2 IS NULL OR essay_id = ?2) ORDER BY created_at, essay_id"""
    rows = db.execute(sql, [project_id, essay_id])
    return {row[0]: Appeal._make([*row, tuple(json.loads(points))]) for *row, points in rows}


def add(db: Database, project: Project, essay_id: int, reason: str, against: Score) -> None:
    """In place of any earlier one."""
    rules = [project.appeals_can_lower, against.source == MACHINE, json.dumps(against.points), against.code]
    values = [essay_id, project.id, reason, *rules, project.policy.resolution, newest_id(db, project.id), time.time()]
    db.execute("INSERT OR REPLACE INTO appeals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, NULL, '', ?)", values)


def set_reason(db: Database, essay_id: int, reason: str) -> None:
    db.execute("UPDATE appeals SET reason = ? WHERE essay_id = ?", [reason, essay_id])


def decide(db: Database, essay_id: int, reply: str, score: str) -> None:
    db.execute("UPDATE appeals SET reply = ?, decided = ? WHERE essay_id = ?", [reply, score, essay_id])


def withdraw(db: Database, essay_id: int) -> None:
    db.execute("UPDATE appeals SET withdrawn = 1, reason = '' WHERE essay_id = ?", [essay_id])


def went_unread(db: Database, essay_id: int) -> bool:
    """Its answer may be out in a batch, even if it has been decided or withdrawn since."""
    return db.has(f"SELECT 1 FROM appeals WHERE essay_id = ? AND NOT {_IS_READ}", essay_id)


def count_open(db: Database, project_id: int) -> int:
    return db.value(f"SELECT count(*) {_STANDING} AND reply IS NULL", project_id)


def unread(db: Database, project_id: int) -> list[int]:
    """The essays of the open ones that nobody has read."""
    return db.column(f"SELECT essay_id {_UNREAD} ORDER BY created_at, essay_id", project_id)


def next_for(db: Database, project_id: int, person_id: int, now: float) -> Task | None:
    """Nobody is served one that they have scored before. The lead can decide it without a read."""
    sql = f"""SELECT essay_id {_UNREAD} AND {FREE} AND {UNSEEN} AND NOT EXISTS (
                  SELECT 1 FROM reads WHERE essay_id = essays.id AND +person_id = ?2 AND purpose = '{Purpose.APPEAL}')
              ORDER BY created_at, essay_id LIMIT 1"""
    essay_id = db.value(sql, project_id, person_id, now)
    return Task(essay_id, Purpose.APPEAL) if essay_id else None
