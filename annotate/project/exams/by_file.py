"""The scores of all a test's items in one table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from annotate.errors import AnnotateError, option
from annotate.files import answers
from annotate.files.reading import read_export
from annotate.files.score_columns import Habits
from annotate.files.scores import ScoreFile, scores_of
from annotate.files.source import Source
from annotate.files.table import Row, Table
from annotate.files.writing import ITEM, Sheet
from annotate.project.changes import AssessmentEdit
from annotate.project.exams import by_item
from annotate.project.receipts import FIRST_ROWS, Doubt
from annotate.project.scoring import by_file, matching
from annotate.project.scoring.by_file import Recorded
from annotate.rubric import plain
from annotate.store import exams, projects, uploads
from annotate.store.database import Database
from annotate.store.exams import Exam
from annotate.store.projects import Project

# By project, its scores and the essays that they are for.
Matched = Mapping[int, tuple[ScoreFile, Sequence[matching.Row]]]


def read(
    db: Database,
    exam_id: int,
    source: Source,
    id_column: str | None,
    score_columns: Sequence[str | None],
    adjudicating: bool,
) -> dict[int, ScoreFile]:
    """By project, from a table with a row for each answer, or with a column for each item."""
    exam, items = exams.get(db, exam_id), {each.short_name: each for each in projects.of_exam(db, exam_id)}
    table = read_export(source, [id_column, ITEM, exam.layout.id_column, *score_columns, *items])
    if table.named(["machinescored"]):
        raise source.error("this is a test's export, which has the machine's scores too. Record a batch, or regrade")
    habits = Habits(exam.layout.id_column, (), (*exam.layout.about_students, ITEM))
    item_at = table.named([ITEM]) or table.named([plain(exam.layout.item_column or ITEM)])
    if item_at:
        own = _by_rows(table, item_at[0], items) or dict.fromkeys(items, table)
        return {
            items[name].id: scores_of(rows, items[name].rubric, id_column, score_columns, adjudicating, habits)
            for name, rows in own.items()
        }
    return {
        item.id: scores_of(table, item.rubric, id_column, [heading], adjudicating, habits)
        for item, heading in _by_columns(table, exam, items, id_column)
    }


def _by_rows(table: Table, at: int, items: Mapping[str, Project]) -> dict[str, Table]:
    rows: dict[str, list[Row]] = {}
    name_of = cache(partial(by_item.named, items=by_item.in_full(items)))
    for row in table.rows():
        try:
            rows.setdefault(name_of(row.cells[at]), []).append(row)
        except AnnotateError as error:
            raise AnnotateError(f"{table.source.name}, row {row.number}: t{str(error)[1:]}") from None
    return {name: replace(table, rows=own.__iter__) for name, own in rows.items()}


def _by_columns(
    table: Table, exam: Exam, items: Mapping[str, Project], id_column: str | None
) -> list[tuple[Project, str]]:
    found = {
        name: heading for heading in table.columns if (name := by_item.by_heading(heading, by_item.in_full(items)))
    }
    if not found:
        raise table.source.error(
            f"scores for the test {exam.name!r} need a column {ITEM!r}, or a column for each of "
            f"{answers.listing(list(items))}. For one item's scores, name it with {option('item')}"
        )
    lacking = [name for name in items if name not in found]
    answers.refuse_misnamed(table, exam.layout, lacking, [*found.values(), id_column])
    return [(items[name], heading) for name, heading in found.items()]


def record(edit: AssessmentEdit, matched: Matched, scorer: str) -> Recorded:
    """Store all the scores as one upload, or none."""
    made = {}
    for item in edit.items:
        file, rows = matched.get(item.project.id, (None, []))
        if file and not all(mark.is_empty for mark in file.marks):
            made[item.project.short_name] = by_file.record(item, file, rows, scorer, is_of_a_test=True)
    if not made:
        raise AnnotateError(f"{next(iter(matched.values()))[0].name} has no scores in it.")
    parts = [receipt.upload for receipt in made.values() if receipt.upload]
    uploads.join(edit.db, parts)
    counts = [f"{item}: {own.counts}" for item, own in made.items()]
    shown = [[row[0], item, row[1]] for item, own in made.items() for row in own.first_rows.rows][:FIRST_ROWS]
    doubts = [Doubt(f"{item}: {doubt.text}", doubt.grave) for item, own in made.items() for doubt in own.doubts]
    columns = " ".join(dict.fromkeys(own.columns for own in made.values()))
    tally = sum((own.tally for own in made.values()), Counter[str]())
    first_rows = Sheet(["Essay", "Item", "Score"], shown)
    return Recorded(columns, "\n".join(counts), first_rows, doubts, min(parts, default=None), tally=tally)
