"""What comes of a test's totals: how the students did, their grades, and a page for each."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from math import ceil

import numpy as np

from annotate.domain import Project, meaning, spelled
from annotate.engine.planning.estimates import TotalResults
from annotate.engine.planning.sitting import Sitting
from annotate.errors import AnnotateError, option
from annotate.files.answers import short_name
from annotate.files.quizzes import without_id
from annotate.requests.assessment import Grading
from annotate.services.exams import roll, totals
from annotate.services.exams.roll import Roll
from annotate.services.exports import student_comments, student_page
from annotate.services.exports.gradebook import Scored, Scoresheet
from annotate.services.exports.results import Summary
from annotate.services.exports.student_comments import Comments
from annotate.services.exports.student_page import Page, Section
from annotate.services.reads import subgroups
from annotate.services.reads.scorebook import delivered
from annotate.services.reads.subgroups import ALL
from annotate.store import Database, Store, deliveries, essays, exams, projects
from annotate.store.deliveries import TEST_TOTAL
from annotate.store.exams import Exam
from annotate.store.roster import Student

# With more totals than this, the distribution has bands of several.
MAX_BANDS = 31


def summary(db: Database, exam_id: int, pass_mark: str | None = None, group: str | None = None) -> Summary:
    whole = Roll.load(db, exam_id, as_settled=True)
    has_total, sitting = whole.with_totals()
    if not has_total.any():
        raise AnnotateError("No student has a total yet. Say what a missing answer counts for, or score the answers.")
    starts, labels = _bands(sitting)
    marks, is_settled = (
        whole.exam.pass_marks.marks,
        all(part.ledger.project.is_settled for part in whole.parts if part.has_model),
    )
    mark = _mark(pass_mark, sitting) if pass_mark or len(marks) != 1 else totals.marks_of(whole.exam)[0]
    found = TotalResults(sitting, starts, mark, is_settled)
    names = [student.name for student, inside in zip(whole.students, has_total, strict=True) if inside]
    members = {ALL: list(range(len(names)))} | (_groups(db, whole, names, group) if group else {})
    groups = [(name, found.of(np.isin(np.arange(len(names)), own))) for name, own in members.items()]
    return Summary(labels, [(name, result) for name, result in groups if result], int((~has_total).sum()))


def group_columns(db: Database, exam_id: int) -> list[str]:
    """The students' columns that have few enough values to be groups."""
    exam = exams.get(db, exam_id)
    rows = list(roll.columns_of(db, exam, projects.of_exam(db, exam_id)[:1], ()).values())
    most = min(subgroups.MAX_GROUPS, len(rows) / 2)
    return [name for name in exam.layout.about_students if 1 < len({row.get(name) for row in rows}) <= most]


def _groups(db: Database, whole: Roll, names: list[str], column: str) -> dict[str, list[int]]:
    heading = subgroups.heading_of(column, whole.exam.layout.about_students)
    rows = roll.columns_of(db, whole.exam, [part.ledger.project for part in whole.parts], names)
    return subgroups.of_students(heading, names, rows)


def _ends(sitting: Sitting) -> tuple[float, float]:
    """The lowest and the highest total that a student here could have."""
    lowest, highest = (
        sum((np.where(item.ranks >= 0, item.values[end], 0) for item in sitting.items), sitting.given)
        for end in (0, -1)
    )
    return float(lowest.min()), float(highest.max())


def _mark(pass_mark: str | None, sitting: Sitting) -> float | None:
    if pass_mark is None:
        return None
    number, (lowest, highest) = meaning(pass_mark), _ends(sitting)
    if not isinstance(number, Decimal):
        raise AnnotateError("The pass mark must be a number: the lowest total that passes.")
    if not min(lowest, 0) <= number <= highest:
        raise AnnotateError(f"The pass mark {pass_mark} is outside the totals, {lowest:g} to {highest:g}.")
    return float(number)


