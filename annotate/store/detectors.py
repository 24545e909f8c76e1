"""Error detectors, and what they found."""

import json
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotate.domain import Span
from annotate.store.database import Database, insert


class Attached(NamedTuple):
    id: int
    name: str
    summary: str


def attached(db: Database, project_id: int) -> Attached | None:
    return db.record(Attached, "SELECT id, name, summary FROM detectors WHERE project_id = ? AND attached", project_id)


def arrays(db: Database, detector_id: int) -> bytes:
    return db.value("SELECT arrays FROM detectors WHERE id = ?", detector_id)


def attach(db: Database, project_id: int, name: str, summary: str, content: bytes) -> None:
    detach(db, project_id)
    _add(db, project_id, name, summary=summary, attached=True, arrays=content)


def detach(db: Database, project_id: int) -> None:
    own = "SELECT id FROM detectors WHERE project_id = ?1"
    db.execute(f"DELETE FROM detections WHERE detector_id IN ({own})", [project_id])
    db.execute("UPDATE detectors SET attached = 0 WHERE project_id = ?", [project_id])
    unused = "NOT EXISTS (SELECT 1 FROM models WHERE detector_id = detectors.id)"
    db.execute(f"DELETE FROM detectors WHERE project_id = ? AND request IS NULL AND {unused}", [project_id])


def add_request(db: Database, project_id: int, name: str, request: str) -> None:
    drop_request(db, project_id)
    _add(db, project_id, name, summary="", attached=False, request=request)


def drop_request(db: Database, project_id: int) -> None:
    db.execute("DELETE FROM detectors WHERE project_id = ? AND request IS NOT NULL", [project_id])


def request(db: Database, project_id: int) -> tuple[int, str, str] | None:
    """Its id, name and content."""
    sql = "SELECT id, name, request FROM detectors WHERE project_id = ? AND request IS NOT NULL"
    return db.execute(sql, [project_id]).fetchone()


def exists(db: Database, detector_id: int) -> bool:
    return db.has("SELECT 1 FROM detectors WHERE id = ?", detector_id)


def unchecked(db: Database, project_id: int, detector_id: int) -> list[int]:
    sql = """SELECT id FROM essays WHERE project_id = ?
             AND NOT EXISTS (SELECT 1 FROM detections WHERE essay_id = essays.id AND detector_id = ?) ORDER BY id"""
    return db.column(sql, project_id, detector_id)


def add_found(db: Database, detector_id: int, found: Iterable[tuple[int, Sequence[Span]]]) -> None:
    rows = ((detector_id, essay_id, json.dumps(errors)) for essay_id, errors in found)
    db.conn.executemany("INSERT OR IGNORE INTO detections VALUES (?, ?, ?)", rows)


def found(db: Database, essay_id: int) -> list[Span] | None:
    stored = db.value("SELECT errors FROM detections WHERE essay_id = ?", essay_id)
    return [(start, end) for start, end in json.loads(stored)] if stored else None


def _add(db: Database, project_id: int, name: str, **values: object) -> None:
    insert(db, "detectors", project_id=project_id, name=name, created_at=time.time(), **values)
