"""Ticks as they are stored, the scores that follow from them, and the key points that scorers propose."""

import json
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from annotate.domain import Found, Rubric, Ticks
from annotate.store.database import Database


class Proposal(NamedTuple):
    """`trait` is a position in the rubric."""

    id: int
    essay: str
    scorer: str
    trait: int
    text: str


def dump(ticks: Ticks | None) -> str | None:
    return json.dumps(list(map(sorted, ticks))) if ticks else None


@lru_cache(maxsize=4096)
def load(stored: str | None) -> Ticks | None:
    return Ticks._make(map(frozenset, json.loads(stored))) if stored else None


def load_found(stored: str | None) -> list[Found]:
    return list(map(Found._make, json.loads(stored or "[]")))


def in_use(db: Database, project_id: int) -> list[Ticks]:
    """Each different one, also of reads that stand no more."""
    sql = "SELECT DISTINCT ticks FROM reads WHERE project_id = ? AND ticks IS NOT NULL"
    return list(filter(None, map(load, db.column(sql, project_id))))


def unjudged(db: Database, project_id: int, rubric: Rubric) -> dict[int, int]:
    """By a key point's number, how many answers were ticked for the others of its trait before it was there."""
    waiting = {}
    every = in_use(db, project_id) if rubric.key_points else []
    for number, point in enumerate(rubric.key_points, 1):
        earlier = [dump(ticks) for ticks in every if rubric.came_after(point, ticks)]
        sql = """SELECT count(DISTINCT essay_id) FROM reads_with_status CROSS JOIN essays ON essays.id = essay_id
                 WHERE reads_with_status.project_id = ? AND ticks IN (SELECT value FROM json_each(?))
                 AND status = 'current' AND NOT erased AND NOT removed
                 AND purpose NOT IN ('validity', 'qualification', 'paused', 'appeal')"""
        if earlier and (answers := db.value(sql, project_id, json.dumps(earlier))):
            waiting[number] = answers
    return waiting


def scores_of_their_own(db: Database, project_id: int) -> int:
    """How many essays have a first read whose scores follow from no ticks."""
    sql = """SELECT count(DISTINCT essay_id) FROM scoring_reads WHERE project_id = ? AND purpose = 'first'
             AND code IS NULL AND (ticks IS NULL OR json_array_length(ticks, '$[2]') = 0)"""
    return db.value(sql, project_id)


def set_ticks(db: Database, essay_id: int, change: Callable[[Ticks], Ticks]) -> None:
    """Of all the essay's reads, since one that was corrected or withdrawn may stand again, and as an example."""
    for table in ("reads", "examples"):
        sql = f"SELECT rowid, ticks FROM {table} WHERE essay_id = ? AND ticks IS NOT NULL"
        for row, stored in db.execute(sql, [essay_id]).fetchall():
            if ticks := load(stored):
                db.execute(f"UPDATE {table} SET ticks = ? WHERE rowid = ?", [dump(change(ticks)), row])


def follow(db: Database, project_id: int, rubric: Rubric) -> None:
    """Give every read and example the scores that its ticks earn under this rubric."""
    sql = """SELECT id, ticks, coalesce(earned, (SELECT group_concat(point) FROM (
                 SELECT point FROM read_scores WHERE read_id = reads.id ORDER BY trait_id)))
             FROM reads WHERE project_id = ? AND ticks IS NOT NULL"""

    @cache
    def earned(ticks: str, points: str) -> str:
        return ",".join(map(str, rubric.following(load(ticks), list(map(int, points.split(","))))))

    rows = db.execute(sql, [project_id]).fetchall()
    moved = [(earned(ticks, points), read_id) for read_id, ticks, points in rows if earned(ticks, points) != points]
    db.conn.executemany("UPDATE reads SET earned = ? WHERE id = ?", moved)
    sql = "SELECT essay_id, ticks, points FROM examples WHERE project_id = ? AND ticks IS NOT NULL"
    for essay_id, ticks, points in db.execute(sql, [project_id]).fetchall():
        now = json.dumps(rubric.following(load(ticks), json.loads(points)))
        db.execute("UPDATE examples SET points = ? WHERE essay_id = ?", [now, essay_id])


def propose(db: Database, project_id: int, essay_id: int, person_id: int | None, trait: int, text: str) -> None:
    """With no person, it is the language model's."""
    sql = "INSERT OR IGNORE INTO proposals (project_id, essay_id, person_id, trait, text) VALUES (?, ?, ?, ?, ?)"
    db.execute(sql, [project_id, essay_id, person_id, trait, text])


def proposals(db: Database, project_id: int) -> list[Proposal]:
    sql = """SELECT proposals.id, essays.name, coalesce(people.name, 'The language model'), trait, text FROM proposals
             JOIN essays ON essays.id = essay_id LEFT JOIN people ON people.id = person_id
             WHERE proposals.project_id = ? ORDER BY proposals.id"""
    return db.records(Proposal, sql, project_id)


def drop_proposal(db: Database, proposal_id: int) -> None:
    db.execute("DELETE FROM proposals WHERE id = ?", [proposal_id])
