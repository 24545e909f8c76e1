"""Rounds, and the essays assigned in each."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from annotate.store.database import Database, insert
from annotate.store.leases import FREE, NOT_SKIPPED, Task
from annotate.store.reads import FIRST

# True of `essays` where it, or an essay with the same text, has been read.
IS_READ = """EXISTS (
    SELECT 1 FROM essays AS twin CROSS JOIN scoring_reads AS reads ON reads.essay_id = twin.id
    WHERE twin.project_id = essays.project_id AND twin.rank = essays.rank)"""
_UNREAD = f"""FROM assignments CROSS JOIN essays ON essays.id = essay_id
              WHERE round_id = ?1 AND NOT set_aside AND NOT {IS_READ}"""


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
    row = db.execute(sql, [project_id]).fetchone()
    return Round(*row) if row else None


def add(db: Database, project_id: int, number: int, strategy: str, essay_ids: Iterable[int]) -> None:
    round_id = insert(db, "rounds", project_id=project_id, number=number, strategy=strategy, opened_at=time.time())
    assign(db, round_id, essay_ids)


def assign(db: Database, round_id: int, essay_ids: Iterable[int]) -> None:
    """Those that the round has already stay where they are."""
    there = {row[0] for row in db.execute("SELECT essay_id FROM assignments WHERE round_id = ?", [round_id])}
    for essay_id in (each for each in essay_ids if each not in there):
        insert(db, "assignments", round_id=round_id, essay_id=essay_id, purpose=FIRST)


def close(db: Database, round_id: int) -> None:
    db.execute("UPDATE rounds SET closed_at = ? WHERE id = ?", [time.time(), round_id])


def size(db: Database, round_id: int) -> int:
    return db.execute("SELECT count(*) FROM assignments WHERE round_id = ?", [round_id]).fetchone()[0]


def unread(db: Database, round_id: int) -> list[Assignment]:
    """In serving order."""
    sql = f"SELECT assignments.id, essays.id, name, rank {_UNREAD} ORDER BY assignments.id"
    return [Assignment(*row) for row in db.execute(sql, [round_id])]


def next_for(db: Database, round_id: int, person_id: int, now: float) -> Task | None:
    sql = f"SELECT essays.id {_UNREAD} AND {FREE} ORDER BY assignments.id LIMIT 1"
    row = db.execute(sql, [round_id, person_id, now]).fetchone()
    return Task(row[0], FIRST) if row else None


def with_others(db: Database, round_id: int, person_id: int) -> tuple[int, float]:
    """Where no essay is free: how many others hold that this person has not skipped, and when the first runs out."""
    until = "SELECT max(expires_at) FROM leases WHERE essay_id = essays.id AND outcome IS NULL"
    return db.execute(f"SELECT count(*), min(({until})) {_UNREAD} AND {NOT_SKIPPED}", [round_id, person_id]).fetchone()


def has_unread(db: Database, round_id: int) -> bool:
    return db.execute(f"SELECT 1 {_UNREAD} ORDER BY assignments.id DESC LIMIT 1", [round_id]).fetchone() is not None


def times_assigned(db: Database, essay_id: int) -> int:
    return db.execute("SELECT count(*) FROM assignments WHERE essay_id = ?", [essay_id]).fetchone()[0]
