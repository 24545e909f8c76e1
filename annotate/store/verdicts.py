"""What the plan last made of each model, as JSON. The field names of these classes are part of the workspace format."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from annotate.metrics.intervals import Estimate
from annotate.planning.evidence import Goal
from annotate.planning.plan import Plan
from annotate.store import versions
from annotate.store.database import Database


@dataclass(frozen=True)
class Measured:
    """The machine's QWK on a trait or the total, and that of length alone."""

    qwk: Estimate | None
    length_qwk: float | None


@dataclass(frozen=True)
class Verdict:
    """For this `goal`, once `read` of so many different `texts` had been. `sample` has the ranks of the random ones."""

    goal: Goal
    read: int
    texts: int
    sample: list[int]
    plan: Plan


_VERDICT, _FIGURES = TypeAdapter(Verdict), TypeAdapter(list[Measured])


def put(db: Database, version_id: int, figures: list[Measured], verdict: Verdict) -> None:
    values = [version_id, _FIGURES.dump_json(figures).decode(), _VERDICT.dump_json(verdict).decode()]
    db.execute("INSERT OR REPLACE INTO verdicts SELECT id, ?2, ?3 FROM models WHERE id = ?1", values)


def amend(db: Database, version_id: int, verdict: Verdict) -> None:
    db.execute("UPDATE verdicts SET plan = ? WHERE model_id = ?", [_VERDICT.dump_json(verdict).decode(), version_id])


def of_version(db: Database, version_id: int) -> Verdict | None:
    return db.record(_VERDICT.validate_json, "SELECT plan FROM verdicts WHERE model_id = ?", version_id)


def latest(db: Database, project_id: int) -> Verdict | None:
    """On the newest model in use that has one."""
    newest_first = reversed(versions.of_project(db, project_id))
    return next(filter(None, (of_version(db, version.id) for version in newest_first)), None)


def figures(db: Database, project_id: int) -> dict[int, list[Measured]]:
    """By version."""
    sql = "SELECT id, figures FROM models CROSS JOIN verdicts ON model_id = id WHERE project_id = ?"
    return {version_id: _FIGURES.validate_json(stored) for version_id, stored in db.execute(sql, [project_id])}
