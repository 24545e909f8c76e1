"""Scores that no longer change, and the audit sample of a frozen model."""

import json
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from annotate.store.database import Database


class Score(NamedTuple):
    """What a student gets. `points` are on the reported scales."""

    source: str
    points: tuple[int, ...] = ()
    code: str | None = None
    scored_by: str = ""


def sealed(db: Database, project_id: int, essay_ids: Iterable[int] | None = None) -> dict[int, Score]:
    """By essay: all of them, or only these."""
    where = "project_id = ?1" if essay_ids is None else "essay_id IN (SELECT value FROM json_each(?1))"
    sql = f"SELECT essay_id, source, points, code, scored_by FROM deliveries WHERE {where}"
    rows = db.execute(sql, [project_id if essay_ids is None else json.dumps(list(essay_ids))])
    parsed = cache(lambda points: tuple(json.loads(points)))
    return {essay_id: Score(source, parsed(points), *rest) for essay_id, source, points, *rest in rows}


def seal(db: Database, project_id: int, scores: Iterable[tuple[int, Score]]) -> None:
    rows = ((project_id, essay_id, source, json.dumps(points), *rest) for essay_id, (source, points, *rest) in scores)
    db.conn.executemany("INSERT OR IGNORE INTO deliveries VALUES (?, ?, ?, ?, ?, ?)", rows)


def unseal(db: Database, project_id: int) -> None:
    """The audit goes too. An erased essay cannot be scored again, so it keeps a machine's score."""
    erased = "SELECT id FROM essays WHERE project_id = ?1 AND erased"
    sql = f"DELETE FROM deliveries WHERE project_id = ?1 AND (source = 'human' OR essay_id NOT IN ({erased}))"
    db.execute(sql, [project_id])
    db.execute("DELETE FROM audits WHERE project_id = ?", [project_id])


def unseal_hand_scores(db: Database, essay_ids: Iterable[int]) -> None:
    sql = "DELETE FROM deliveries WHERE essay_id = ? AND source = 'human'"
    db.conn.executemany(sql, [[each] for each in essay_ids])


def drop(db: Database, project_id: int) -> None:
    db.execute("DELETE FROM deliveries WHERE project_id = ?", [project_id])


def audit(db: Database, project_id: int) -> list[int]:
    """Its ranks, in the order drawn."""
    return [row[0] for row in db.execute("SELECT rank FROM audits WHERE project_id = ? ORDER BY id", [project_id])]


def add_to_audit(db: Database, project_id: int, ranks: Iterable[int]) -> None:
    db.conn.executemany("INSERT INTO audits (project_id, rank) VALUES (?, ?)", ((project_id, each) for each in ranks))
