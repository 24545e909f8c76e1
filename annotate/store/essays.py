"""Essays and their texts."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annotate.errors import AnnotateError
from annotate.files.essays import Essay
from annotate.store.database import Database, insert


class Entry(NamedTuple):
    """An essay without its text. Identical texts share a rank, and a blank has none."""

    id: int
    name: str
    blind_name: str
    rank: int | None


@dataclass(frozen=True)
class Counts:
    essays: int
    blank: int
    distinct: int

    @property
    def copies(self) -> int:
        return self.essays - self.blank - self.distinct


def add(db: Database, project_id: int, essay: Essay, blind_name: str, rank: int | None, is_copy: bool) -> None:
    essay_id = insert(
        db, "essays", project_id=project_id, name=essay.id, blind_name=blind_name, rank=rank, is_copy=is_copy
    )
    insert(db, "essay_contents", essay_id=essay_id, other_columns=json.dumps(essay.other), text=essay.text)


def counts(db: Database, project_id: int) -> Counts:
    sql = """SELECT count(*), count(*) - count(rank), count(rank) - coalesce(sum(is_copy), 0)
             FROM essays WHERE project_id = ?"""
    return Counts(*db.execute(sql, [project_id]).fetchone())


def students_by_rank(db: Database, project_id: int) -> list[int]:
    sql = "SELECT count(*) FROM essays WHERE project_id = ? AND rank IS NOT NULL GROUP BY rank ORDER BY rank"
    return [row[0] for row in db.execute(sql, [project_id])]


def rank_count(db: Database, project_id: int) -> int:
    return db.execute("SELECT max(rank) + 1 FROM essays WHERE project_id = ?", [project_id]).fetchone()[0]


def entries(db: Database, project_id: int) -> list[Entry]:
    """In input order."""
    sql = "SELECT id, name, blind_name, rank FROM essays WHERE project_id = ? ORDER BY id"
    return [Entry(*row) for row in db.execute(sql, [project_id])]


def named(db: Database, project_id: int, name: str) -> Entry:
    sql = "SELECT id, name, blind_name, rank FROM essays WHERE project_id = ? AND name = ?"
    for row in db.execute(sql, [project_id, name.strip()]):
        return Entry(*row)
    raise AnnotateError(f"No essay has the id {name.strip()!r}.")


def by_id(db: Database, essay_ids: Sequence[int]) -> list[Entry]:
    sql = """SELECT essays.id, name, blind_name, rank FROM json_each(?) AS wanted
             CROSS JOIN essays ON essays.id = wanted.value ORDER BY wanted.key"""
    return [Entry(*row) for row in db.execute(sql, [json.dumps(list(essay_ids))])]


def neighbour(db: Database, project_id: int, name: str, earlier: bool) -> str | None:
    """The name of the essay before or after this one in the input. After an unknown one comes the first."""
    beyond, order = ("<", "DESC") if earlier else (">", "ASC")
    own = "coalesce((SELECT id FROM essays WHERE project_id = ?1 AND name = ?2), 0)"
    sql = f"SELECT name FROM essays WHERE +project_id = ?1 AND id {beyond} {own} ORDER BY id {order} LIMIT 1"
    row = db.execute(sql, [project_id, name.strip()]).fetchone()
    return row[0] if row else None


def ids_by_rank(db: Database, project_id: int, ranks: Sequence[int]) -> list[int]:
    """The essay that stands for each rank."""
    sql = """SELECT essays.id FROM json_each(?) AS wanted
             CROSS JOIN essays ON project_id = ? AND rank = wanted.value AND NOT is_copy ORDER BY wanted.key"""
    return [row[0] for row in db.execute(sql, [json.dumps(list(ranks)), project_id])]


def texts(db: Database, essay_ids: Sequence[int]) -> list[str]:
    sql = """SELECT text FROM json_each(?) AS wanted
             CROSS JOIN essay_contents ON essay_id = wanted.value ORDER BY wanted.key"""
    return [row[0] for row in db.execute(sql, [json.dumps(list(essay_ids))])]


def other_columns(db: Database, project_id: int) -> Iterator[dict[str, str]]:
    """In input order."""
    sql = """SELECT other_columns FROM essays JOIN essay_contents ON essay_id = id
             WHERE project_id = ? ORDER BY id"""
    return (json.loads(row[0]) for row in db.execute(sql, [project_id]))


def set_aside(db: Database, essay_ids: Iterable[int]) -> None:
    """Essays with the same text go too."""
    sql = (
        "UPDATE essays SET set_aside = 1 WHERE (project_id, rank) = (SELECT project_id, rank FROM essays WHERE id = ?)"
    )
    db.conn.executemany(sql, [[each] for each in essay_ids])


def set_aside_ranks(db: Database, project_id: int) -> set[int]:
    return {row[0] for row in db.execute("SELECT rank FROM essays WHERE project_id = ? AND set_aside", [project_id])}
