"""Whether a person may score in a project."""

from typing import NamedTuple

from annotate.store.database import Database


class Standing(NamedTuple):
    paused: bool = False
    qualified: bool = False


def get(db: Database, project_id: int, person_id: int) -> Standing:
    sql = "SELECT paused, qualified FROM standings WHERE project_id = ? AND person_id = ?"
    return Standing(*map(bool, db.execute(sql, [project_id, person_id]).fetchone() or ()))


def change(db: Database, project_id: int, person_id: int, **changes: bool) -> None:
    new = get(db, project_id, person_id)._replace(**changes)
    db.execute("INSERT OR REPLACE INTO standings VALUES (?, ?, ?, ?)", [project_id, person_id, *new])


def paused(db: Database, project_id: int) -> set[int]:
    return set(db.column("SELECT person_id FROM standings WHERE project_id = ? AND paused", project_id))
