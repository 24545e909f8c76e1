"""Every student with their score on each item, and their total."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache

from annotate.domain import MACHINE, Project, meaning, spelled
from annotate.engine.planning.total_decisions import TotalDecisions
from annotate.files import Cell, Sheet
from annotate.files.answers import short_name
from annotate.services.changes import AssessmentEdit
from annotate.services.exams import roll
from annotate.services.exams.creating import OUR_COLUMNS
from annotate.services.exports import grades
from annotate.services.reads import PENDING, Ledger, Scorebook, decisions, scorebook
from annotate.store import Database, Store, essays, exams, projects, rulings
from annotate.store.exams import Exam

BLANK, NO_SCORE, WAITING = "blank", "no score", "pending"


@dataclass
class Line:
    """One student. `missing` says of each item that has no ordinary score why not. `total` is None if one counts."""

    scores: list[str | None] = field(default_factory=list)
    total: Decimal | None = Decimal(0)
    missing: list[str] = field(default_factory=list)
    by_machine: int = 0

    @property
    def spelled_total(self) -> str | None:
        return None if self.total is None else spelled(self.total)

    def add(self, score: str | None, worth: Decimal | None, why: str = "") -> None:
        self.scores.append(score)
        self.total = None if self.total is None or worth is None else self.total + worth
        self.missing += [why] if why else []


def lines(store: Store, exam_id: int) -> dict[str, Line]:
    """By student, in input order, for someone to take away."""
    while True:
        with store.reading() as db:
            unnoted = [item for item in projects.of_exam(db, exam_id) if item.is_settled and not item.is_out]
            if not unnoted or store.is_read_only:
                return by_student(db, exam_id)
        for item in unnoted:
            scorebook.note_as_out(store, item)


@contextmanager
def asking(edit: AssessmentEdit) -> Iterator[None]:
    """Around a change that may move totals."""
    before = _totals(edit.db, edit.exam.id) if any(item.project.is_out for item in edit.items) else {}
    yield
    if before and (moved := scorebook.moves_between(before, _totals(edit.db, edit.exam.id))):
        edit.ask(f"Students whose total would change: {len(moved):,}.", [scorebook.MOVE_COLUMNS, *moved])
        edit.tell(f"Students whose total changed: {len(moved):,}.")


def _totals(db: Database, exam_id: int) -> scorebook.Scores:
    return {name: spelled(line.total) for name, line in by_student(db, exam_id).items() if line.total is not None}


def by_student(db: Database, exam_id: int) -> dict[str, Line]:
    exam, items = exams.get(db, exam_id), projects.of_exam(db, exam_id)
    students = roll.students(db, exam, items)
    found = {student.name: Line() for student in students}
    for item in items:
        _add_item(db, item, found, exam.missing_is_lowest)
    for name, weight in exam.scored_items.items():
        for student in students:
            if name in student.scores:
                found[student.name].add(spelled(student.scores[name]), weight * student.scores[name])
            else:
                found[student.name].add(
                    None, Decimal(0) if exam.missing_is_lowest else None, f"{short_name(name)}: {NO_SCORE}"
                )
    return found


def worth_of(project: Project) -> Callable[[tuple[int, ...]], Decimal]:
    """What an answer with these points adds to the total."""
    return cache(
        lambda points: (
            roll.item_of(project).weight * Decimal((project.reported.overall(points) or "").replace(",", "."))
        )
    )


def possible(db: Database, exam: Exam, items: Sequence[Project]) -> tuple[Decimal, Decimal]:
    """The lowest total, and the highest. An item from elsewhere counts up to the best score that anyone has on it."""
    lowest = highest = Decimal(0)
    for item in items:
        worth, traits = worth_of(item), item.reported.traits
        lowest += worth((0,) * len(traits))
        highest += worth(tuple(len(trait.scale) - 1 for trait in traits))
    students = exams.students(db, exam.id)
    for name, weight in exam.scored_items.items():
        highest += weight * max(student.scores.get(name, Decimal(0)) for student in students)
    return lowest, highest


def marks_of(exam: Exam) -> list[float]:
    return [float(meaning(mark)) for mark in exam.pass_marks.marks]


def _chances(db: Database, exam: Exam) -> dict[str, float]:
    """By student with a total, that another reading would put them across a pass mark."""
    whole = roll.Roll.load(db, exam.id, as_settled=True)
    has_total, sitting = whole.with_totals()
    names = [student.name for student, inside in zip(whole.students, has_total, strict=True) if inside]
    return dict(zip(names, TotalDecisions(sitting, marks_of(exam), scorers=True).chance.round(3).tolist(), strict=True))


def _add_item(db: Database, project: Project, found: dict[str, Line], missing_is_lowest: bool) -> None:
    entries = essays.entries(db, project.id)
    book, by_name = Scorebook.of_scores(db, Ledger.load(db, project), entries), {entry.name: entry for entry in entries}
    name, overall, worth = project.short_name, cache(project.reported.overall), worth_of(project)
    lowest = worth((0,) * len(project.trait_ids)) if missing_is_lowest else None
    for student, line in found.items():
        entry = by_name.get(student)
        score = book.score(entry) if entry else PENDING
        ruling = book.ledger.rulings.get(entry.id) if entry else None
        if score.points:
            line.add(
                overall(score.points),
                worth(score.points),
                f"{name}: {BLANK}" if ruling and ruling.kind == rulings.BLANK else "",
            )
            line.by_machine += score.source == MACHINE
        elif score.code or entry is None or entry.is_blank:
            line.add(None, lowest, f"{name}: {score.code or BLANK}")
        else:
            line.add(None, None, f"{name}: {WAITING}")


def sheet(store: Store, exam_id: int, with_text: bool = False) -> Sheet:
    found = lines(store, exam_id)
    with store.reading() as db:
        exam, items = exams.get(db, exam_id), projects.of_exam(db, exam_id)
        others = roll.columns_of(db, exam, items, found)
        has_totals = any(line.total is not None for line in found.values())
        chances = _chances(db, exam) if exam.pass_marks and has_totals else {}
        answers = {f"{item.short_name} answer": _texts(db, item) for item in items if with_text}
    names, about = [*(item.short_name for item in items), *exam.scored_items], exam.layout.about_students
    rows: list[list[Cell]] = []
    for student, line in found.items():
        row: list[Cell] = [student, *line.scores, line.spelled_total, "; ".join(line.missing), line.by_machine]
        row += [None if line.total is None else chances.get(student)] * bool(exam.pass_marks)
        row += [others.get(student, {}).get(heading, "") for heading in about]
        rows.append([*row, *(texts.get(student, "") for texts in answers.values())])
    ours = [OUR_COLUMNS[0], *names, *OUR_COLUMNS[1:], *[decisions.COLUMN] * bool(exam.pass_marks)]
    return Sheet([*ours, *grades.apart(list(about), [*ours, *answers]), *answers], rows, [*names, "total"])


def _texts(db: Database, item: Project) -> dict[str, str]:
    entries = essays.entries(db, item.id)
    return dict(zip((entry.name for entry in entries), essays.own_texts(db, entries), strict=True))
