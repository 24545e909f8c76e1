"""The lead's word on single students' scores: regrades, and scores for blanks and for what could not be read."""

import json
import time

from annotate.domain import Project, Ruling
from annotate.store.database import Database, insert

REGRADE, BLANK, ORIGINAL = "regrade", "blank", "original"


def add(
    db: Database,
    project: Project,
    essay_id: int,
    kind: str,
    scorer: str,
    points: tuple[int, ...],
    code: str | None,
    reason: str = "",
    upload_id: int | None = None,
    student_comment: str = "",
) -> None:
    insert(
        db,
        "rulings",
        project_id=project.id,
        essay_id=essay_id,
        kind=kind,
        scorer=scorer,
        points=json.dumps(points),
        resolution=project.policy.resolution,
        code=code,
        reason=reason,
        student_comment=student_comment,
        upload_id=upload_id,
        created_at=time.time(),
    )


def history(db: Database, project_id: int, with_earlier: bool = True) -> list[Ruling]:
    """Oldest first, with or without those of students' earlier versions."""
    return _with(db, "rulings.project_id = ? AND (? OR NOT removed)", project_id, with_earlier)


def latest(db: Database, essay_id: int) -> Ruling | None:
    return next(reversed(_with(db, "essay_id = ?", essay_id)), None)


def _with(db: Database, where: str, *values: int) -> list[Ruling]:
    sql = f"""SELECT essay_id, name, kind, scorer, resolution, code, reason, student_comment, created_at, points
              FROM rulings CROSS JOIN essays ON essays.id = essay_id WHERE {where} ORDER BY rulings.id"""
    return [Ruling._make([*row, tuple(json.loads(points))]) for *row, points in db.execute(sql, values)]


def standing(db: Database, project_id: int, with_earlier: bool = False) -> dict[int, Ruling]:
    """By essay."""
    return {ruling.essay_id: ruling for ruling in history(db, project_id, with_earlier)}
