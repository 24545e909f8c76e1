"""What students were given: the machine's scores, their grades in a gradebook, and the audit's sample.

A project that was frozen before workspace format 8 has its hand scores here too.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

from annotate.arrays import Ints
from annotate.domain import HUMAN, MACHINE, Found, Score
from annotate.store.database import Database
from annotate.store.versions import Version

_HAS_TEXT = "essays.project_id = ?1 AND essays.rank IS NOT NULL AND NOT erased AND NOT removed"
_UNDELIVERED = f"essays WHERE {_HAS_TEXT} AND NOT EXISTS (SELECT 1 FROM deliveries WHERE essay_id = essays.id)"
# What the model ?2 gives the essay, as a row of deliveries spells it. Trait ids rise with their positions.
_PREDICTED = """(SELECT json_group_array(point) FROM (
    SELECT point FROM predictions WHERE model_id = ?2 AND predictions.rank = essays.rank ORDER BY trait_id))"""
_FOUND, _SURE = (
    f"""(SELECT iif(count({column}), json_group_array(json({column})), NULL) FROM (
        SELECT {column} FROM predictions WHERE model_id = ?2 AND predictions.rank = essays.rank ORDER BY trait_id))"""
    for column in ("found", "sure")
)
_IDS_FOUND = """iif(found IS NULL, '', (SELECT group_concat(json_extract(point.value, '$[0]'))
    FROM json_each(found) AS trait, json_each(coalesce(trait.value, '[]')) AS point))"""
# In place of a trait, for a grade that was made from a test's total. It is kept with one of the student's answers.
TEST_TOTAL = "(the test's total)"


def stored(db: Database, project_id: int, essay_ids: Iterable[int] | None = None) -> dict[int, Score]:
    """By essay: all of them, or only these."""
    where = "project_id = ?1" if essay_ids is None else "essay_id IN (SELECT value FROM json_each(?1))"
    sql = f"""SELECT essay_id, source, points, code, scored_by, {_IDS_FOUND}, on_total, by_hand
              FROM deliveries WHERE {where}"""
    rows = db.execute(sql, [project_id if essay_ids is None else json.dumps(list(essay_ids))])
    parsed = cache(lambda points: tuple(json.loads(points)))
    ids = cache(lambda joined: frozenset(map(int, joined.split(","))) if joined else frozenset())
    return {
        essay_id: Score(source, parsed(points), code, by, ids(has), bool(on_total), parsed(by_hand))
        for essay_id, source, points, code, by, has, on_total, by_hand in rows
    }


def found(db: Database, essay_id: int) -> dict[int, list[Found]]:
    """The key points that the machine found when it gave its score, by the position of each trait that it looked at."""
    by_trait = json.loads(db.value("SELECT found FROM deliveries WHERE essay_id = ?", essay_id) or "[]")
    return {at: list(map(Found._make, own)) for at, own in enumerate(by_trait) if own is not None}


def sure(db: Database, project_id: int) -> dict[int, frozenset[int]]:
    """By essay that the machine scored, the ids of the key points of which the student may be told."""
    sql = "SELECT essay_id, sure FROM deliveries WHERE project_id = ? AND sure NOTNULL"
    ids = cache(lambda stored: frozenset(each for own in json.loads(stored) for each in own or ()))
    return {essay_id: ids(stored) for essay_id, stored in db.execute(sql, [project_id])}


def with_key_points(db: Database, project_id: int, trait: int) -> list[int]:
    """The essays in which the machine looked for those of the trait at this position."""
    sql = "SELECT essay_id FROM deliveries WHERE project_id = ? AND json_type(found, ?) = 'array'"
    return db.column(sql, project_id, f"$[{trait}]")


def without_traits(db: Database, project_id: int) -> Ints:
    """The id and rank of each essay of which people are to score some traits."""
    tables = f"deliveries CROSS JOIN essays ON essays.id = essay_id WHERE by_hand != '[]' AND {_HAS_TEXT}"
    return db.integers(["essay_id", "rank"], f"{tables} AND deliveries.project_id = ?1", project_id)


def machine_points(db: Database, project_id: int, traits: int) -> Ints:
    """A row for each essay that has the machine's: its id, and a point for each trait."""
    points = [f"json_extract(points, '$[{trait}]')" for trait in range(traits)]
    return db.integers(["essay_id", *points], "deliveries WHERE project_id = ? AND source = ?", project_id, MACHINE)


