"""One table for all of a test's items: of scores, of late students, or of scores from elsewhere."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial

from annotate.domain import Project, plain
from annotate.engine import sampling
from annotate.errors import AnnotateError, option
from annotate.files import Row, Sheet, Source, Table, answers, quizzes
from annotate.files.answers import AnswerFile
from annotate.files.columns import Habits
from annotate.files.essays import is_blank
from annotate.files.reading import read_export
from annotate.files.scores import ScoreFile, scores_of
from annotate.files.writing import ITEM
from annotate.services import changes
from annotate.services.changes import AssessmentEdit
from annotate.services.exams import roll, totals
from annotate.services.exams.creating import scores_in
from annotate.services.intake import late_essays
from annotate.services.intake.late_essays import Added, Arrival
from annotate.services.intake.resubmissions import Choice
from annotate.services.receipts import FIRST_ROWS, Doubt
from annotate.services.scoring import by_file, matching
from annotate.services.scoring.by_file import Recorded
from annotate.store import Database, exams, projects, uploads
from annotate.store.exams import Exam, Student

# By project, its scores and the essays that they are for.
Matched = Mapping[int, tuple[ScoreFile, Sequence[matching.Row]]]


def read_scores(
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
    habits = Habits(exam.layout.id_column, (), (*_about_students(exam, table), ITEM))
    item_at = table.named([ITEM]) or table.named([plain(exam.layout.item_column or ITEM)])
    if item_at:
        own = _by_rows(table, item_at[0], items) or dict.fromkeys(items, table)
        return {
            items[name].id: scores_of(rows, items[name].rubric, id_column, score_columns, adjudicating, habits)
            for name, rows in own.items()
        }
    points = {table.columns[at]: table.columns[own] for at, own in quizzes.points_columns(table).items()}
    return {
        item.id: scores_of(table, item.rubric, id_column, [points.get(heading, heading)], adjudicating, habits)
        for item, heading in _by_columns(table, exam, items, id_column)
    }


def _about_students(exam: Exam, table: Table) -> list[str]:
    """A quiz's report has a column `score` of its own, which must not hide the one in our batch."""
    is_a_batch = {"essay_id", ITEM} <= set(table.columns) and exam.layout.id_column != "essay_id"
    ours = ("score", "points") if is_a_batch else ()
    return [name for name in exam.layout.about_students if plain(name) not in ours]


def _by_rows(table: Table, at: int, items: Mapping[str, Project]) -> dict[str, Table]:
    rows: dict[str, list[Row]] = {}
    name_of = cache(partial(roll.item_named, items=roll.in_full(items)))
    for row in table.rows():
        try:
            rows.setdefault(name_of(row.cells[at]), []).append(row)
        except AnnotateError as error:
            raise AnnotateError(f"{table.source.name}, row {row.number}: t{str(error)[1:]}") from None
    return {name: replace(table, rows=own.__iter__) for name, own in rows.items()}


def _by_columns(
    table: Table, exam: Exam, items: Mapping[str, Project], id_column: str | None
) -> list[tuple[Project, str]]:
    found = {name: heading for heading in table.columns if (name := roll.by_heading(heading, roll.in_full(items)))}
    if not found:
        raise table.source.error(
            f"scores for the test {exam.name!r} need a column {ITEM!r}, or a column for each of "
            f"{answers.listing(list(items))}. For one item's scores, name it with {option('item')}"
        )
    lacking = [name for name in items if name not in found]
    answers.refuse_misnamed(table, exam.layout, lacking, [*found.values(), id_column])
    return [(items[name], heading) for name, heading in found.items()]


def record_scores(edit: AssessmentEdit, matched: Matched, scorer: str) -> Recorded:
    """Store all the scores as one upload, or none."""
    made, number = {}, None
    for item in edit.items:
        file, rows = matched.get(item.project.id, (None, []))
        if file and not all(mark.is_empty for mark in file.marks):
            part = by_file.record(item, file, rows, scorer, is_of_a_test=True, part_of=number)
            made[item.project.short_name], number = part, number or part.upload
    if not made:
        raise AnnotateError(f"{next(iter(matched.values()))[0].name} has no scores in it.")
    counts = [f"{item}: {own.counts}" for item, own in made.items()]
    shown = [[row[0], item, row[1]] for item, own in made.items() for row in own.first_rows.rows][:FIRST_ROWS]
    doubts = [Doubt(f"{item}: {doubt.text}", doubt.grave) for item, own in made.items() for doubt in own.doubts]
    columns = " ".join(dict.fromkeys(own.columns for own in made.values()))
    tally = sum((own.tally for own in made.values()), Counter[str]())
    first_rows = Sheet(["Essay", "Item", "Score"], shown)
    return Recorded(columns, "\n".join(counts), first_rows, doubts, number, tally=tally)


@dataclass(frozen=True)
class Newcomers:
    """`arrivals` are by project. `students` are those who are new, or whose scores from elsewhere are."""

    file: AnswerFile
    arrivals: Mapping[int, Arrival]
    students: list[Student]
    receipt: Added


