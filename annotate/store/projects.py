"""Projects, with their rubrics and settings."""

import json
import time
from dataclasses import asdict, dataclass

from annotate.errors import AnnotateError
from annotate.rubric import Rubric, Scale, Trait
from annotate.store.database import Database, insert


@dataclass(frozen=True)
class Settings:
    """What the lead may change between rounds."""

    strategy: str
    model: str
    batch_size: int
    holdout: int


@dataclass(frozen=True)
class Project:
    """Essays whose rank is below `barred` are the holdout and its reserve. The rest are the pool."""

    id: int
    name: str
    fingerprint: str
    rubric: Rubric
    trait_id: int
    settings: Settings
    seed: int
    barred: int
    marking: bool


def _select(db: Database, where: str, *values: object) -> list[Project]:
    sql = f"""
        SELECT projects.*, traits.id AS trait_id, traits.name AS trait, labels, descriptors
        FROM projects JOIN traits ON project_id = projects.id WHERE {where} ORDER BY projects.id"""
    projects = []
    for row in db.query(sql, values):
        trait = Trait(Scale(tuple(json.loads(row["labels"]))), row["trait"], json.loads(row["descriptors"]))
        projects.append(
            Project(
                id=row["id"],
                name=row["name"],
                fingerprint=row["fingerprint"],
                rubric=Rubric(trait, row["task"], row["source"]),
                trait_id=row["trait_id"],
                settings=Settings(row["strategy"], row["model"], row["batch_size"], row["holdout"]),
                seed=row["seed"],
                barred=row["barred"],
                marking=bool(row["marking"]),
            )
        )
    return projects


def ready(db: Database) -> list[Project]:
    return _select(db, "ready")


def get(db: Database, project_id: int) -> Project:
    for project in _select(db, "ready AND projects.id = ?", project_id):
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
    insert(db, "traits", project_id=project_id, position=0, **_trait_columns(rubric.trait))
    return project_id


def publish(db: Database, project_id: int) -> None:
    db.execute("UPDATE projects SET ready = 1 WHERE id = ?", [project_id])


def discard_unpublished(db: Database, project_id: int | None = None, before: float = 0) -> None:
    db.execute("DELETE FROM projects WHERE NOT ready AND (id = ? OR created_at < ?)", [project_id, before])


def set_settings(db: Database, project_id: int, settings: Settings) -> None:
    db.table("projects").update(project_id, asdict(settings))


def set_marking(db: Database, project_id: int, marking: bool) -> None:
    db.table("projects").update(project_id, {"marking": marking})


def set_rubric(db: Database, project: Project, rubric: Rubric) -> None:
    db.table("projects").update(project.id, {"task": rubric.task, "source": rubric.source})
    db.table("traits").update(project.trait_id, _trait_columns(rubric.trait))


def _trait_columns(trait: Trait) -> dict[str, str]:
    return {
        "name": trait.name,
        "labels": json.dumps(trait.scale.labels),
        "descriptors": json.dumps(dict(trait.descriptors)),
    }
