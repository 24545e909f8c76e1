"""Essays with their right scores: anchors, qualification sets and validity papers."""

import json
from typing import NamedTuple

from annotate.domain import Rubric, Ticks
from annotate.store import key_points
from annotate.store.database import Database
from annotate.store.leases import UNSEEN

ANCHOR, VALIDITY = "anchor", "validity"
QUALIFICATION_SETS = ("qualification", "qualification-2")
USES = (ANCHOR, *QUALIFICATION_SETS, VALIDITY)


class Example(NamedTuple):
    essay_id: int
    essay: str
    use: str
    rationale: str
    points: tuple[int, ...]
    ticks: Ticks | None = None

    def explained(self, rubric: Rubric) -> str:
        """For scorers: the rationale, and the key points that it has."""
        has = [f"✓ {point.text}" for point in rubric.key_points if self.ticks and point.is_in(self.ticks.has)]
        return "\n".join(filter(None, [self.rationale, *has]))


def of_project(db: Database, project_id: int, use: str | None = None) -> list[Example]:
    """In the order of ranks, which is random."""
    sql = """SELECT essay_id, name, use, rationale, points, ticks
             FROM examples CROSS JOIN essays ON essays.id = essay_id
             WHERE examples.project_id = ?1 AND (?2 IS NULL OR use = ?2) ORDER BY rank"""
    rows = db.execute(sql, [project_id, use])
    return [Example._make([*row, tuple(json.loads(points)), key_points.load(ticks)]) for *row, points, ticks in rows]


def ranks(db: Database, project_id: int) -> set[int]:
    sql = "SELECT rank FROM examples CROSS JOIN essays ON essays.id = essay_id WHERE examples.project_id = ?"
    return set(db.column(sql, project_id))


def unseen_validity_papers(db: Database, project_id: int, person_id: int) -> list[int]:
    sql = f"""SELECT essay_id FROM examples CROSS JOIN essays ON essays.id = essay_id
              WHERE examples.project_id = ?1 AND use = 'validity' AND {UNSEEN} ORDER BY rank"""
    return db.column(sql, project_id, person_id)


def put(db: Database, project_id: int, example: Example) -> None:
    values = [example.essay_id, project_id, example.use, json.dumps(example.points), example.rationale]
    db.execute("INSERT OR REPLACE INTO examples VALUES (?, ?, ?, ?, ?, ?)", [*values, key_points.dump(example.ticks)])


def remove(db: Database, essay_id: int) -> bool:
    return db.execute("DELETE FROM examples WHERE essay_id = ?", [essay_id]).rowcount > 0