def arrival(db: Database, exam_id: int, source: Source, choice: Choice, id_column: str | None = None) -> Newcomers:
    """The table is read as the test's first was. It may lack items, and may have students who are there already."""
    exam, items = exams.get(db, exam_id), {each.short_name: each for each in projects.of_exam(db, exam_id)}
    layout = exam.layout
    if layout.id_column is None:
        raise AnnotateError("This test's students have no ids, so late ones cannot be told from them. Make a new test.")
    layout = replace(layout, id_column=id_column or layout.id_column)
    source = late_essays.like_the_first(list(items.values()), source)
    table = read_export(source, layout.headings)
    by_heading = {each.headings.text: name for name, each in items.items() if each.headings}
    if not layout.item_column:
        wanted = [*by_heading, *layout.scored]
        lacking = [name for name in wanted if not table.named([plain(name)])]
        answers.refuse_misnamed(table, layout, lacking)
        if lacking == wanted:
            raise source.error(f"it needs a column for one of {answers.listing(wanted)}, and has {table.listing()}")
        table, layout = answers.with_empty_columns(table, lacking), replace(layout, text_columns=tuple(by_heading))
    file = AnswerFile.of(table, layout, needs_all=False)
    file = replace(
        file, scores={roll.item_named(name, list(exam.scored_items)): own for name, own in file.scores.items()}
    )
    known, arrivals = {each.name: each.scores for each in exams.students(db, exam_id)}, {}
    for heading, own in file.items.items():
        item = items[
            roll.item_named(heading, roll.in_full(items))
            if layout.item_column
            else by_heading[roll.item_named(heading, list(by_heading))]
        ]
        # An empty cell takes no answer away.
        given = [each for each in own.essays if each.id not in known or not is_blank(each.text) or each.faults]
        if given:
            arrivals[item.id] = late_essays.arrival(db, item.id, replace(own, essays=given), choice)
    students = [Student(name, sampling.late_place(name, exam.seed), scores_in(file)(name)) for name in file.students]
    students = [
        each for each in students if each.name not in known or not each.scores.items() <= known[each.name].items()
    ]
    by_name = {name: arrivals[item.id] for name, item in items.items() if item.id in arrivals}
    receipt = _receipt(file, by_name, students, known)
    new = [each for each in students if each.name not in known]
    gaps = [name for name in items if new and name not in by_name]
    gaps += [name for name in exam.scored_items if any(name not in each.scores for each in new)]
    if gaps:
        outcome = "That counts as the lowest score" if exam.missing_is_lowest else "They get no total"
        doubt = Doubt(f"New students have nothing for {answers.listing(gaps)}. {outcome} until you add it.")
        receipt = replace(receipt, doubts=[*receipt.doubts, doubt])
    return Newcomers(file, arrivals, students, receipt)


def _receipt(
    file: AnswerFile, arrivals: Mapping[str, Arrival], students: list[Student], known: Mapping[str, object]
) -> Added:
    new = sum(student.name not in known for student in students)
    counts = [f"New students: {new:,}."]
    if len(students) > new:
        counts.append(f"Students whose scores from elsewhere are added or changed: {len(students) - new:,}.")
    if taken := {each.id for item in arrivals.values() for each in item.changed if each.id in item.replaces}:
        counts.append(f"Students whose resubmissions are taken: {len(taken):,}.")
    own = {answers.short_name(name): each.receipt for name, each in arrivals.items()}
    doubts = [
        *map(Doubt, file.warnings),
        *(Doubt(f"{name}: {doubt.text}") for name, each in own.items() for doubt in each.doubts),
    ]
    changed = [resubmission for each in arrivals.values() for resubmission in each.changed]
    sheet = Sheet(["Item", "What it gets"], [[name, each.counts] for name, each in own.items()])
    return Added(file.columns, " ".join(counts), sheet, doubts, resubmitted=changed)


def add(edit: AssessmentEdit, new: Newcomers) -> Added:
    """All of it is one upload."""
    db, first = edit.db, edit.items[0]
    known = {student.name: student.scores for student in exams.students(db, edit.exam.id)}
    changed = {
        name: {item: (known[name].get(item), score) for item, score in scores.items()}
        for name, _, scores in new.students
        if name in known
    }
    is_replacing = any(before not in (None, after) for own in changed.values() for before, after in own.values())
    if is_replacing and any(item.project.is_frozen for item in edit.items):
        raise AnnotateError("The test is frozen. Reopen it to change a score from elsewhere.")
    number = None
    for item in edit.items:
        if item.project.id in new.arrivals:
            number = late_essays.add(item, new.arrivals[item.project.id], part_of=number).upload or number
    if changed and not number:
        number = uploads.add(db, first.project, uploads.ESSAYS, new.file.name, "", first.actor)
        uploads.finish(db, number, new.receipt.counts)
    with totals.asking(edit) if changed else nullcontext():
        exams.put_students(db, edit.exam.id, new.students)
    if new.students:
        edit.make(changes.TOTAL, f"Added {new.file.name} to the test. {new.receipt.counts}")
    if number:
        uploads.note_scored_elsewhere(db, number, changed)
    return replace(new.receipt, upload=number)
