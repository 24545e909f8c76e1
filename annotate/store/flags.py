"""What screening found, by rank."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from annotate.arrays import Ints
from annotate.engine.screening import NEAR_COPY
from annotate.store.database import Database


class Flagged(NamedTuple):
    flags: tuple[str, ...]
    like_rank: int | None = None
    released: bool = False


def of_project(db: Database, project_id: int, ranks: Iterable[int] | None = None) -> dict[int, Flagged]:
    """By rank: all of them, or only these."""
    sql, values = "SELECT rank, flags, like_rank, released FROM flags WHERE project_id = ?", list[object]([project_id])
    if ranks is not None:
        sql += " AND rank IN (SELECT value FROM json_each(?))"
        values.append(json.dumps(list(ranks)))
    rows = db.execute(sql, values)
    return {rank: Flagged(tuple(flags.split(";")), like, bool(released)) for rank, flags, like, released in rows}


def any_with(db: Database, project_id: int, flag: str) -> bool:
    sql = "SELECT 1 FROM flags WHERE project_id = ? AND instr(flags, ?)"
    return db.has(sql, project_id, flag)


def replace_all(db: Database, project_id: int, found: Mapping[int, Flagged]) -> None:
    """A release stands unless the essay has gained a flag."""
    old = of_project(db, project_id)
    released = {
        rank for rank in old.keys() & found if old[rank].released and {*found[rank].flags} <= {*old[rank].flags}
    }
    db.execute("DELETE FROM flags WHERE project_id = ?", [project_id])
    rows = ((project_id, rank, ";".join(each.flags), each.like_rank, rank in released) for rank, each in found.items())
    db.conn.executemany("INSERT INTO flags VALUES (?, ?, ?, ?, ?)", rows)


def release(db: Database, project_id: int, ranks: Iterable[int]) -> None:
    sql = "UPDATE flags SET released = 1 WHERE project_id = ? AND rank IN (SELECT value FROM json_each(?))"
    db.execute(sql, [project_id, json.dumps(list(ranks))])


def sketched(db: Database, project_id: int) -> set[int]:
    return set(db.column("SELECT rank FROM sketches WHERE project_id = ?", project_id))


def sketches(db: Database, project_id: int) -> list[tuple[tuple[str, ...], Ints]]:
    """In the order of ranks: the flags, and the hashes."""
    rows = db.execute("SELECT flags, hashes FROM sketches WHERE project_id = ? ORDER BY rank", [project_id])
    return [(tuple(filter(None, flags.split(";"))), np.frombuffer(hashes, "<u4")) for flags, hashes in rows]


def add_sketches(db: Database, project_id: int, found: Iterable[tuple[int, tuple[tuple[str, ...], Ints]]]) -> None:
    rows = ((project_id, rank, ";".join(flags), hashes.astype("<u4").tobytes()) for rank, (flags, hashes) in found)
    db.conn.executemany("INSERT OR IGNORE INTO sketches VALUES (?, ?, ?, ?)", rows)


def forget_sketches(db: Database, project_id: int) -> None:
    db.execute("DELETE FROM sketches WHERE project_id = ?", [project_id])


def unreleased(db: Database, project_id: int) -> set[int]:
    return set(db.column("SELECT rank FROM flags WHERE project_id = ? AND NOT released", project_id))


def add_near_copy(db: Database, project_id: int, rank: int) -> None:
    """For a screened text that another student has handed in too, if it is long enough to have a sketch."""
    sql = """INSERT INTO flags SELECT project_id, rank, ltrim(flags || ';' || ?3, ';'), rank, 0 FROM sketches
             WHERE project_id = ?1 AND rank = ?2 AND length(hashes)
             ON CONFLICT DO UPDATE SET flags = excluded.flags, released = 0"""
    db.execute(sql, [project_id, rank, NEAR_COPY])


def holding(db: Database, project_id: int) -> Ints:
    """The id and rank of each essay with a flag that is not released, unless it has a stored score or a ruling's."""
    source = """flags CROSS JOIN essays USING (project_id, rank)
                WHERE project_id = ?1 AND NOT released
                AND NOT EXISTS (SELECT 1 FROM deliveries WHERE essay_id = essays.id)
                AND essays.id NOT IN (
                    SELECT essay_id FROM rulings WHERE project_id = ?1
                    UNION ALL SELECT id FROM essays WHERE project_id = ?1 AND erased
                    UNION ALL SELECT id FROM essays WHERE project_id = ?1 AND removed)"""
    return db.integers(["essays.id", "flags.rank"], source, project_id)
