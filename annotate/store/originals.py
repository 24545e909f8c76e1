"""Students' files as they were handed in."""

from collections.abc import Sequence
from typing import NamedTuple

from annotate.files.table import Original
from annotate.store.database import Database, insert


class Listed(NamedTuple):
    """An original without its content. `size` is None where it has none."""

    id: int
    essay_id: int
    path: str
    fault: str
    size: int | None


_LISTED = "SELECT originals.id, essay_id, path, fault, length(content) FROM originals"


def add(db: Database, essay_id: int, files: Sequence[Original]) -> None:
    for file in files:
        insert(db, "originals", essay_id=essay_id, path=file.path, fault=file.fault, content=file.content)


def listed(db: Database, essay_id: int) -> list[Listed]:
    return db.records(Listed, f"{_LISTED} WHERE essay_id = ? ORDER BY id", essay_id)


def with_faults(db: Database, project_id: int) -> list[Listed]:
    sql = f"""{_LISTED} CROSS JOIN essays ON essays.id = essay_id
              WHERE fault != '' AND project_id = ? AND NOT removed ORDER BY 1"""
    return db.records(Listed, sql, project_id)


def of_essay(db: Database, essay_id: int) -> list[Original]:
    sql = "SELECT path, content, fault FROM originals WHERE essay_id = ? ORDER BY id"
    return db.records(Original, sql, essay_id)


def get(db: Database, project_id: int, number: int) -> Original | None:
    sql = """SELECT path, content, fault FROM originals CROSS JOIN essays ON essays.id = essay_id
             WHERE originals.id = ? AND project_id = ?"""
    return db.record(Original, sql, number, project_id)
