"""Rounds, and the essays assigned in each."""

import json
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from annotate.domain import Purpose
from annotate.store.database import Database, insert
from annotate.store.leases import FREE, HAS_STUDENT, IS_LIVE, IS_READ, NOT_SKIPPED, UNSEEN, Task

_UNREAD = f"""FROM assignments CROSS JOIN essays ON essays.id = essay_id
              WHERE round_id = ?1 AND {IS_LIVE} AND NOT {IS_READ}"""
# So many places before the essay of the round that was last served, if that was lately. For one ticket in 25 it is
# the round's start, so that what was skipped or left lying is soon served again.
_JUST_BEHIND = f"""SELECT coalesce((
    SELECT assignments.id - 50 FROM (SELECT id, essay_id, purpose FROM leases ORDER BY id DESC LIMIT 20) AS lately
    CROSS JOIN assignments USING (essay_id)
    WHERE round_id = ?1 AND lately.purpose = '{Purpose.FIRST}' AND (SELECT max(id) FROM leases) % 25
    ORDER BY lately.id DESC), 0)"""


@dataclass(frozen=True)
class Round:
    id: int
    number: int
    strategy: str
    closed_at: float | None

    @property
    def is_open(self) -> bool:
        return self.closed_at is None


class Assignment(NamedTuple):
    id: int
    essay_id: int
    name: str
    rank: int


def latest(db: Database, project_id: int) -> Round | None:
    sql = "SELECT id, number, strategy, closed_at FROM rounds WHERE project_id = ? ORDER BY number DESC LIMIT 1"
    return db.record(Round, sql, project_id)


def add(db: Database, project_id: int, number: int, strategy: str, essay_ids: Iterable[int]) -> None:
    round_id = insert(db, "rounds", project_id=project_id, number=number, strategy=strategy, opened_at=time.time())
    assign(db, round_id, essay_ids)


def assign(db: Database, round_id: int, essay_ids: Iterable[int]) -> None:
    """Those that the round has already stay where they are."""
    there = set(db.column("SELECT essay_id FROM assignments WHERE round_id = ?", round_id))
    rows = ((round_id, each, Purpose.FIRST) for each in essay_ids if each not in there)
    db.conn.executemany("INSERT INTO assignments (round_id, essay_id, purpose) VALUES (?, ?, ?)", rows)


def close(db: Database, round_id: int) -> None:
    db.execute("UPDATE rounds SET closed_at = ? WHERE id = ?", [time.time(), round_id])


def size(db: Database, round_id: int) -> int:
    sql = f"""SELECT count(*) FROM assignments CROSS JOIN essays ON essays.id = essay_id
              WHERE round_id = ? AND (NOT removed OR {HAS_STUDENT} OR {IS_READ})"""
    return db.value(sql, round_id)


def unread(db: Database, round_id: int) -> list[Assignment]:
    """In serving order."""
    sql = f"SELECT assignments.id, essays.id, name, rank {_UNREAD} ORDER BY assignments.id"
    return db.records(Assignment, sql, round_id)


def unread_ranks(db: Database, project_id: int) -> set[int]:
    """Of the open round."""
    newest = latest(db, project_id)
    return {each.rank for each in unread(db, newest.id)} if newest and newest.is_open else set()


def next_for(db: Database, round_id: int, person_id: int, now: float) -> Task | None:
    """In the round's order. Most calls begin near the last one, or each would pass all that has been read."""
    for side in (">=", "<"):
        sql = f"""SELECT essays.id {_UNREAD} AND assignments.id {side} ({_JUST_BEHIND}) AND {FREE} AND {UNSEEN}
                  ORDER BY assignments.id LIMIT 1"""
        if essay_id := db.value(sql, round_id, person_id, now):
            return Task(essay_id, Purpose.FIRST)
    return None


def with_others(db: Database, round_id: int, person_id: int) -> tuple[int, float]:
    """Where no essay is free: how many others hold that this person may read, and when the first runs out."""
    until = "SELECT max(expires_at) FROM leases WHERE essay_id = essays.id AND outcome IS NULL"
    sql = f"SELECT count(*), min(({until})) {_UNREAD} AND {NOT_SKIPPED} AND {UNSEEN}"
    return db.execute(sql, [round_id, person_id]).fetchone()


def has_unread(db: Database, round_id: int) -> bool:
    return db.has(f"SELECT 1 {_UNREAD} ORDER BY assignments.id DESC LIMIT 1", round_id)


def times_assigned(db: Database, essay_id: int) -> int:
    return db.value("SELECT count(*) FROM assignments WHERE essay_id = ?", essay_id)


def wants(db: Database, project_id: int, essay_id: int) -> bool:
    """Whether the open round has this essay."""
    sql = """SELECT 1 FROM assignments CROSS JOIN rounds ON rounds.id = round_id
             WHERE essay_id = ? AND project_id = ? AND closed_at IS NULL"""
    return db.has(sql, essay_id, project_id)


def elsewhere_with_all(db: Database, project_id: int, names: Collection[str]) -> list[int]:
    """The other projects in which one round had essays of all these ids."""
    sql = """SELECT DISTINCT projects.id FROM projects CROSS JOIN json_each(?1) AS wanted
             CROSS JOIN essays ON essays.project_id = projects.id AND essays.name = wanted.value
             CROSS JOIN assignments ON essay_id = essays.id
             WHERE ready AND projects.id != ?2 GROUP BY round_id HAVING count(*) = ?3"""
    return db.column(sql, json.dumps(list(names)), project_id, len(names))


def ever_assigned(db: Database, project_id: int) -> set[int]:
    """The ranks of the essays that any round has held."""
    sql = """SELECT rank FROM rounds CROSS JOIN assignments ON round_id = rounds.id
             CROSS JOIN essays ON essays.id = essay_id WHERE rounds.project_id = ?"""
    return set(db.column(sql, project_id))


def were_over_at(db: Database, project_id: int, when: float) -> bool:
    """Whether a round had opened by then, and every such round had closed."""
    sql = "SELECT min(coalesce(closed_at <= ?2, 0)) FROM rounds WHERE project_id = ?1 AND opened_at <= ?2"
    return bool(db.value(sql, project_id, when))
