"""The essays that have no score yet: why not, and what finishes each."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from annotate.project.reads.ledger import Ledger
from annotate.project.reads.scorebook import PENDING, Scorebook
from annotate.store import essays, flags, queue, versions
from annotate.store.database import Database
from annotate.store.essays import Entry


class Reason(Enum):
    BLANK = "It is blank. Give all blanks the lowest score or a code."
    UNREADABLE = "What was handed in cannot be read. Open it, and score it yourself."
    ERASED = "It was erased before it had a score. Regrade it to give it one."
    UNFINISHED = "It waits for a second read, or for you to settle it."
    QUEUED = "It waits in the review queue."
    HELD = "A flag holds it. Have it read, or release it to the machine."
    MACHINE = "The machine has not scored and checked it yet."


@dataclass(frozen=True)
class Pending:
    """Those that a flag holds, or that wait only for the machine, may be a whole pool. So they have no `entries`.

    `held` has the rank of each held essay, by its id.
    """

    entries: dict[Reason, list[Entry]]
    held: dict[int, int]
    for_machine: int

    def students(self, reason: Reason) -> int:
        if reason is Reason.MACHINE:
            return self.for_machine
        return len(self.held if reason is Reason.HELD else self.entries[reason])

    def ranks(self, reason: Reason) -> set[int]:
        if reason is Reason.HELD:
            return set(self.held.values())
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
        return Reason.UNREADABLE if entry.unreadable else Reason.BLANK
    if book.ledger.case_of(entry):
        return Reason.UNFINISHED
    if entry.rank in book.queued:
        return Reason.QUEUED
    return Reason.HELD if book.is_held_by_flag(entry.rank) else Reason.MACHINE


def load(db: Database, ledger: Ledger) -> Pending:
    frontier, held = machine_frontier(db, ledger), held_by_flags(db, ledger)
    read_beyond = {rank for rank in ledger.begun if rank >= frontier}
    entries = exceptions(db, ledger, ledger.unfinished | read_beyond)
    book = Scorebook.of_scores(db, ledger, entries)
    found: dict[Reason, list[Entry]] = {reason: [] for reason in Reason}
    for entry in entries:
        if reason := reason_for(book, entry):
            found[reason].append(entry)
    accounted = [*held.values(), *(entry.rank for entry in entries if entry.rank is not None and not entry.erased)]
    ordinary = essays.count_from(db, ledger.project.id, frontier) - sum(rank >= frontier for rank in accounted)
    return Pending(found, held, ordinary + len(found[Reason.MACHINE]))


def held_by_flags(db: Database, ledger: Ledger) -> dict[int, int]:
    """By essay, the ranks of those for which `reason_for` gives HELD."""
    if not ledger.project.holds_flagged:
        return {}
    with_people = ledger.begun | queue.ranks(db, ledger.project.id)
    flagged = flags.holding(db, ledger.project.id)
    return dict(zip(*flagged[~np.isin(flagged[:, 1], list(with_people))].T.tolist(), strict=True))


def machine_frontier(db: Database, ledger: Ledger) -> int:
    """Below this rank, an essay that is no exception, and is not held, has the machine's score."""
    project, version = ledger.project, versions.delivered(db, ledger.project.id)
    scored = versions.scored_up_to(db, version.id) if version else 0
    return min(scored, project.screened) if project.holds_flagged else scored


def exceptions(db: Database, ledger: Ledger, ranks: set[int]) -> list[Entry]:
    """The essays of these ranks, and all whose score rests on something else than reads, flags and the machine."""
    project = ledger.project
    found = [
        *essays.with_ranks(db, project.id, ranks | queue.ranks(db, project.id)),
        *essays.without_text(db, project.id),
        *essays.by_id(db, list(ledger.rulings)),
    ]
    return sorted(set(found))
