"""Tests, their students, and what the plan last made of their totals. `Verdict`'s fields are part of the format."""

import json
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from pydantic import TypeAdapter

from annotate.domain import NO_MARKS, PassMarks
from annotate.engine.planning.decisions import Wrong
from annotate.engine.planning.forecast import Range
from annotate.engine.planning.total_plan import Figures
from annotate.errors import AnnotateError
from annotate.files.answers import Layout
from annotate.store.database import Database, insert


@dataclass(frozen=True)
class Verdict:
    """For this `goal`, after so many `reads` of so many different `texts`. `needs` counts further reads.

    `no_total` counts the students who get none.
    """

    goal: float | None
    is_ready: bool
    figures: Figures | None
    random_students: int
    needs: Range
    reads: int
    texts: int
    no_total: int = 0
    pass_marks: PassMarks = NO_MARKS
    wrong: Wrong | None = None


@dataclass(frozen=True)
class Exam:
    """`scored_items` has the weight of each item that was scored elsewhere. With no `goal`, each item has its own.

    The `verdict` `is_current` until something happens that could change it.
    """

    id: int
    name: str
    seed: int
    layout: Layout
    scored_items: dict[str, Decimal]
    goal: float | None
    budget: int | None
    missing_is_lowest: bool
    verdict: Verdict | None
    is_current: bool
    audit: list[str]
    pass_marks: PassMarks

    @property
    def aims_at_total(self) -> bool:
        return self.goal is not None or bool(self.pass_marks)

    @property
    def is_shown(self) -> bool:
        """Whether the last verdict found what is now asked of the total."""
        verdict = self.verdict
        return (
            verdict is not None
            and verdict.is_ready
            and (verdict.goal, verdict.pass_marks) == (self.goal, self.pass_marks)
        )


class Student(NamedTuple):
    """`place` is in the random order, from 0 to 1. `scores` are on the items that were scored elsewhere."""

    name: str
    place: float
    scores: Mapping[str, Decimal]


_EXAM, _LAYOUT, _VERDICT = TypeAdapter(Exam), TypeAdapter(Layout), TypeAdapter(Verdict)
_HAS_ITEMS = "EXISTS (SELECT 1 FROM projects WHERE exam_id = exams.id AND ready)"


def _select(db: Database, where: str, *values: object) -> list[Exam]:
    found = []
    for row in list(db.query(f"SELECT * FROM exams WHERE {_HAS_ITEMS} AND {where} ORDER BY id", values)):
        parsed = {
            name: json.loads(row[name] or "null")
            for name in ("layout", "scored_items", "verdict", "audit", "pass_marks")
        }
        found.append(_EXAM.validate_python(row | parsed))
    return found


def every(db: Database) -> list[Exam]:
    return _select(db, "1")


def get(db: Database, exam_id: int) -> Exam:
    for exam in _select(db, "id = ?", exam_id):
        return exam
    raise AnnotateError("That test no longer exists.")


def add(db: Database, name: str, seed: int, layout: Layout, scored_items: Mapping[str, Decimal]) -> int:
    stored = {"layout": _LAYOUT.dump_json(layout).decode(), "scored_items": _as_json(scored_items)}
    return insert(db, "exams", name=name, seed=seed, created_at=time.time(), **stored)


def update(db: Database, exam_id: int, **columns: object) -> None:
    settings = ", ".join(f"{name} = ?" for name in columns)
    db.execute(f"UPDATE exams SET {settings} WHERE id = ?", [*columns.values(), exam_id])


def set_scored_items(db: Database, exam_id: int, weights: Mapping[str, Decimal]) -> None:
    update(db, exam_id, scored_items=_as_json(weights))


def set_verdict(db: Database, exam_id: int, verdict: Verdict, is_current: bool) -> None:
    update(db, exam_id, verdict=_VERDICT.dump_json(verdict).decode(), is_current=is_current)


def set_audit(db: Database, exam_id: int, names: Iterable[str]) -> None:
    update(db, exam_id, audit=json.dumps(list(names)))


def put_students(db: Database, exam_id: int, students: Iterable[Student]) -> None:
    """One who is there keeps their place, and gains or changes the scores that are given."""
    sql = """INSERT INTO exam_students (exam_id, name, place, scores) VALUES (?, ?, ?, ?)
             ON CONFLICT (exam_id, name) DO UPDATE SET scores = json_patch(scores, excluded.scores)"""
    db.conn.executemany(sql, ((exam_id, name, place, _as_json(scores)) for name, place, scores in students))


def set_scores(db: Database, exam_id: int, name: str, scores: Mapping[str, Decimal]) -> None:
    db.execute("UPDATE exam_students SET scores = ? WHERE exam_id = ? AND name = ?", [_as_json(scores), exam_id, name])


def students(db: Database, exam_id: int) -> list[Student]:
    """In input order."""
    rows = db.execute("SELECT name, place, scores FROM exam_students WHERE exam_id = ? ORDER BY id", [exam_id])
    return [
        Student(name, place, {item: Decimal(score) for item, score in json.loads(scores).items()})
        for name, place, scores in rows
    ]


def drop_students_with_no_essay(db: Database, exam_id: int) -> None:
    sql = """DELETE FROM exam_students WHERE exam_id = ?1 AND NOT EXISTS (
             SELECT 1 FROM projects CROSS JOIN essays ON project_id = projects.id
             WHERE exam_id = ?1 AND essays.name = exam_students.name)"""
    db.execute(sql, [exam_id])


def student_count(db: Database, exam_id: int) -> int:
    return db.execute("SELECT count(*) FROM exam_students WHERE exam_id = ?", [exam_id]).fetchone()[0]


def gaps(db: Database, exam: Exam) -> int:
    """The students who lack a score on an item that was scored elsewhere."""
    sql = "SELECT count(*) FROM exam_students WHERE exam_id = ? AND (SELECT count(*) FROM json_each(scores)) < ?"
    return db.execute(sql, [exam.id, len(exam.scored_items)]).fetchone()[0] if exam.scored_items else 0


def reads_by_item(db: Database, exam_id: int) -> dict[int, int]:
    """Of every kind, as `Ledger.reads_made` counts them."""
    sql = """SELECT projects.id, count(*) FROM projects CROSS JOIN reads ON project_id = projects.id
             WHERE exam_id = ? AND ready AND replaces IS NULL
             AND (upload_id IS NULL OR NOT (SELECT undone FROM uploads WHERE uploads.id = upload_id))
             GROUP BY projects.id"""
    return dict(db.execute(sql, [exam_id]).fetchall())


def item_ids(db: Database, exam_id: int) -> list[int]:
    return [row[0] for row in db.execute("SELECT id FROM projects WHERE exam_id = ? AND ready ORDER BY id", [exam_id])]


def _as_json(numbers: Mapping[str, Decimal]) -> str:
    return json.dumps({name: str(number) for name, number in numbers.items()})
