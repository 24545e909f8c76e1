"""Comments that were drafted for students, and what a person decided about each."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotate.store.database import Database


class Draft(NamedTuple):
    """`origin` names the language model that wrote it. With a `wording`, it was approved, in those words."""

    id: int
    essay_id: int
    origin: str
    text: str
    wording: str | None
    decided_by: str | None
    points: tuple[int, ...]

    @property
    def is_dismissed(self) -> bool:
        return self.decided_by is not None and self.wording is None


def of_project(db: Database, project_id: int) -> list[Draft]:
    sql = "SELECT id, essay_id, origin, text, wording, decided_by, points FROM drafts WHERE project_id = ? ORDER BY id"
    return [Draft._make([*row, tuple(json.loads(points))]) for *row, points in db.execute(sql, [project_id])]


def add(db: Database, essay_id: int, points: Sequence[int], origin: str, text: str) -> None:
    """Nothing is added for an essay that was erased meanwhile."""
    sql = """INSERT OR IGNORE INTO drafts (project_id, essay_id, points, origin, text)
             SELECT project_id, id, ?, ?, ? FROM essays WHERE id = ? AND NOT erased"""
    db.execute(sql, [json.dumps(list(points)), origin, text, essay_id])


def decide(db: Database, ids: Iterable[int], person: str, wording: str | None) -> None:
    sql = "UPDATE drafts SET decided_by = ?, wording = ? WHERE id = ?"
    db.conn.executemany(sql, ((person, wording, each) for each in ids))
