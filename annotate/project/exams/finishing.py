"""One freeze and one audit for all of a test's items."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotate.errors import AnnotateError
from annotate.project.changes import AssessmentEdit, Edit
from annotate.project.delivering import auditing, freezing
from annotate.project.exams import roll
from annotate.project.reads.ledger import Ledger
from annotate.store import essays, exams
from annotate.store.database import Database


@dataclass(frozen=True)
class Draw:
    """The audit's students as they would be, and the answers that each item would add to its own audit."""

    students: Sequence[str]
    items: Sequence[auditing.Draw]


def freeze(edit: AssessmentEdit) -> None:
    learning = [item for item in _scorable(edit) if not item.project.is_frozen]
    if not learning:
        raise AnnotateError("The test is frozen already.")
    for item in learning:
        try:
            freezing.freeze(item)
        except AnnotateError as error:
            raise AnnotateError(f"{item.project.short_name}: {error} Nothing was frozen.") from None
    edit.tell(f"Froze the test {edit.exam.name!r}.")


def reopen(edit: AssessmentEdit) -> None:
    stopped = [item for item in edit.items if not item.project.is_learning]
    if not stopped:
        raise AnnotateError("The test is not frozen, and its models are still learning.")
    for item in stopped:
        freezing.reopen(item)
    audit = " Its audit no longer counts." if edit.exam.audit else ""
    edit.tell(f"Reopened the test {edit.exam.name!r}, so the models learn again.{audit}")
    if any(item.project.is_out for item in stopped):
        edit.tell(freezing.STAYING)


def draw(db: Database, exam_id: int, size: int) -> Draw:
    """Any student may be drawn, also one whose answers were all read: the audit is of the totals as delivered."""
    exam, items = exams.get(db, exam_id), roll.scorable(db, exam_id)
    if not all(item.is_frozen or item.is_settled for item in items):
        raise AnnotateError(auditing.TOO_EARLY)
    drawn = set(exam.audit)
    free = [student.name for student in roll.students(db, exam, items) if student.name not in drawn]
    least, most = max(len(drawn), 1), len(drawn) + len(free)
    if not least <= size <= most:
        raise AnnotateError(f"The audit can have {least:,} to {most:,} students: it cannot shrink.")
    rng = np.random.default_rng([exam.seed, sum(map(auditing.freeze_number, items)), len(drawn)])
    students, by_item = [*exam.audit, *(free[at] for at in rng.permutation(len(free))[: size - len(drawn)])], []
    for item in items:
        ranks = {entry.name: entry.rank for entry in essays.entries(db, item.id)}
        own = [rank for name in students if (rank := ranks.get(name)) is not None]
        by_item.append(auditing.draw_of(db, Ledger.load(db, item), own))
    return Draw(students, by_item)


def audit(edit: AssessmentEdit, drawn: Draw, read_twice: float) -> None:
    items = _scorable(edit)
    if [item.project.id for item in items] != [own.ledger.project.id for own in drawn.items]:
        raise AnnotateError("The test changed meanwhile. Try again.")
    for item, own in zip(items, drawn.items, strict=True):
        auditing.add(item, own, read_twice)
    exams.set_audit(edit.db, edit.exam.id, drawn.students)
    answers = sum(len(own.ranks) for own in drawn.items)
    edit.tell(
        f"The audit has {len(drawn.students):,} students. New answers to read, which the machine scored: {answers:,}."
    )


def _scorable(edit: AssessmentEdit) -> list[Edit]:
    ids = {item.id for item in roll.scorable(edit.db, edit.exam.id)}
    return [item for item in edit.items if item.project.id in ids]
