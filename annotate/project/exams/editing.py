"""One person's change to a test, in one transaction. It is made of an edit of each item."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from annotate.project import changes
from annotate.project.changes import UNCHANGED, Change, Consent, Edit
from annotate.store import events, exams, projects
from annotate.store.database import Database, Store
from annotate.store.exams import Exam


@dataclass
class ExamEdit:
    """`exam` is as it was before. What the items' edits say goes to their logs, and not to the person."""

    db: Database
    exam: Exam
    items: list[Edit]
    said: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, db: Database, exam_id: int, actor: str, consent: Consent = False) -> "ExamEdit":
        return cls(
            db, exams.get(db, exam_id), [Edit(db, item, actor, consent) for item in projects.of_exam(db, exam_id)]
        )

    def make(self, change: Change, action: str) -> None:
        """Every item may refuse it, and logs it. What follows from it is set off once."""
        for item in self.items:
            changes.check(item.project, change)
            events.add(self.db, item.project.id, item.actor, action)
        min(self.items, key=lambda item: not item.project.is_learning).make(change)
        self.said.append(action)

    def tell(self, remark: str) -> None:
        self.said.append(remark)

    @property
    def outcome(self) -> str:
        return " ".join(self.said) or UNCHANGED


@contextmanager
def editing(store: Store, exam_id: int, actor: str, consent: Consent = False) -> Iterator[ExamEdit]:
    with store.writing() as db:
        yield ExamEdit.of(db, exam_id, actor, consent)
