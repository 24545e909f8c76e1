"""Essays that hold work up, because nobody on the team can read them blind."""

from collections import defaultdict
from dataclasses import dataclass

from annotate.services.reads.ledger import Ledger
from annotate.store import essays, leases, people, queue, rounds
from annotate.store.database import Database
from annotate.store.essays import Entry
from annotate.store.rounds import Assignment, Round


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


def in_round(db: Database, ledger: Ledger, round_: Round) -> list[Assignment]:
    team = _Team.load(db, ledger)
    return [each for each in rounds.unread(db, round_.id) if team.cannot_read(each.essay_id)]


def outside_rounds(db: Database, ledger: Ledger) -> list[Entry]:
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