def _bands(sitting: Sitting) -> tuple[list[float], list[str]]:
    """Where each begins, and its name. Totals are counted in the largest step that they are all multiples of."""
    (lowest, highest), numbers = _ends(sitting), [sitting.given, *(item.values for item in sitting.items)]
    hundredths = np.rint(100 * np.concatenate(numbers)).astype(int)
    step = max(int(np.gcd.reduce(hundredths)), 1) / 100
    width = step * ceil((round((highest - lowest) / step) + 1) / MAX_BANDS)
    starts = np.arange(lowest, highest + step / 2, width).round(6).tolist()
    ends = [min(start + width - step, highest) for start in starts]
    return starts, [
        f"{start:g}" if end - start < step / 2 else f"{start:g} to {end:g}"
        for start, end in zip(starts, ends, strict=True)
    ]


def scoresheet(store: Store, exam_id: int, choices: Grading) -> Scoresheet:
    if choices.trait:
        raise AnnotateError(f"A test's grade is its total, so leave out {option('trait')}.", "trait")
    lines = totals.lines(store, exam_id)
    with store.reading() as db:
        exam, items = exams.get(db, exam_id), projects.of_exam(db, exam_id)
        students, answer_ids = _students(db, exam, items, list(lines)), _first_answers(db, items)
        lowest, highest = _possible_totals(db, exam, items, choices.total_out_of)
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


def pages(store: Store, exam_id: int, only: Collection[str] | None = None) -> Iterator[Page]:
    lines = {name: line for name, line in totals.lines(store, exam_id).items() if only is None or name in only}
    with store.reading() as db:
        exam, items = exams.get(db, exam_id), projects.of_exam(db, exam_id)
        students, answer_ids = _students(db, exam, items, list(lines)), _first_answers(db, items)
        grades = {id_: own for item in items for id_, own in deliveries.grades(db, item.id).items()}
        out_of = (
            "" if any(exam.scored_items.values()) else f" out of {spelled(_possible_totals(db, exam, items, None)[1])}"
        )
    sections: dict[str, list[Section]] = {name: [] for name in lines}
    for item in items:
        title = _title(without_id(item.short_name), roll.item_of(item).weight)
        for page in student_page.pages(store, item, only):
            sections.setdefault(page.student.id, []).append(page.sections[0]._replace(item=title))
    for student in students:
        line = lines[student.id]
        summary = [f"Total: {line.spelled_total}{out_of}" if line.spelled_total else "You have no total yet."]
        for grade in grades.get(answer_ids.get(student.id, 0), []):
            if (grade.trait, grade.score) == (TEST_TOTAL, line.spelled_total):
                summary.append(f"Grade in the gradebook: {grade.grade}")
        for (name, weight), score in zip(exam.scored_items.items(), line.scores[len(items) :], strict=True):
            summary.append(f"{_title(short_name(name), weight)}: {score or totals.NO_SCORE}")
        if line.missing and exam.missing_is_lowest:
            summary.append("An answer that is missing counts as the lowest score.")
        yield Page(student, sections[student.id], summary)


def _title(name: str, weight: Decimal) -> str:
    return name if weight == 1 else f"{name} (counts {spelled(weight)} times)"


def _students(db: Database, exam: Exam, items: Sequence[Project], names: Sequence[str]) -> list[Student]:
    columns = roll.columns_of(db, exam, items, names)
    return [Student(name, None, columns.get(name, {})) for name in names]


def _first_answers(db: Database, items: Sequence[Project]) -> dict[str, int]:
    """By student, the answer with which their grade is kept."""
    return {entry.name: entry.id for item in reversed(items) for entry in essays.entries(db, item.id)}


def _possible_totals(db: Database, exam: Exam, items: Sequence[Project], stated: str | None) -> tuple[Decimal, Decimal]:
    lowest, highest = totals.possible(db, exam, items)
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
