"""Essays and their texts."""

import json
import secrets
from collections.abc import Iterable, Sequence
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
    erased: bool


@dataclass(frozen=True)
class Counts:
    essays: int
    blank: int
    distinct: int

    @property
    def copies(self) -> int:
        return self.essays - self.blank - self.distinct


def add(db: Database, project_id: int, essay: Essay, rank: int | None, is_copy: bool, stratum: int = 0) -> None:
    # The letter keeps a spreadsheet from reading the blind id as a number.
    names = {"name": essay.id, "blind_name": "x" + secrets.token_hex(8)}
    essay_id = insert(db, "essays", project_id=project_id, **names, rank=rank, is_copy=is_copy, stratum=stratum)
    insert(db, "essay_contents", essay_id=essay_id, other_columns=json.dumps(essay.other), text=essay.text)


def counts(db: Database, project_id: int) -> Counts:
    sql = """SELECT count(*), count(*) - count(rank), count(rank) - coalesce(sum(is_copy), 0)
             FROM essays WHERE project_id = ?"""
    return Counts(*db.execute(sql, [project_id]).fetchone())


def students_by_rank(db: Database, project_id: int, with_late: bool = True) -> list[int]:
    sql = """SELECT count(*) FROM essays WHERE project_id = ? AND rank IS NOT NULL AND (? OR stratum = 0)
             GROUP BY rank ORDER BY rank"""
    return [row[0] for row in db.execute(sql, [project_id, with_late])]


def rank_count(db: Database, project_id: int) -> int:
    return db.execute("SELECT max(rank) + 1 FROM essays WHERE project_id = ?", [project_id]).fetchone()[0]


def entries(db: Database, project_id: int) -> list[Entry]:
    """In input order."""
    sql = "SELECT id, name, blind_name, rank, erased FROM essays WHERE project_id = ? ORDER BY id"
    return [Entry(*row) for row in db.execute(sql, [project_id])]


def named(db: Database, project_id: int, name: str) -> Entry:
    sql = "SELECT id, name, blind_name, rank, erased FROM essays WHERE project_id = ? AND name = ?"
    for row in db.execute(sql, [project_id, name.strip()]):
        return Entry(*row)
    raise AnnotateError(f"No essay has the id {name.strip()!r}.")


def exists(db: Database, project_id: int, name: str) -> bool:
    sql = "SELECT 1 FROM essays WHERE project_id = ? AND name = ?"
    return db.execute(sql, [project_id, name]).fetchone() is not None


def with_ranks(db: Database, project_id: int, ranks: Iterable[int]) -> list[Entry]:
    """In input order."""
    sql = """SELECT essays.id, name, blind_name, rank, erased FROM json_each(?) AS wanted
             CROSS JOIN essays ON project_id = ? AND rank = wanted.value ORDER BY essays.id"""
    return [Entry(*row) for row in db.execute(sql, [json.dumps(list(ranks)), project_id])]


def by_id(db: Database, essay_ids: Sequence[int]) -> list[Entry]:
    sql = """SELECT essays.id, name, blind_name, rank, erased FROM json_each(?) AS wanted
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


def own_texts(db: Database, entries: Sequence[Entry]) -> list[str]:
    """An erased essay has none, even where it stands for another student's copy."""
    found = texts(db, [entry.id for entry in entries])
    return ["" if entry.erased else text for entry, text in zip(entries, found, strict=True)]


def texts_by_rank(db: Database, project_id: int, ranks: Sequence[int]) -> list[str]:
    return texts(db, ids_by_rank(db, project_id, ranks))


def other_columns_of(db: Database, essay_ids: Sequence[int]) -> list[dict[str, str]]:
    sql = """SELECT other_columns FROM json_each(?) AS wanted
             CROSS JOIN essay_contents ON essay_id = wanted.value ORDER BY wanted.key"""
    return [json.loads(row[0]) for row in db.execute(sql, [json.dumps(list(essay_ids))])]


def set_aside(db: Database, essay_ids: Iterable[int]) -> None:
    """Essays with the same text go too."""
    sql = (
        "UPDATE essays SET set_aside = 1 WHERE (project_id, rank) = (SELECT project_id, rank FROM essays WHERE id = ?)"
    )
    db.conn.executemany(sql, [[each] for each in essay_ids])


def set_aside_ranks(db: Database, project_id: int) -> set[int]:
    return {row[0] for row in db.execute("SELECT rank FROM essays WHERE project_id = ? AND set_aside", [project_id])}


def erased_ranks(db: Database, project_id: int) -> set[int]:
    """Those whose text no essay has any more."""
    sql = """SELECT rank FROM essays INDEXED BY essays_erased WHERE project_id = ?1 AND erased AND NOT EXISTS (
             SELECT 1 FROM essays AS twin WHERE project_id = ?1 AND rank = essays.rank AND NOT erased)"""
    return {row[0] for row in db.execute(sql, [project_id])} - {None}


def is_erased(db: Database, essay_id: int) -> bool:
    return bool(db.execute("SELECT erased FROM essays WHERE id = ?", [essay_id]).fetchone()[0])
