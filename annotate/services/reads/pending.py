"""The essays that have no score yet: why not, and what finishes each."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum

import numpy as np

from annotate.domain import Entry
from annotate.services.reads.ledger import Ledger
from annotate.services.reads.scorebook import PENDING, Scorebook
from annotate.store import Database, deliveries, essays, flags, leases, people, queue, rounds, versions
from annotate.store.rounds import Assignment, Round


class Reason(Enum):
    BLANK = "It is blank. Give all blanks the lowest score or a code."
    UNREADABLE = "What was handed in cannot be read in full. Open it, and score it yourself."
    ERASED = "It was erased before it had a score. Regrade it to give it one."
    UNFINISHED = "It waits for a second read, or for you to settle it."
    QUEUED = "It waits in the review queue."
    HELD = "A flag holds it. Have it read, or release it to the machine."
    TRAIT = "A person is to score the traits that the machine does not."
    TO_READ = "A person is to read it."
    SET_ASIDE = "It was set aside, and the machine may not score it. Have it read after all, or regrade it."
    GOAL = "The machine scores it once your goal is met."
    MACHINE = "The machine has not scored and checked it yet."


@dataclass(frozen=True)
class Pending:
    """Those that a flag holds, or that are left `for_machine`, may be a whole pool. So they have no `entries`.

    `held` has the rank of each held essay, by its id. The machine's wait for the goal, or else only for the `MACHINE`.
    """

    entries: dict[Reason, list[Entry]]
    held: dict[int, int]
    for_machine: int
    waits_for: Reason

    def students(self, reason: Reason) -> int:
        if reason is self.waits_for:
            return self.for_machine
        return len(self.held if reason is Reason.HELD else self.entries[reason])

    def ranks(self, reason: Reason) -> set[int]:
        if reason is Reason.HELD:
            return set(self.held.values())
        return {entry.rank for entry in self.entries[reason] if entry.rank is not None}

    @property
    def total(self) -> int:
        return sum(map(self.students, Reason))


def reason_for(book: Scorebook, entry: Entry, to_read: Collection[int]) -> Reason | None:
    """None for an essay that has its score. `to_read` is what the function of that name gives."""
    if book.score(entry) != PENDING:
        return None
    if entry.erased:
        return Reason.ERASED
    if entry.rank is None:
        return Reason.UNREADABLE if entry.unreadable else Reason.BLANK
    if book.ledger.case_of(entry):
        return Reason.UNFINISHED
    if entry.id in book.stored:
        return Reason.SET_ASIDE if entry.rank in book.ledger.set_aside else Reason.TRAIT
    if entry.rank in book.queued:
        return Reason.QUEUED
    if book.is_held_by_flag(entry.rank):
        return Reason.HELD
    if entry.rank in to_read:
        return Reason.TO_READ
    if entry.rank in book.ledger.closed and book.ledger.project.is_settled and not book.ledger.trusts_machine:
        return Reason.SET_ASIDE
    return _waits_for(book.ledger)


def to_read(db: Database, ledger: Ledger) -> set[int]:
    """The ranks that lost a person's read, and once the scores are settled, those of the open round."""
    in_round = rounds.unread_ranks(db, ledger.project.id) if ledger.project.is_settled else ()
    return {*ledger.requeued, *in_round}


def load(db: Database, ledger: Ledger) -> Pending:
    held, due, waits_for = held_by_flags(db, ledger), to_read(db, ledger), _waits_for(ledger)
    entries = exceptions(
        db, ledger, ledger.unfinished | {*lacking_traits(db, ledger).values()} | due | (ledger.closed - ledger.begun)
    )
    book = Scorebook.load(db, ledger, entries)
    found: dict[Reason, list[Entry]] = {reason: [] for reason in Reason}
    for entry in entries:
        if reason := reason_for(book, entry, due):
            found[reason].append(entry)
    ids, ranks = deliveries.lacking(db, ledger.project.id).T
    is_accounted = np.isin(ranks, list(ledger.begun)) | np.isin(ids, [*held, *(entry.id for entry in entries)])
    return Pending(found, held, int((~is_accounted).sum()) + len(found[waits_for]), waits_for)


