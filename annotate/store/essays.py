"""Essays and their texts."""

import json
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from annotate.arrays import Ints
from annotate.domain import Entry
from annotate.errors import NotInItem
from annotate.files.essays import Essay
from annotate.store import originals
from annotate.store.database import Database, insert
from annotate.store.leases import IS_READ

_ENTRY = "SELECT essays.id, name, blind_name, rank, erased, unreadable FROM"
# With a list of ranks and a project as parameters: their essays, found by the index.
_OF_RANKS = "json_each(?) AS wanted CROSS JOIN essays ON project_id = ? AND rank = wanted.value"
_STANDS_IN = "removed AND rank IS NOT NULL AND NOT is_copy AND NOT set_aside"
# The few that are in no list of students: earlier versions, and essays whose upload was undone.
_REMOVED = "essays INDEXED BY essays_removed WHERE project_id = ? AND removed"


@dataclass(frozen=True)
class Counts:
    essays: int
    blank: int
    distinct: int

    @property
    def copies(self) -> int:
        return self.essays - self.blank - self.distinct


def add(
    db: Database, project_id: int, essay: Essay, rank: int | None, is_copy: bool, upload_id: int | None = None
) -> int:
    """Returns its id. Only late essays have an upload."""
    essay_id = insert(
        db,
        "essays",
        project_id=project_id,
        name=essay.id,
        blind_name="x" + secrets.token_hex(8),  # The letter keeps a spreadsheet from reading it as a number.
        rank=rank,
        is_copy=is_copy,
        stratum=upload_id is not None,
        upload_id=upload_id,
        unreadable=essay.is_unreadable,
    )
    originals.add(db, essay_id, essay.originals)
    other, left_out = json.dumps(essay.other), json.dumps(essay.left_out) if essay.left_out else None
    insert(db, "essay_contents", essay_id=essay_id, other_columns=other, text=essay.text, left_out=left_out)
    return essay_id


def counts(db: Database, project_id: int) -> Counts:
    """The few that were removed are counted apart, so that the many are counted from an index alone."""
    sql = "SELECT count(*), count(*) - count(rank), count(rank) - coalesce(sum(is_copy), 0) FROM "
    sources = ("essays WHERE project_id = ?", _REMOVED)
    every, removed = (db.execute(sql + source, [project_id]).fetchone() for source in sources)
    return Counts(*(all_ - gone for all_, gone in zip(every, removed, strict=True)))


def students_by_rank(db: Database, project_id: int, with_late: bool = True) -> list[int]:
    """All are counted from an index alone, and the few that do not count are then taken off.

    An earlier version counts if its text was read, so that the read weighs as much as it did.
    """
    where = "essays WHERE project_id = ? AND rank IS NOT NULL"
    students = np.bincount(db.integers(["rank"], where, project_id)[:, 0])
    gone = f"{_REMOVED} AND rank IS NOT NULL AND (erased OR NOT {IS_READ})"
    uncounted = gone if with_late else f"{where} AND stratum"
    np.subtract.at(students, db.integers(["rank"], uncounted, project_id)[:, 0], 1)
    return students.tolist() if with_late else np.trim_zeros(students, "b").tolist()


def rank_count(db: Database, project_id: int) -> int:
    return db.value("SELECT max(rank) + 1 FROM essays WHERE project_id = ?", project_id)


def _select(db: Database, where: str, *values: object, among: str = "NOT removed") -> list[Entry]:
    return db.records(Entry, f"{_ENTRY} essays WHERE {among} AND {where} ORDER BY id", *values)


def entries(db: Database, project_id: int) -> list[Entry]:
    """In input order."""
    return _select(db, "project_id = ?", project_id)


def stand_ins(db: Database, project_id: int) -> list[Entry]:
    """Removed essays that are still served, because they stand for another student's copy of their text."""
    return _select(db, "project_id = ? AND erased", project_id, among=_STANDS_IN)


def without_text(db: Database, project_id: int) -> list[Entry]:
    """The blank, the unreadable and the erased."""
    own = "SELECT id FROM essays WHERE project_id = ?1"
    return _select(db, f"id IN ({own} AND rank IS NULL UNION {own} AND erased)", project_id)


