"""The essays that have no score yet: why not, and what finishes each."""

from dataclasses import dataclass
from enum import Enum

from annotate.project.reads.ledger import Ledger
from annotate.project.reads.scorebook import PENDING, Scorebook
from annotate.store import essays, flags, queue, versions
from annotate.store.database import Database
from annotate.store.essays import Entry


class Reason(Enum):
    BLANK = "It is blank. Give all blanks the lowest score or a code."
    ERASED = "It was erased before it had a score. Regrade it to give it one."
    UNFINISHED = "It waits for a second read, or for you to settle it."
    QUEUED = "It waits in the review queue."
    HELD = "A flag holds it. Have it read, or release it to the machine."
    MACHINE = "The machine has not scored and checked it yet."


@dataclass(frozen=True)
class Pending:
    """Those that wait only for the machine may be a whole pool, so they are counted and not listed."""

    entries: dict[Reason, list[Entry]]
    for_machine: int

    def students(self, reason: Reason) -> int:
        return self.for_machine if reason is Reason.MACHINE else len(self.entries[reason])

    def ranks(self, reason: Reason) -> set[int]:
        return {entry.rank for entry in self.entries[reason] if entry.rank is not None}

    @property
    def total(self) -> int:
        return sum(map(self.students, Reason))


def reason_for(book: Scorebook, entry: Entry) -> Reason | None:
    """None for an essay that has its score."""
    if book.score(entry) != PENDING:
        return None
    if entry.erased:
        return Reason.ERASED
    if entry.rank is None:
        return Reason.BLANK
    if book.ledger.case_of(entry):
        return Reason.UNFINISHED
    if entry.rank in book.queued:
        return Reason.QUEUED
    return Reason.HELD if book.is_held_by_flag(entry.rank) else Reason.MACHINE


def load(db: Database, ledger: Ledger) -> Pending:
    project_id, frontier = ledger.project.id, machine_frontier(db, ledger)
    read_beyond = {rank for rank in ledger.begun if rank >= frontier}
    entries = exceptions(db, ledger, ledger.unfinished | read_beyond)
    book = Scorebook.load(db, ledger, entries)
    found: dict[Reason, list[Entry]] = {reason: [] for reason in Reason}
    for entry in entries:
        if reason := reason_for(book, entry):
            found[reason].append(entry)
    listed_beyond = sum(entry.rank is not None and entry.rank >= frontier and not entry.erased for entry in entries)
    ordinary = essays.count_from(db, project_id, frontier) - listed_beyond
    return Pending(found, ordinary + len(found.pop(Reason.MACHINE)))


def machine_frontier(db: Database, ledger: Ledger) -> int:
    """Below this rank, an essay that is no exception has the machine's score. From it on, such an essay is pending."""
    project, version = ledger.project, versions.delivered(db, ledger.project.id)
    scored = versions.scored_up_to(db, version.id) if version else 0
    return min(scored, project.screened) if project.holds_flagged else scored


def exceptions(db: Database, ledger: Ledger, ranks: set[int]) -> list[Entry]:
    """The essays of these ranks, and all whose score rests on something else than reads and the machine."""
    project = ledger.project
    held = flags.unreleased(db, project.id) if project.holds_flagged else set()
    found = [
        *essays.with_ranks(db, project.id, ranks | held | queue.ranks(db, project.id)),
        *essays.without_text(db, project.id),
        *essays.by_id(db, list(ledger.rulings)),
    ]
    return sorted(set(found))
