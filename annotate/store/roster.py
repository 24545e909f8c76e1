"""Who wrote a project's essays."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from annotate.domain import Entry
from annotate.store import essays
from annotate.store.database import Database


class Student(NamedTuple):
    id: str
    rank: int | None
    columns: dict[str, str]


def students(db: Database, project_id: int, with_earlier: bool = False) -> Iterator[Student]:
    sql = """SELECT name, rank, other_columns FROM essays CROSS JOIN essay_contents ON essay_id = id
             WHERE project_id = ? AND NOT erased AND (? OR NOT removed)"""
    for name, rank, columns in db.execute(sql, [project_id, with_earlier]).fetchall():
        yield Student(name, rank, json.loads(columns))


def of_entries(db: Database, entries: Sequence[Entry]) -> list[Student]:
    columns = essays.other_columns_of(db, [entry.id for entry in entries])
    return [Student(entry.name, entry.rank, own) for entry, own in zip(entries, columns, strict=True)]


def edition(db: Database, project_id: int) -> tuple[object, ...]:
    """Changes whenever the students do, and costs a key press nothing at any size."""
    sql = """SELECT (SELECT file FROM pragma_database_list WHERE name = 'main'), created_at,
                    (SELECT max(id) FROM uploads WHERE project_id = ?1 AND kind = 'essays'),
                    (SELECT count(*) FROM essays INDEXED BY essays_erased WHERE project_id = ?1 AND erased)
             FROM projects WHERE id = ?1"""
    return tuple(db.execute(sql, [project_id]).fetchone())
