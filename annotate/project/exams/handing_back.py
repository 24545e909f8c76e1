"""A test's totals on their way back: as grades for the gradebook, and on a page for each student."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from annotate.errors import AnnotateError, option
from annotate.files.answers import short_name
from annotate.project.exams import roll, totals
from annotate.project.outputs import feedback_pages, student_comments, upload_names
from annotate.project.outputs.feedback_pages import Page, Section
from annotate.project.outputs.gradebook import Choices, Scored, Scoresheet
from annotate.project.outputs.student_comments import Comments
from annotate.project.reads.scorebook import delivered
from annotate.rubric import meaning, spelled
from annotate.store import essays, exams, gradebook_grades, projects
from annotate.store.database import Database, Store
from annotate.store.exams import Exam
from annotate.store.gradebook_grades import TEST_TOTAL
from annotate.store.projects import Project
from annotate.store.roster import Student


def scoresheet(store: Store, exam_id: int, choices: Choices) -> Scoresheet:
    if choices.trait:
        raise AnnotateError(f"A test's grade is its total, so leave out {option('trait')}.", "trait")
    lines = totals.lines(store, exam_id)
    with store.reading() as db:
        exam, items = exams.get(db, exam_id), projects.of_exam(db, exam_id)
        students, answer_ids = _students(db, exam, items, list(lines)), _first_answers(db, items)
        lowest, highest = _ends(db, exam, items, choices.total_out_of)
    comments = _comments(store, items) if choices.with_comments else {}
    scored = [
        Scored(
            student,
            answer_ids.get(student.id),
            line.spelled_total,
            False,
            line.by_machine > 0,
            comments.get(student.id),
        )
        for student, line in zip(students, lines.values(), strict=True)
    ]
    possible = sorted({lowest, highest, *(line.total for line in lines.values() if line.total is not None)})
    may_go_higher = any(exam.scored_items.values()) and not choices.total_out_of
    is_numbered = exam.layout.id_column is None
    return Scoresheet(exam.name, TEST_TOTAL, scored, is_numbered, list(map(spelled, possible)), False, may_go_higher)


def pages(store: Store, exam_id: int) -> Iterator[Page]:
    lines = totals.lines(store, exam_id)
    with store.reading() as db:
        exam, items = exams.get(db, exam_id), projects.of_exam(db, exam_id)
        students, answer_ids = _students(db, exam, items, list(lines)), _first_answers(db, items)
        grades = {id_: own for item in items for id_, own in gradebook_grades.of_project(db, item.id).items()}
        out_of = "" if any(exam.scored_items.values()) else f" out of {spelled(_ends(db, exam, items, None)[1])}"
    sections: dict[str, list[Section]] = {name: [] for name in lines}
    for item in items:
        title = _title(item.short_name, roll.item_of(item).weight)
        for page in feedback_pages.pages(store, item):
            sections.setdefault(page.student.id, []).append(page.sections[0]._replace(item=title))
    for student, file_name in zip(students, upload_names.file_names(students), strict=True):
        line = lines[student.id]
        summary = [f"Total: {line.spelled_total}{out_of}" if line.spelled_total else "You have no total yet."]
        for grade in grades.get(answer_ids.get(student.id, 0), []):
            if (grade.trait, grade.score) == (TEST_TOTAL, line.spelled_total):
                summary.append(f"Grade in the gradebook: {grade.grade}")
        for (name, weight), score in zip(exam.scored_items.items(), line.scores[len(items) :], strict=True):
            summary.append(f"{_title(short_name(name), weight)}: {score or totals.NO_SCORE}")
        if line.missing and exam.missing_is_lowest:
            summary.append("An answer that is missing counts as the lowest score.")
        yield Page(student, file_name, sections[student.id], summary)


def _title(name: str, weight: Decimal) -> str:
    return name if weight == 1 else f"{name} (counts {spelled(weight)} times)"


def _students(db: Database, exam: Exam, items: Sequence[Project], names: Sequence[str]) -> list[Student]:
    columns = roll.columns_of(db, exam, items, names)
    return [Student(name, None, columns.get(name, {})) for name in names]


def _first_answers(db: Database, items: Sequence[Project]) -> dict[str, int]:
    """By student, the answer with which their grade is kept."""
    return {entry.name: entry.id for item in reversed(items) for entry in essays.entries(db, item.id)}


def _ends(db: Database, exam: Exam, items: Sequence[Project], stated: str | None) -> tuple[Decimal, Decimal]:
    """The lowest total, and the highest. An item from elsewhere counts up to the best score that anyone has on it."""
    lowest = highest = Decimal(0)
    for item in items:
        worth, traits = totals.worth_of(item), item.reported.traits
        lowest += worth((0,) * len(traits))
        highest += worth(tuple(len(trait.scale) - 1 for trait in traits))
    students = exams.students(db, exam.id)
    for name, weight in exam.scored_items.items():
        highest += weight * max(student.scores.get(name, Decimal(0)) for student in students)
    number = meaning(stated) if stated else highest
    if not isinstance(number, Decimal) or number < highest:
        raise AnnotateError(f"The highest total must be a number, and at least {spelled(highest)}.", "total_out_of")
    return lowest, number


def _comments(store: Store, items: Sequence[Project]) -> Mapping[str, Comments]:
    """By student. Each begins with the name of its item."""
    by_student: dict[str, Comments] = {}
    for item in items:
        with delivered(store, item.id) as (db, book, entries):
            for entry, written in zip(entries, student_comments.by_student(db, book, entries), strict=True):
                standing, lines_ever = by_student.setdefault(entry.name, Comments([], set()))
                standing += [f"{item.short_name}: {comment.strip()}" for comment in written.standing]
                lines_ever |= written.lines_ever | {f"{item.short_name}: {line}" for line in written.lines_ever}
    return by_student
