"""The screens of like answers that scorers were served."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from annotate.store.database import Database, insert

_STANDS = "given IS NOT NULL AND NOT (SELECT undone FROM uploads WHERE uploads.id = upload_id)"


class Screen(NamedTuple):
    """Once it is scored, it has what was `given` to all its `ranks` but those that were `pulled` out."""

    id: int
    person_id: int
    kind: str
    given: str | None
    upload_id: int | None
    served_at: float
    ranks: list[int]
    pulled: list[int]


def _select(db: Database, project_id: int, where: str, *values: object) -> list[Screen]:
    sql = f"SELECT {', '.join(Screen._fields)} FROM screens WHERE project_id = ? AND {where} ORDER BY id"
    rows = db.execute(sql, [project_id, *values])
    return [Screen._make([*row, json.loads(ranks), json.loads(pulled)]) for *row, ranks, pulled in rows]


def get(db: Database, project_id: int, screen_id: int) -> Screen | None:
    return next(iter(_select(db, project_id, "id = ?", screen_id)), None)


def held(db: Database, project_id: int, now: float) -> list[Screen]:
    return _select(db, project_id, "given IS NULL AND expires_at > ?", now)


def scored(db: Database, project_id: int) -> list[Screen]:
    """But for those that were undone."""
    return _select(db, project_id, _STANDS)


def add(
    db: Database, project_id: int, person_id: int, kind: str, ranks: Sequence[int], now: float, until: float
) -> Screen:
    """It takes the place of any that the person holds."""
    db.execute(
        "UPDATE screens SET expires_at = 0 WHERE project_id = ? AND person_id = ? AND given IS NULL",
        [project_id, person_id],
    )
    columns = {"kind": kind, "ranks": json.dumps(ranks), "served_at": now, "expires_at": until}
    return _select(
        db, project_id, "id = ?", insert(db, "screens", project_id=project_id, person_id=person_id, **columns)
    )[0]


def finish(db: Database, screen_id: int, given: str, pulled: Sequence[int], upload_id: int) -> None:
    sql = "UPDATE screens SET given = ?, pulled = ?, upload_id = ? WHERE id = ?"
    db.execute(sql, [given, json.dumps(pulled), upload_id, screen_id])
