"""What each student was last given in a gradebook, so that their feedback page can say the same."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from annotate.store.database import Database

# In place of a trait, for a grade that was made from a test's total. It is kept with one of the student's answers.
TEST_TOTAL = "(the test's total)"


class Grade(NamedTuple):
    """It was made from this `score` of the `trait`, which is empty for an essay's one score or its total."""

    essay_id: int
    trait: str
    score: str
    grade: str


def put(db: Database, grades: Iterable[Grade]) -> None:
    sql = "INSERT OR REPLACE INTO gradebook_grades SELECT id, ?2, ?3, ?4 FROM essays WHERE id = ?1"
    db.conn.executemany(sql, grades)


def of_project(db: Database, project_id: int) -> dict[int, list[Grade]]:
    """By essay."""
    sql = """SELECT essay_id, trait, score, grade FROM essays CROSS JOIN gradebook_grades ON essay_id = essays.id
             WHERE project_id = ? ORDER BY essay_id, trait"""
    by_essay = defaultdict(list)
    for grade in map(Grade._make, db.execute(sql, [project_id])):
        by_essay[grade.essay_id].append(grade)
    return dict(by_essay)