def lacking(db: Database, project_id: int) -> Ints:
    """The id and rank of each essay that has a text, and no score here."""
    return db.integers(["id", "rank"], _UNDELIVERED, project_id)


def outdated(db: Database, project_id: int, version: Version) -> list[int]:
    """The essays whose score is an earlier model's, and not what this one gives them, or lacks a trait now asked."""
    sql = f"""SELECT essay_id FROM deliveries CROSS JOIN essays ON essays.id = essay_id
              CROSS JOIN projects ON projects.id = ?1
              WHERE deliveries.project_id = ?1 AND deliveries.source = '{MACHINE}' AND {_HAS_TEXT}
              AND (scored_by != ?3 AND {_PREDICTED} NOT IN (json(points), '[]')
                   OR on_total > goal_on_total OR traits_by_hand NOT IN ('[]', by_hand))"""
    return db.column(sql, project_id, version.id, version.name)


def put_predicted(db: Database, project_id: int, version: Version, essay_ids: Collection[int]) -> None:
    """Give these essays the scores of this model, which must have predicted them."""
    sql = f"""INSERT OR REPLACE INTO deliveries SELECT ?1, essays.id, '{MACHINE}', {_PREDICTED}, NULL, ?3,
              {_FOUND}, {_SURE}, goal_on_total, traits_by_hand
              FROM json_each(?4) AS wanted CROSS JOIN essays ON essays.id = wanted.value
              CROSS JOIN projects ON projects.id = ?1"""
    db.execute(sql, [project_id, version.id, version.name, json.dumps(list(essay_ids))])


def set_points(db: Database, essay_id: int, points: tuple[int, ...]) -> None:
    db.execute("UPDATE deliveries SET points = ? WHERE essay_id = ?", [json.dumps(points), essay_id])


def drop(db: Database, essay_ids: Iterable[int]) -> None:
    db.conn.executemany("DELETE FROM deliveries WHERE essay_id = ?", [[each] for each in essay_ids])


def drop_machine_scores(db: Database, project_id: int) -> None:
    """An erased essay cannot be scored again, so it keeps its own."""
    sql = """DELETE FROM deliveries WHERE project_id = ?1 AND source = ?2
             AND essay_id NOT IN (SELECT id FROM essays WHERE project_id = ?1 AND erased)"""
    db.execute(sql, [project_id, MACHINE])


def drop_hand_scores(db: Database, project_id: int) -> None:
    db.execute("DELETE FROM deliveries WHERE project_id = ? AND source = ?", [project_id, HUMAN])


def audit(db: Database, project_id: int) -> list[int]:
    """Its ranks, in the order drawn."""
    return db.column("SELECT rank FROM audits WHERE project_id = ? ORDER BY id", project_id)


def add_to_audit(db: Database, project_id: int, ranks: Iterable[int]) -> None:
    db.conn.executemany("INSERT INTO audits (project_id, rank) VALUES (?, ?)", ((project_id, each) for each in ranks))


def drop_audit(db: Database, project_id: int) -> None:
    db.execute("DELETE FROM audits WHERE project_id = ?", [project_id])


class Grade(NamedTuple):
    """It was made from this `score` of the `trait`, which is empty for an essay's one score or its total."""

    essay_id: int
    trait: str
    score: str
    grade: str


def put_grades(db: Database, grades: Iterable[Grade]) -> None:
    sql = "INSERT OR REPLACE INTO gradebook_grades SELECT id, ?2, ?3, ?4 FROM essays WHERE id = ?1"
    db.conn.executemany(sql, grades)


def grades(db: Database, project_id: int) -> dict[int, list[Grade]]:
    """By essay."""
    sql = """SELECT essay_id, trait, score, grade FROM essays CROSS JOIN gradebook_grades ON essay_id = essays.id
             WHERE project_id = ? ORDER BY essay_id, trait"""
    by_essay = defaultdict(list)
    for grade in map(Grade._make, db.execute(sql, [project_id])):
        by_essay[grade.essay_id].append(grade)
    return dict(by_essay)