def lacking_traits(db: Database, ledger: Ledger) -> dict[int, int]:
    """By essay, the ranks that have the machine's scores, and wait for those of the traits that are scored by hand."""
    rows = deliveries.without_traits(db, ledger.project.id).tolist() if ledger.project.traits_by_hand else []
    read = ledger.begun | ledger.trait_reads.keys() if rows else set()
    return {essay_id: rank for essay_id, rank in rows if rank not in read and essay_id not in ledger.rulings}


def _waits_for(ledger: Ledger) -> Reason:
    return Reason.MACHINE if ledger.project.is_settled else Reason.GOAL


def held_by_flags(db: Database, ledger: Ledger) -> dict[int, int]:
    """By essay, the ranks of those for which `reason_for` gives HELD."""
    if not ledger.project.holds_flagged:
        return {}
    with_people = ledger.begun | queue.ranks(db, ledger.project.id)
    flagged = flags.holding(db, ledger.project.id)
    return dict(zip(*flagged[~np.isin(flagged[:, 1], list(with_people))].T.tolist(), strict=True))


def machine_frontier(db: Database, ledger: Ledger) -> int:
    """Below this rank, the machine has scored every essay, and checked it for flags."""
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


@dataclass(frozen=True)
class _Team:
    """`ruled_out` has, by essay, those who skipped it or whose read of it was withdrawn."""

    members: set[int]
    ruled_out: dict[int, set[int]]

    @classmethod
    def load(cls, db: Database, ledger: Ledger) -> "_Team":
        project_id, ruled_out = ledger.project.id, defaultdict(set)
        for skip in leases.skips(db, project_id):
            ruled_out[skip.essay_id].add(skip.person_id)
        for read in ledger.taken_back:
            if read.status == "withdrawn":
                ruled_out[read.essay_id].add(read.person_id)
        scorers = (person.id for person in people.members(db, project_id) if not person.is_lead)
        paused = people.paused(db, project_id)
        if not (members := set(scorers) - paused):  # Then a paused scorer's essays are for the lead, or for a file.
            ruled_out = defaultdict(set, {essay_id: some - paused for essay_id, some in ruled_out.items()})
        return cls(members, ruled_out)

    def cannot_read(self, essay_id: int, has_read: int | None = None) -> bool:
        """With no scorers, one lead's skip is enough."""
        ruled_out = self.ruled_out.get(essay_id)
        return ruled_out is not None and bool(ruled_out) and self.members - {has_read} <= ruled_out


def blocking(db: Database, ledger: Ledger, round_: Round) -> list[Assignment]:
    """The holdout essay, if any, that an earlier round left unread, so that later holdout scores cannot count."""
    unread = ledger.unread_holdout
    if not unread or unread == ledger.holdout_ranks[-len(unread) :] or unread[0] in ledger.requeued:
        return []
    [essay_id] = essays.ids_by_rank(db, ledger.project.id, unread[:1])
    again = rounds.times_assigned(db, essay_id) > 1
    return [each for each in rounds.unread(db, round_.id) if again and each.essay_id == essay_id]


def stuck_in_round(db: Database, ledger: Ledger, round_: Round) -> list[Assignment]:
    team = _Team.load(db, ledger)
    return [each for each in rounds.unread(db, round_.id) if team.cannot_read(each.essay_id)]


def stuck_outside_rounds(db: Database, ledger: Ledger) -> list[Entry]:
    """Those that wait for their score by a second read, or in the queue."""
    team = _Team.load(db, ledger)
    half_read = [
        case.first
        for essay_id in team.ruled_out
        if (case := ledger.cases.get(essay_id)) and not case.has_all_reads and case.first.rank not in ledger.set_aside
    ]
    found = [read.essay_id for read in half_read if team.cannot_read(read.essay_id, read.person_id)]
    found += [task.essay_id for task in queue.waiting(db, ledger.project) if team.cannot_read(task.essay_id)]
    return essays.by_id(db, list(dict.fromkeys(found)))
