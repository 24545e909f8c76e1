"""Model versions, their predictions, and what the plan and the search for slips made of them."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from annotate.arrays import Floats, Ints
from annotate.domain import Goal, Project
from annotate.engine.metrics import Estimate
from annotate.engine.planning.plan import Plan
from annotate.store.database import Database, insert
from annotate.store.signals import Attached


@dataclass(frozen=True)
class Version:
    id: int
    round: int
    recipe: str
    training_size: int
    scored_all: bool
    detector_id: int | None
    outside: tuple[Attached, ...] = ()
    start_id: int | None = None
    edition: int = 0

    @property
    def name(self) -> str:
        """An encoder's folder is left out."""
        return f"model {self.id} ({self.recipe.partition(':')[0]})"


class Predicted(NamedTuple):
    """Where it can, a model also says what it would predict for a training essay without that essay's score.
    The `confidence` is then that prediction's.

    An essay is `inflated` where an outside number is far above what its text alone would get.
    `found` has its key points as they are stored, if the model has learned any. `earned` is their expected score.
    `sure` lists the key points of which a student may be told, found or not.
    """

    rank: int
    raw: float
    point: int
    confidence: float
    length_point: int | None
    left_out_raw: float | None = None
    left_out_point: int | None = None
    inflated: bool = False
    found: str | None = None
    earned: float | None = None
    earned_variance: float | None = None
    sure: str | None = None

    @property
    def unseen_raw(self) -> float:
        return self.raw if self.left_out_raw is None else self.left_out_raw

    @property
    def unseen_point(self) -> int:
        return self.point if self.left_out_point is None else self.left_out_point


def of_project(db: Database, project_id: int) -> list[Version]:
    """Oldest first, without those that learned from withdrawn reads or under another rule of resolution."""
    sql = """SELECT id, round, recipe, training_size, scored_all, detector_id, start_id, edition, signals FROM models
             WHERE project_id = ?1 AND NOT retired AND resolution = (SELECT resolution FROM projects WHERE id = ?1)
             ORDER BY id"""
    rows = db.execute(sql, [project_id])
    return [
        replace(
            Version(*row), outside=tuple(map(Attached._make, json.loads(outside))), start_id=start_id, edition=edition
        )
        for *row, start_id, edition, outside in rows
    ]


def delivered(db: Database, project_id: int) -> Version | None:
    """The newest that has scored every essay."""
    return next((version for version in reversed(of_project(db, project_id)) if version.scored_all), None)


def retire(db: Database, project_id: int, withdrawn: set[int]) -> None:
    """Exactly those that learned from any of these reads are retired."""
    for version_id in db.column("SELECT id FROM models WHERE project_id = ?", project_id):
        retired = not withdrawn.isdisjoint(read_ids(db, version_id))
        db.execute("UPDATE models SET retired = ? WHERE id = ?", [retired, version_id])


def latest(db: Database, project_id: int) -> Version | None:
    return next(reversed(of_project(db, project_id)), None)


def add(db: Database, project: Project, version: Version, read_ids: Sequence[int], arrays: Sequence[bytes]) -> int:
    """Returns its id. `arrays` has a model for each trait."""
    version_id = insert(
        db,
        "models",
        project_id=project.id,
        round=version.round,
        recipe=version.recipe,
        detector_id=version.detector_id,
        signals=json.dumps(version.outside),
        start_id=version.start_id,
        edition=version.edition,
        resolution=project.policy.resolution,
        seed=project.seed,
        training_size=version.training_size,
        read_ids=json.dumps(list(read_ids)),
        created_at=time.time(),
    )
    for trait_id, own in zip(project.trait_ids, arrays, strict=True):
        insert(db, "model_states", model_id=version_id, trait_id=trait_id, arrays=own)
    return version_id


def read_ids(db: Database, version_id: int) -> list[int]:
    return json.loads(db.value("SELECT read_ids FROM models WHERE id = ?", version_id))


def arrays(db: Database, version_id: int) -> tuple[bytes, ...]:
    sql = "SELECT arrays FROM model_states WHERE model_id = ? ORDER BY trait_id"
    return tuple(db.column(sql, version_id))


def add_predictions(db: Database, project: Project, version_id: int, essays: Iterable[Sequence[Predicted]]) -> None:
    """Each essay has a prediction for each trait."""
    db.conn.executemany(
        f"""INSERT OR IGNORE INTO predictions (model_id, trait_id, {", ".join(Predicted._fields)})
            VALUES (?, ?{", ?" * len(Predicted._fields)})""",
        ((version_id, trait, *row) for essay in essays for trait, row in zip(project.trait_ids, essay, strict=True)),
    )


def predictions(db: Database, version_id: int, ranks: Iterable[int] | None = None) -> dict[int, list[Predicted]]:
    """By rank, and then by trait."""
    some = "" if ranks is None else "AND rank IN (SELECT value FROM json_each(?))"
    sql = f"""SELECT {", ".join(Predicted._fields)} FROM predictions
              WHERE model_id = ? {some} ORDER BY rank, trait_id"""
    values = [version_id] if ranks is None else [version_id, json.dumps(list(ranks))]
    rows = map(Predicted._make, db.execute(sql, values))
    return {rank: list(by_trait) for rank, by_trait in groupby(rows, key=lambda row: row.rank)}


def as_arrays(db: Database, version_id: int, traits: int) -> tuple[Floats, Ints, Floats]:
    """Of a version that has scored all essays: raw scores, points and confidences, by rank and trait."""
    sql = "SELECT raw, point, confidence FROM predictions WHERE model_id = ? ORDER BY rank, trait_id"
    table = np.fromiter(db.execute(sql, [version_id]), (float, 3)).reshape(-1, traits, 3)
    return table[..., 0], table[..., 1].astype(int), table[..., 2]


