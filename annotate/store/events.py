"""What was done to a project besides reading: who, what and when."""

import time
from typing import NamedTuple

from annotate.store.database import Database, insert


class Event(NamedTuple):
    actor: str
    action: str
    created_at: float


def add(db: Database, project_id: int, actor: str, action: str) -> None:
    insert(db, "events", project_id=project_id, actor=actor, action=action, created_at=time.time())


def of_project(db: Database, project_id: int) -> list[Event]:
    sql = "SELECT actor, action, created_at FROM events WHERE project_id = ? ORDER BY id"
    return db.records(Event, sql, project_id)
