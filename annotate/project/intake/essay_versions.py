"""The versions that a student handed in, each with the score that it has or had."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from annotate.files.writing import Sheet
from annotate.project.cycle import rounds
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.scorebook import PENDING, Scorebook
from annotate.store import essays, resubmissions, rulings
from annotate.store.database import Database
from annotate.store.deliveries import MACHINE
from annotate.store.essays import Entry


class Version(NamedTuple):
    """`score` is spelled out, or empty. `source` is as in the export."""

    entry: Entry
    text: str
    score: str
    source: str

    @property
    def score_in_words(self) -> str:
        if not self.score:
            return "no score"
        return f"the score {self.score}, from {'the machine' if self.source == MACHINE else 'a person'}"


def with_earlier_rulings(db: Database, ledger: Ledger) -> Ledger:
    """For the scores of earlier versions. It must not be used to count students."""
    return replace(ledger, rulings=rulings.standing(db, ledger.project.id, with_earlier=True))


def scored(db: Database, ledger: Ledger, entries: Sequence[Entry]) -> list[Version]:
    """A machine's score is held back while someone is due to read the essay, since that may be the lead."""
    if not entries:
        return []
    book, awaited = Scorebook.of_scores(db, with_earlier_rulings(db, ledger), entries), rounds.awaited(db, ledger)
    versions = []
    for entry, text in zip(entries, essays.own_texts(db, entries), strict=True):
        score = book.score(entry)
        if score.source == MACHINE and entry.rank in awaited:
            score = PENDING
        spelled = ledger.project.reported.describe(score.points) if score.points else score.code
        versions.append(Version(entry, text, spelled or "", score.source))
    return versions


def of_student(db: Database, essay_id: int) -> list[Entry]:
    """Oldest first. Of earlier versions that were erased, nothing is left to show."""
    *earlier, current = resubmissions.versions(db, essay_id)
    return [*(entry for entry in earlier if not entry.erased), current]


def sheet(db: Database, ledger: Ledger, name: str | None = None) -> Sheet:
    """Of one student, or of all who have several."""
    if name is None:
        students = sorted(set(resubmissions.current_ids(db, ledger.project.id).values()))
    else:
        students = [essays.named(db, ledger.project.id, name).id]
    entries, student_ids = [], []
    for essay_id in students:
        own = of_student(db, essay_id)
        entries += own
        student_ids += [own[-1].name] * len(own)
    rows = []
    for student_id, version in zip(student_ids, scored(db, ledger, entries), strict=True):
        status = "current" if version.entry.name == student_id else "superseded"
        rows.append([version.entry.name, student_id, status, version.score or None, version.source, version.text])
    return Sheet(["essay_id", "student_id", "status", "score", "source", "essay"], rows, ["score"])