def unseen_arrays(db: Database, version_id: int, traits: int) -> tuple[Ints, Floats, Ints]:
    """The ranks that it has predicted, and by rank and trait, raw scores and points made without their own scores."""
    raw, point = "CAST(coalesce(left_out_raw, raw) * 1e9 AS INTEGER)", "coalesce(left_out_point, point)"
    table = _by_rank_and_trait(db, version_id, traits, raw, point)
    return table[:, 0, 0], table[..., 2] / 1e9, table[..., 3]


def earned_arrays(db: Database, version_id: int, traits: int) -> Floats:
    """By the ranks of `unseen_arrays` and by trait, `earned` and its variance. They are negative where it has none."""
    columns = (f"coalesce(CAST({name} * 1e6 AS INTEGER), -1)" for name in ("earned", "earned_variance"))
    return _by_rank_and_trait(db, version_id, traits, *columns)[..., 2:] / 1e6


def inflated(db: Database, project_id: int) -> set[int]:
    """The ranks that are, in the version that exports use."""
    version = delivered(db, project_id)
    sql = "SELECT rank FROM predictions INDEXED BY predictions_inflated WHERE model_id = ? AND inflated"
    return set(db.column(sql, version.id)) if version else set()


def has_left_out(db: Database, version_id: int) -> bool:
    sql = "SELECT 1 FROM predictions WHERE model_id = ? AND left_out_raw IS NOT NULL"
    return db.has(sql, version_id)


def delete_all(db: Database, project_id: int) -> None:
    db.execute("DELETE FROM models WHERE project_id = ?", [project_id])


def percents(db: Database, version_id: int, traits: int) -> Floats:
    """The confidences of `as_arrays`, but quicker, for they are percentages to two decimals."""
    return _by_rank_and_trait(db, version_id, traits, "CAST(confidence * 10000 AS INTEGER)")[..., 2] / 100


def _by_rank_and_trait(db: Database, version_id: int, traits: int, *columns: str) -> Ints:
    table = db.integers(["rank", "trait_id", *columns], "predictions WHERE model_id = ?", version_id)
    return table[np.lexsort((table[:, 1], table[:, 0]))].reshape(-1, traits, 2 + len(columns))


def point_counts(db: Database, version_id: int, trait_id: int, below: int) -> dict[int, int]:
    """How many of the ranks below this one got each point."""
    sql = "SELECT point, count(*) FROM predictions WHERE model_id = ? AND rank < ? AND trait_id = ? GROUP BY point"
    return dict(db.execute(sql, [version_id, below, trait_id]))


def scored_up_to(db: Database, version_id: int) -> int:
    """Of a version that has scored all essays: the first rank, of a late one, that it has not come to yet."""
    return db.value("SELECT max(rank) + 1 FROM predictions WHERE model_id = ?", version_id)


def set_length_points(
    db: Database, project: Project, version_id: int, found: Iterable[tuple[int, Sequence[int]]]
) -> None:
    sql = "UPDATE predictions SET length_point = ? WHERE model_id = ? AND rank = ? AND trait_id = ?"
    for rank, points in found:
        for point, trait_id in zip(points, project.trait_ids, strict=True):
            db.execute(sql, [point, version_id, rank, trait_id])


def predicted_ranks(db: Database, version_id: int) -> set[int]:
    return set(db.column("SELECT rank FROM predictions WHERE model_id = ?", version_id))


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

    def meets(self, goal: Goal) -> bool:
        return goal.is_told_by(self.goal) and self.plan.meets(goal)


_VERDICT, _FIGURES = TypeAdapter(Verdict), TypeAdapter(list[Measured])


def put_verdict(db: Database, version_id: int, figures: list[Measured], verdict: Verdict) -> None:
    values = [version_id, _FIGURES.dump_json(figures).decode(), _VERDICT.dump_json(verdict).decode()]
    db.execute("INSERT OR REPLACE INTO verdicts SELECT id, ?2, ?3 FROM models WHERE id = ?1", values)


def amend_verdict(db: Database, version_id: int, verdict: Verdict) -> None:
    db.execute("UPDATE verdicts SET plan = ? WHERE model_id = ?", [_VERDICT.dump_json(verdict).decode(), version_id])


def verdict_of(db: Database, version_id: int) -> Verdict | None:
    return db.record(_VERDICT.validate_json, "SELECT plan FROM verdicts WHERE model_id = ?", version_id)


def latest_verdict(db: Database, project_id: int) -> Verdict | None:
    """On the newest model in use that has one."""
    newest_first = reversed(of_project(db, project_id))
    return next(filter(None, (verdict_of(db, version.id) for version in newest_first)), None)


def judged_figures(db: Database, project_id: int) -> dict[int, list[Measured]]:
    """By version."""
    sql = "SELECT id, figures FROM models CROSS JOIN verdicts ON model_id = id WHERE project_id = ?"
    return {version_id: _FIGURES.validate_json(stored) for version_id, stored in db.execute(sql, [project_id])}


class Slip(NamedTuple):
    """`trait` is a position in the rubric, and `expected` a point of the reported scale."""

    essay_id: int
    trait: int
    expected: int


def slips(db: Database, project_id: int, basis: str) -> list[Slip] | None:
    stored = db.value("SELECT found FROM slips WHERE project_id = ? AND basis = ?", project_id, basis)
    return list(map(Slip._make, json.loads(stored))) if stored else None


def put_slips(db: Database, project_id: int, basis: str, found: Sequence[Slip]) -> None:
    db.execute("INSERT OR REPLACE INTO slips VALUES (?, ?, ?)", [project_id, basis, json.dumps(found)])
