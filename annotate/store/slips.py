"""The result of the last search for likely slips."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from annotate.store.database import Database


class Slip(NamedTuple):
    """`trait` is a position in the rubric, and `expected` a point of the reported scale."""

    essay_id: int
    trait: int
    expected: int


def get(db: Database, project_id: int, basis: str) -> list[Slip] | None:
    stored = db.value("SELECT found FROM slips WHERE project_id = ? AND basis = ?", project_id, basis)
    return list(map(Slip._make, json.loads(stored))) if stored else None


def put(db: Database, project_id: int, basis: str, found: Sequence[Slip]) -> None:
    db.execute("INSERT OR REPLACE INTO slips VALUES (?, ?, ?)", [project_id, basis, json.dumps(found)])
