"""Reads. They are only ever added: a correction is a new row."""

import json
import time
from dataclasses import dataclass
from typing import NamedTuple

from annotate.marks import Span
from annotate.store.database import Database, insert
from annotate.store.projects import Project


class Read(NamedTuple):
    id: int
    essay_id: int
    essay: str
    rank: int
    person_id: int
    person: str
    purpose: str
    point: int
    comment: str
    round: int | None
    seconds: float | None
    created_at: float
    replaces: int | None
    errors: tuple[Span, ...] | None


@dataclass(frozen=True)
class Judgement:
    """A read that is about to be stored."""

    essay_id: int
    person_id: int
    round_id: int | None
    point: int
    comment: str = ""
    seconds: float | None = None
    errors: tuple[Span, ...] | None = None


def _select(db: Database, table: str, where: str, *values: object) -> list[Read]:
    sql = f"""
        SELECT r.id, essay_id, essays.name, rank, person_id, people.name, purpose, point, comment,
               rounds.number, seconds, r.created_at, replaces, errors
        FROM {table} AS r
        JOIN essays ON essays.id = essay_id
        JOIN people ON people.id = person_id
        JOIN read_scores ON read_id = r.id
        LEFT JOIN rounds ON rounds.id = round_id
        WHERE {where} ORDER BY r.id"""
    return [
        Read._make([*row, errors and tuple(map(tuple, json.loads(errors)))]) for *row, errors in db.execute(sql, values)
    ]


def current(db: Database, project_id: int) -> list[Read]:
    """Every read that has not been corrected."""
    return _select(db, "current_reads", "r.project_id = ?", project_id)


def history(db: Database, project_id: int) -> list[Read]:
    return _select(db, "reads", "r.project_id = ?", project_id)


def of_essay(db: Database, essay_id: int) -> list[Read]:
    return _select(db, "current_reads", "essay_id = ?", essay_id)


def add(db: Database, project: Project, judgement: Judgement, purpose: str, replaces: int | None = None) -> None:
    read_id = insert(
        db,
        "reads",
        project_id=project.id,
        essay_id=judgement.essay_id,
        person_id=judgement.person_id,
        round_id=judgement.round_id,
        purpose=purpose,
        replaces=replaces,
        comment=judgement.comment,
        seconds=judgement.seconds,
        errors=None if judgement.errors is None else json.dumps(judgement.errors),
        created_at=time.time(),
    )
    insert(db, "read_scores", read_id=read_id, trait_id=project.trait_id, point=judgement.point)
