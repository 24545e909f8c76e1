"""Projects, with their rubrics and settings."""

import json
import time
from dataclasses import asdict, astuple, dataclass, fields
from decimal import Decimal
from functools import cached_property
from typing import Any

from annotate.domain import resolution
from annotate.domain.rubric import USUAL_CODES, Rubric, Scale, Trait
from annotate.engine.planning.evidence import Goal, Kind
from annotate.errors import AnnotateError
from annotate.store.database import Database, insert


@dataclass(frozen=True)
class Settings:
    """What the lead may change between rounds."""

    strategy: str
    model: str
    batch_size: int
    holdout: int


@dataclass(frozen=True)
class Policy:
    """How a team works together. With the defaults, one person working alone meets none of it."""

    second_share: float = 0.0
    seconds_first: bool = False
    resolution: str = resolution.FIRST
    adjudicate_over: int = 1  # Steps of the scale.
    validity_share: float = 0.05
    qualification: bool = False

    @property
    def reads_twice(self) -> bool:
        return self.resolution != resolution.FIRST


@dataclass(frozen=True)
class Headings:
    """The columns that a project's files have. `id` is None where its essays are numbered.

    The last three are how its first file was read, as `Source` has them.
    """

    id: str | None
    text: str
    scores: tuple[str, ...] = ()
    one_per: str | None = None
    attempts: str | None = None
    question: str | None = None


@dataclass(frozen=True)
class Item:
    """A project's place in a test. With a `goal` on the total, the test `is_ready` or not for all its items."""

    exam_id: int
    exam: str
    name: str
    weight: Decimal
    goal: float | None
    budget: int | None
    is_ready: bool


@dataclass(frozen=True)
class Project:
    """Essays whose rank is below `barred` are the holdout and its reserve. The pool follows, to `pool_end`.

    A planned project bars none: its random reads both measure and train. Any other is *sealed*.
    Later ranks are of essays that came late. Those below `screened` have been checked for flags.
    Its `goal_moved` if an upgrade put it under the standard, and the lead has set no goal since.

    It `is_settled` once its newest model needs no further round, and `is_out` once someone has had those scores.
    Reads up to the id `frozen_over` came during a freeze before workspace format 8, and changed no score.
    """

    id: int
    name: str
    fingerprint: str
    rubric: Rubric
    trait_ids: tuple[int, ...]
    settings: Settings
    policy: Policy
    seed: int
    barred: int
    marking: bool
    masking: bool
    pool_end: int
    screened: int
    holds_flagged: bool
    goal: float
    budget: int | None
    frozen_model: int | None
    freezes: int
    is_settled: bool
    is_out: bool
    frozen_over: int
    headings: Headings | None
    is_planned: bool
    goal_of: Kind
    goal_differ: float
    goal_moved: bool
    all_by_hand: bool
    item: Item | None = None
    task_column: str | None = None
    started_from: str | None = None

    @property
    def follows_total(self) -> bool:
        return self.item is not None and self.item.goal is not None

    @property
    def short_name(self) -> str:
        """An item's name within its test."""
        return self.item.name if self.item else self.name

    @property
    def title(self) -> str:
        return f"{self.item.exam}: {self.item.name}" if self.item else self.name

    @property
    def pool(self) -> range:
        return range(self.barred, self.pool_end)

    @property
    def aim(self) -> Goal:
        return Goal(self.goal, self.goal_of, self.goal_differ)

    @property
    def is_numbered(self) -> bool:
        """Its essays came with no ids."""
        return self.headings is not None and self.headings.id is None

    @property
    def is_frozen(self) -> bool:
        return self.frozen_model is not None

    @property
    def stops_at_goal(self) -> bool:
        """Its rounds end once the goal is met. A sealed project's go on."""
        return self.is_planned

    @property
    def is_learning(self) -> bool:
        return not self.is_frozen and not (self.is_settled and self.stops_at_goal)

    @cached_property
    def reported(self) -> Rubric:
        """The rubric on the scales of the export, which differ where two reads are added."""
        return resolution.reported(self.rubric, self.policy.resolution)


def _select(db: Database, where: str, *values: object) -> list[Project]:
    return [_project(db, row) for row in list(db.query(f"SELECT * FROM projects WHERE {where} ORDER BY id", values))]


def _project(db: Database, row: dict[str, Any]) -> Project:
    sql = "SELECT id, labels, name, descriptors, weight FROM traits WHERE project_id = ? ORDER BY position"
    traits = {
        trait_id: Trait(Scale(tuple(json.loads(labels))), name, json.loads(descriptors), Decimal(weight))
        for trait_id, labels, name, descriptors, weight in db.execute(sql, [row["id"]])
    }
    codes = USUAL_CODES if row["codes"] is None else tuple(json.loads(row["codes"]))
    parts = {
        "rubric": Rubric(tuple(traits.values()), row["task"], row["source"], row["total"], codes),
        "trait_ids": tuple(traits),
        "settings": _from_columns(Settings, row),
        "policy": _from_columns(Policy, row),
        "is_planned": row["planned"],
        "headings": _headings(row["headings"]),
        "item": _item(db, row) if row["exam_id"] else None,
    }
    return _from_columns(Project, row | parts)


def _from_columns(kind: type[Any], row: dict[str, Any]) -> Any:
    """Each field comes from the column of its name. SQLite has no booleans."""
    return kind(*[bool(row[field.name]) if field.type is bool else row[field.name] for field in fields(kind)])


def _item(db: Database, row: dict[str, Any]) -> Item:
    sql = "SELECT name, goal, budget, is_current AND json_extract(verdict, '$.is_ready') FROM exams WHERE id = ?"
    exam, goal, budget, is_ready = db.execute(sql, [row["exam_id"]]).fetchone()
    return Item(row["exam_id"], exam, row["item"], Decimal(row["weight"]), goal, budget, bool(is_ready))


def _headings(stored: str | None) -> Headings | None:
    if stored is None:
        return None
    id_column, text_column, scores, *choices = json.loads(stored)
    return Headings(id_column, text_column, tuple(scores), *choices)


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
    update(db, project_id, goal=goal.qwk, goal_of=goal.of, goal_differ=goal.differ, goal_moved=False)


def watch_list(db: Database, project_id: int) -> tuple[str, ...] | None:
    stored = db.value("SELECT watch_list FROM projects WHERE id = ?", project_id)
    return tuple(json.loads(stored)) if stored else None


def set_watch_list(db: Database, project_id: int, phrases: tuple[str, ...]) -> None:
    update(db, project_id, watch_list=json.dumps(phrases))


def set_rubric(db: Database, project_id: int, rubric: Rubric) -> None:
    """A trait keeps its id as long as it keeps its position, so ids rise with positions."""
    update(db, project_id, task=rubric.task, source=rubric.source, total=rubric.total, codes=json.dumps(rubric.codes))
    db.execute("DELETE FROM traits WHERE project_id = ? AND position >= ?", [project_id, len(rubric.traits)])
    sql = """INSERT INTO traits (project_id, position, name, labels, descriptors, weight) VALUES (?, ?, ?, ?, ?, ?)
             ON CONFLICT (project_id, position) DO UPDATE SET name = ?3, labels = ?4, descriptors = ?5, weight = ?6"""
    for position, trait in enumerate(rubric.traits):
        labels, descriptors = json.dumps(trait.scale.labels), json.dumps(dict(trait.descriptors))
        db.execute(sql, [project_id, position, trait.name, labels, descriptors, str(trait.weight)])