def unscored_with_no_text(db: Database, project_id: int) -> tuple[int, int]:
    """How many are blank, and how many unreadable."""
    sql = """SELECT total(NOT unreadable), total(unreadable) FROM essays
             WHERE project_id = ? AND rank IS NULL AND NOT removed
             AND NOT EXISTS (SELECT 1 FROM rulings WHERE essay_id = essays.id)"""
    blank, unreadable = db.execute(sql, [project_id]).fetchone()
    return int(blank), int(unreadable)


def ids_and_ranks(db: Database, project_id: int) -> Ints:
    """A row for each essay, in input order. A blank has the rank -1."""
    table = db.integers(["id", "coalesce(rank, -1)"], "essays WHERE project_id = ?", project_id)
    return table[~np.isin(table[:, 0], db.column(f"SELECT id FROM {_REMOVED}", project_id))]


def ids_by_name(db: Database, project_id: int) -> list[int]:
    """Names that are numbers are in the order of numbers."""
    sql = "SELECT id FROM essays WHERE project_id = ? ORDER BY CAST(name AS REAL), name COLLATE NOCASE"
    return db.column(sql, project_id)


def late_names(db: Database, project_id: int) -> list[str]:
    if not db.has("SELECT 1 FROM uploads WHERE project_id = ? AND kind = 'essays'", project_id):
        return []
    return [entry.name for entry in _select(db, "project_id = ? AND stratum", project_id)]


def of_upload(db: Database, project_id: int, upload_id: int) -> list[Entry]:
    return _select(db, "project_id = ? AND upload_id = ?", project_id, upload_id)


def count_with_ranks(db: Database, project_id: int, ranks: Iterable[int]) -> int:
    return db.value(f"SELECT count(*) FROM {_OF_RANKS} WHERE NOT removed", json.dumps(list(ranks)), project_id)


def count_from(db: Database, project_id: int, rank: int) -> int:
    """How many students wrote the texts from this rank on."""
    sql = "SELECT count(*) FROM essays WHERE project_id = ? AND rank >= ? AND NOT erased AND NOT removed"
    return db.value(sql, project_id, rank)


def named(db: Database, project_id: int, name: str) -> Entry:
    """It may be an earlier version. A removed essay that has lost its id is found only while it is served."""
    among = f"(name != blind_name OR {_STANDS_IN})"
    for entry in _select(db, "project_id = ? AND name = ?", project_id, name.strip(), among=among):
        return entry
    raise NotInItem(f"No essay has the id {name.strip()!r}.")


def has_name(db: Database, project_id: int, name: str) -> bool:
    return bool(_select(db, "project_id = ? AND name = ?", project_id, name.strip()))


def with_ranks(db: Database, project_id: int, ranks: Iterable[int], with_earlier: bool = False) -> list[Entry]:
    """In input order. Students' earlier versions are among them only if asked for."""
    sql = f"{_ENTRY} {_OF_RANKS} WHERE NOT removed OR (? AND NOT erased) ORDER BY essays.id"
    return db.records(Entry, sql, json.dumps(list(ranks)), project_id, with_earlier)


def by_id(db: Database, essay_ids: Sequence[int]) -> list[Entry]:
    sql = f"{_ENTRY} json_each(?) AS wanted CROSS JOIN essays ON essays.id = wanted.value ORDER BY wanted.key"
    return db.records(Entry, sql, json.dumps(list(essay_ids)))


def ids_by_rank(db: Database, project_id: int, ranks: Sequence[int]) -> list[int]:
    """The essay that stands for each rank."""
    sql = f"SELECT essays.id FROM {_OF_RANKS} AND NOT is_copy ORDER BY wanted.key"
    return db.column(sql, json.dumps(list(ranks)), project_id)


def _contents(db: Database, essay_ids: Sequence[int], expression: str) -> list[Any]:
    sql = f"""SELECT {expression} FROM json_each(?) AS wanted
              CROSS JOIN essay_contents ON essay_id = wanted.value ORDER BY wanted.key"""
    return db.column(sql, json.dumps(list(essay_ids)))


def texts(db: Database, essay_ids: Sequence[int]) -> list[str]:
    return _contents(db, essay_ids, "text")


