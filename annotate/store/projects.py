"""Projects, with their rubrics and settings."""

import json
import time
from dataclasses import asdict, astuple, fields
from decimal import Decimal
from typing import Any

from pydantic import TypeAdapter

from annotate.domain import Goal, Headings, Item, KeyPoint, PassMarks, Policy, Project, Rubric, Scale, Settings, Trait
from annotate.domain.rubric import USUAL_CODES
from annotate.errors import AnnotateError
from annotate.store.database import Database, insert

_pass_marks = TypeAdapter(PassMarks).validate_json


def _select(db: Database, where: str, *values: object) -> list[Project]:
    return [_project(db, row) for row in list(db.query(f"SELECT * FROM projects WHERE {where} ORDER BY id", values))]


def _project(db: Database, row: dict[str, Any]) -> Project:
    sql = """SELECT id, labels, name, descriptors, weight, key_points, by_total
             FROM traits WHERE project_id = ? ORDER BY position"""
    traits = {trait_id: _trait(*columns) for trait_id, *columns in db.execute(sql, [row["id"]])}
    codes = USUAL_CODES if row["codes"] is None else tuple(json.loads(row["codes"]))
    parts = {
        "rubric": Rubric(
            tuple(traits.values()),
            row["task"],
            row["source"],
            row["total"],
            codes,
            tuple(json.loads(row["answer_key"])),
        ),
        "trait_ids": tuple(traits),
        "settings": _from_columns(Settings, row),
        "policy": _from_columns(Policy, row),
        "is_planned": row["planned"],
        "headings": _headings(row["headings"]),
        "pass_marks": _pass_marks(row["pass_marks"]),
        "traits_by_hand": tuple(json.loads(row["traits_by_hand"])),
        "item": _item(db, row) if row["exam_id"] else None,
    }
    return _from_columns(Project, row | parts)


def _trait(labels: str, name: str, descriptors: str, weight: str, key_points: str, by_total: str) -> Trait:
    points = (KeyPoint(text, Decimal(worth), said, tuple(ids)) for text, worth, said, ids in json.loads(key_points))
    scale = Scale(tuple(json.loads(labels)))
    return Trait(scale, name, json.loads(descriptors), Decimal(weight), tuple(points), tuple(json.loads(by_total)))


def _from_columns(kind: type[Any], row: dict[str, Any]) -> Any:
    """Each field comes from the column of its name. SQLite has no booleans."""
    return kind(*[bool(row[field.name]) if field.type is bool else row[field.name] for field in fields(kind)])


def _item(db: Database, row: dict[str, Any]) -> Item:
    sql = """SELECT name, goal, budget, is_current AND json_extract(verdict, '$.is_ready'), pass_marks
             FROM exams WHERE id = ?"""
    exam, goal, budget, is_ready, marks = db.execute(sql, [row["exam_id"]]).fetchone()
    return Item(
        row["exam_id"], exam, row["item"], Decimal(row["weight"]), goal, budget, bool(is_ready), _pass_marks(marks)
    )


def _headings(stored: str | None) -> Headings | None:
    if stored is None:
        return None
    values: list[Any] = [tuple(value) if isinstance(value, list) else value for value in json.loads(stored)]
    return Headings(*values)


def set_headings(db: Database, project_id: int, headings: Headings) -> None:
    update(db, project_id, headings=json.dumps(astuple(headings)))


def ready(db: Database) -> list[Project]:
    return _select(db, "ready")


def of_exam(db: Database, exam_id: int) -> list[Project]:
    return _select(db, "ready AND exam_id = ?", exam_id)


def exam_of(db: Database, project_id: int) -> int | None:
    return db.value("SELECT exam_id FROM projects WHERE id = ? AND ready", project_id)


def get(db: Database, project_id: int) -> Project:
    for project in _select(db, "ready AND id = ?", project_id):
        return project
    raise AnnotateError("That project no longer exists.")


def add(db: Database, name: str, fingerprint: str, rubric: Rubric, settings: Settings, seed: int, barred: int) -> int:
    """The project stays unseen until `publish`."""
    project_id = insert(
        db,
        "projects",
        name=name,
        fingerprint=fingerprint,
        task=rubric.task,
        source=rubric.source,
        seed=seed,
        barred=barred,
        created_at=time.time(),
        **asdict(settings),
    )
    set_rubric(db, project_id, rubric)
    return project_id


def publish(db: Database, project_id: int) -> None:
    ranks = "SELECT max(rank) + 1 FROM essays WHERE project_id = ?1"
    db.execute(f"UPDATE projects SET ready = 1, pool_end = ({ranks}) WHERE id = ?1", [project_id])


def unpublished(db: Database) -> dict[int, str]:
    """The names of those that are being imported or deleted, or were until something cut that short."""
    return dict(db.execute("SELECT id, name FROM projects WHERE NOT ready"))


def delete(db: Database, project_id: int) -> None:
    db.execute("DELETE FROM projects WHERE id = ?", [project_id])


def update(db: Database, project_id: int, **columns: object) -> None:
    db.table("projects").update(project_id, columns)


def set_goal(db: Database, project_id: int, goal: Goal) -> None:
    lists = {"pass_marks": json.dumps(asdict(goal.decisions)), "traits_by_hand": json.dumps(goal.by_hand)}
    kind = {"goal": goal.qwk, "goal_of": goal.of, "goal_differ": goal.differ, "goal_on_total": goal.on_total}
    update(db, project_id, goal_moved=False, **kind, **lists)


def watch_list(db: Database, project_id: int) -> tuple[str, ...] | None:
    stored = db.value("SELECT watch_list FROM projects WHERE id = ?", project_id)
    return tuple(json.loads(stored)) if stored else None


def set_watch_list(db: Database, project_id: int, phrases: tuple[str, ...]) -> None:
    update(db, project_id, watch_list=json.dumps(phrases))


def set_rubric(db: Database, project_id: int, rubric: Rubric) -> None:
    """A trait keeps its id as long as it keeps its position, so ids rise with positions."""
    last = db.value("SELECT last_key_point FROM projects WHERE id = ?", project_id)
    rubric = rubric.with_ids(last)
    update(
        db,
        project_id,
        task=rubric.task,
        source=rubric.source,
        total=rubric.total,
        codes=json.dumps(rubric.codes),
        answer_key=json.dumps(rubric.answer_key),
        last_key_point=max([last, *(each.id for each in rubric.key_points)]),
    )
    db.execute("DELETE FROM traits WHERE project_id = ? AND position >= ?", [project_id, len(rubric.traits)])
    sql = """INSERT INTO traits (project_id, position, name, weight, labels, descriptors, key_points, by_total)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (project_id, position)
             DO UPDATE SET name = ?3, weight = ?4, labels = ?5, descriptors = ?6, key_points = ?7, by_total = ?8"""
    for position, trait in enumerate(rubric.traits):
        lists = (trait.scale.labels, dict(trait.descriptors), list(map(astuple, trait.key_points)), trait.by_total)
        spelled = [json.dumps(each, default=str) for each in lists]
        db.execute(sql, [project_id, position, trait.name, str(trait.weight), *spelled])
