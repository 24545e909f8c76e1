"""Model versions and their predictions."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annotate.store.database import Database, insert
from annotate.store.projects import Project


@dataclass(frozen=True)
class Version:
    id: int
    round: int
    recipe: str
    training_size: int
    scored_all: bool
    detector_id: int | None


class Predicted(NamedTuple):
    rank: int
    raw: float
    point: int
    confidence: float
    length_point: int | None


def of_project(db: Database, project_id: int) -> list[Version]:
    """Oldest first."""
    sql = (
        "SELECT id, round, recipe, training_size, scored_all, detector_id FROM models WHERE project_id = ? ORDER BY id"
    )
    return [Version(*row) for row in db.execute(sql, [project_id])]


def latest(db: Database, project_id: int) -> Version | None:
    return next(reversed(of_project(db, project_id)), None)


def add(
    db: Database,
    project: Project,
    round_: int,
    recipe: str,
    detector_id: int | None,
    read_ids: Sequence[int],
    arrays: bytes,
) -> int:
    version_id = insert(
        db,
        "models",
        project_id=project.id,
        round=round_,
        recipe=recipe,
        detector_id=detector_id,
        seed=project.seed,
        training_size=len(read_ids),
        read_ids=json.dumps(list(read_ids)),
        created_at=time.time(),
    )
    insert(db, "model_states", model_id=version_id, trait_id=project.trait_id, arrays=arrays)
    return version_id


def read_ids(db: Database, version_id: int) -> list[int]:
    return json.loads(db.execute("SELECT read_ids FROM models WHERE id = ?", [version_id]).fetchone()[0])


def arrays(db: Database, version_id: int) -> bytes:
    return db.execute("SELECT arrays FROM model_states WHERE model_id = ?", [version_id]).fetchone()[0]


def add_predictions(db: Database, project: Project, version_id: int, rows: Iterable[Predicted]) -> None:
    db.conn.executemany(
        """INSERT OR IGNORE INTO predictions (model_id, trait_id, rank, raw, point, confidence, length_point)
           VALUES (?, ?, ?, ?, ?, ?, ?)""",
        ((version_id, project.trait_id, *row) for row in rows),
    )


def predictions(db: Database, version_id: int, below_rank: int = 2**62) -> dict[int, Predicted]:
    sql = "SELECT rank, raw, point, confidence, length_point FROM predictions WHERE model_id = ? AND rank < ?"
    return {row[0]: Predicted(*row) for row in db.execute(sql, [version_id, below_rank])}


def delivered_prediction(db: Database, project_id: int, rank: int) -> Predicted | None:
    """From the model that exports use."""
    sql = """SELECT rank, raw, point, confidence, length_point FROM predictions
             WHERE model_id = (SELECT max(id) FROM models WHERE project_id = ? AND scored_all) AND rank = ?"""
    row = db.execute(sql, [project_id, rank]).fetchone()
    return Predicted(*row) if row else None


def predicted_ranks(db: Database, version_id: int) -> set[int]:
    return {row[0] for row in db.execute("SELECT rank FROM predictions WHERE model_id = ?", [version_id])}


def mark_scored_all(db: Database, project: Project, version_id: int) -> None:
    """Older versions keep only their predictions for holdout and reserve."""
    db.execute(
        "UPDATE models SET scored_all = (id = ?1) WHERE project_id = ?2 AND id <= ?1",
        [version_id, project.id],
    )
    db.execute(
        """DELETE FROM predictions
           WHERE model_id IN (SELECT id FROM models WHERE project_id = ? AND id < ?) AND rank >= ?""",
        [project.id, version_id, project.barred],
    )