def lengths(db: Database, essay_ids: Sequence[int]) -> list[int]:
    return _contents(db, essay_ids, "length(text)")


def beginnings(db: Database, essay_ids: Sequence[int], characters: int) -> list[str]:
    return _contents(db, essay_ids, f"substr(text, 1, {characters:d})")


def own_texts(db: Database, entries: Sequence[Entry]) -> list[str]:
    """An erased essay has none, even where it stands for another student's copy."""
    found = texts(db, [entry.id for entry in entries])
    return ["" if entry.erased else text for entry, text in zip(entries, found, strict=True)]


def texts_by_rank(db: Database, project_id: int, ranks: Sequence[int]) -> list[str]:
    return texts(db, ids_by_rank(db, project_id, ranks))


def other_columns_of(db: Database, essay_ids: Sequence[int]) -> list[dict[str, str]]:
    return list(map(json.loads, _contents(db, essay_ids, "other_columns")))


def left_out(db: Database, essay_ids: Sequence[int]) -> list[dict[str, str]]:
    return [json.loads(stored) if stored else {} for stored in _contents(db, essay_ids, "left_out")]


def set_other_columns(db: Database, essay_id: int, columns: dict[str, str]) -> None:
    db.execute("UPDATE essay_contents SET other_columns = ? WHERE essay_id = ?", [json.dumps(columns), essay_id])


def by_value(db: Database, project_id: int, column: str) -> dict[str, list[int]]:
    """The essays' ids, by what they have in one of their other columns."""
    sql = """SELECT coalesce((SELECT value FROM json_each(other_columns) WHERE key = ?2), '') AS own,
                    json_group_array(id)
             FROM essays CROSS JOIN essay_contents ON essay_id = id WHERE +project_id = ?1 GROUP BY own"""
    return {value: json.loads(ids) for value, ids in db.execute(sql, [project_id, column])}


def other_headings(db: Database, project_id: int) -> list[str]:
    """The first essay's other columns."""
    return [name for row in other_columns_of(db, ids_by_rank(db, project_id, [0])) for name in row]


def set_aside(db: Database, essay_ids: Iterable[int]) -> None:
    """Essays with the same text go too."""
    sql = (
        "UPDATE essays SET set_aside = 1 WHERE (project_id, rank) = (SELECT project_id, rank FROM essays WHERE id = ?)"
    )
    db.conn.executemany(sql, [[each] for each in essay_ids])


def bring_back(db: Database, project_id: int, ranks: Iterable[int]) -> None:
    """Undo `set_aside`."""
    sql = "UPDATE essays SET set_aside = 0 WHERE project_id = ? AND rank = ?"
    db.conn.executemany(sql, [(project_id, rank) for rank in ranks])


def set_aside_ranks(db: Database, project_id: int) -> set[int]:
    return set(db.column("SELECT rank FROM essays WHERE project_id = ? AND set_aside", project_id))


def erased_ranks(db: Database, project_id: int) -> set[int]:
    """Those whose text no essay has any more."""
    sql = """SELECT rank FROM essays INDEXED BY essays_erased WHERE project_id = ?1 AND erased AND NOT EXISTS (
             SELECT 1 FROM essays AS twin WHERE project_id = ?1 AND rank = essays.rank AND NOT erased)"""
    return set(db.column(sql, project_id)) - {None}


def erased_count(db: Database, project_id: int) -> int:
    sql = "SELECT count(*) FROM essays INDEXED BY essays_erased WHERE project_id = ? AND erased"
    return db.value(sql, project_id)


def is_erased(db: Database, essay_id: int) -> bool:
    return bool(db.value("SELECT erased FROM essays WHERE id = ?", essay_id))


def late_ranks_by_upload(db: Database, project_id: int, start: int) -> list[list[int]]:
    """The ranks from `start` on, grouped by the upload that first brought each."""
    sql = """SELECT json_group_array(rank) FROM essays WHERE project_id = ? AND rank >= ? AND NOT is_copy
             GROUP BY upload_id ORDER BY upload_id"""
    return [sorted(json.loads(ranks)) for (ranks,) in db.execute(sql, [project_id, start])]
