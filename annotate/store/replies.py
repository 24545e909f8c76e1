"""What a language model said of each text, and where it was asked."""

import json
from collections import Counter
from typing import Any, NamedTuple

from annotate.store.database import Database

# The texts that are still to be sent.
_UNSCORED = """FROM essays WHERE project_id = ?1 AND rank IS NOT NULL AND NOT (erased OR removed) AND NOT EXISTS (
    SELECT 1 FROM replies WHERE project_id = ?1 AND request = ?2 AND rank = essays.rank AND points NOTNULL)"""


class Reply(NamedTuple):
    """It has no `points` if no try gave a score. `mishaps` has what went wrong at each try that failed."""

    points: tuple[int, ...] | None
    reason: str = ""
    mishaps: tuple[str, ...] = ()


def setup(db: Database, project_id: int) -> dict[str, Any] | None:
    return json.loads(db.value("SELECT llm FROM projects WHERE id = ?", project_id) or "null")


def put_setup(db: Database, project_id: int, fields: dict[str, Any]) -> None:
    db.execute("UPDATE projects SET llm = ? WHERE id = ?", [json.dumps(fields), project_id])


def put(db: Database, project_id: int, request: str, rank: int, reply: Reply) -> None:
    """A score that is there stays, and earlier mishaps still count. The reply to an erased text is dropped."""
    old = of_request(db, project_id, request, rank).get(rank, Reply(None))
    kept, mishaps = old if old.points else reply, json.dumps([*old.mishaps, *reply.mishaps])
    sql = """INSERT OR REPLACE INTO replies SELECT ?1, ?2, ?3, ?4, ?5, ?6
             WHERE EXISTS (SELECT 1 FROM essays WHERE project_id = ?1 AND rank = ?3 AND NOT erased)"""
    db.execute(sql, [project_id, request, rank, kept.points and json.dumps(kept.points), kept.reason, mishaps])


def of_request(db: Database, project_id: int, request: str, rank: int | None = None) -> dict[int, Reply]:
    """By rank: all of them, or only this one."""
    sql = "SELECT rank, points, reason, mishaps FROM replies WHERE project_id = ? AND request = ?"
    rows = db.execute(
        *((sql, [project_id, request]) if rank is None else (f"{sql} AND rank = ?", [project_id, request, rank]))
    )
    return {
        own: Reply(points and tuple(json.loads(points)), reason, tuple(json.loads(mishaps)))
        for own, points, reason, mishaps in rows
    }


def counts(db: Database, project_id: int, request: str) -> tuple[int, int, Counter[str]]:
    """The texts with a score, those that were sent and got none, and how often each mishap came."""
    where = "WHERE project_id = ? AND request = ?"
    sent, scored = db.execute(f"SELECT count(*), count(points) FROM replies {where}", [project_id, request]).fetchone()
    sql = f"SELECT value, count(*) FROM replies, json_each(mishaps) {where} GROUP BY value"
    return scored, sent - scored, Counter(dict(db.execute(sql, [project_id, request])))


def unscored(db: Database, project_id: int, request: str) -> list[int]:
    """Ranks. Those that were never sent come first, so that a few hopeless ones cannot stop every run."""
    sql = f"""SELECT rank {_UNSCORED} GROUP BY rank
              ORDER BY rank IN (SELECT rank FROM replies WHERE project_id = ?1 AND request = ?2), rank"""
    return db.column(sql, project_id, request)


def unscored_bytes(db: Database, project_id: int, request: str) -> int:
    sql = f"""SELECT coalesce(sum(length(CAST(text AS BLOB))), 0) FROM essay_contents
              WHERE essay_id IN (SELECT min(id) {_UNSCORED} GROUP BY rank)"""
    return db.value(sql, project_id, request)
