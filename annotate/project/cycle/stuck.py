"""Essays that hold work up, because those who could read them have skipped them."""

from annotate.project.reads.ledger import Ledger
from annotate.store import essays, leases, people, queue, rounds, standings
from annotate.store.database import Database
from annotate.store.essays import Entry
from annotate.store.projects import Project
from annotate.store.rounds import Assignment, Round


def blocking(db: Database, ledger: Ledger, round_: Round) -> list[Assignment]:
    """The holdout essay, if any, that an earlier round left unread, so that later holdout scores cannot count."""
    unread = ledger.unread_holdout
    if not unread or unread == ledger.holdout_ranks[-len(unread) :] or unread[0] in ledger.requeued:
        return []
    [essay_id] = essays.ids_by_rank(db, ledger.project.id, unread[:1])
    again = rounds.times_assigned(db, essay_id) > 1
    return [each for each in rounds.unread(db, round_.id) if again and each.essay_id == essay_id]


def in_round(db: Database, project: Project, round_: Round) -> list[Assignment]:
    """Unread essays that every scorer of the project has skipped. With no scorers, one lead's skip is enough."""
    team, skippers = _team(db, project), _skippers(db, project)
    return [
        each for each in rounds.unread(db, round_.id) if each.essay_id in skippers and team <= skippers[each.essay_id]
    ]


def pending(db: Database, ledger: Ledger) -> list[Entry]:
    """Essays that wait for their score, by a second read or in the queue, which all who could read them skipped."""
    team, skippers = _team(db, ledger.project), _skippers(db, ledger.project)
    found = [
        essay_id
        for essay_id, case in ledger.cases.items()
        if essay_id in skippers and not case.has_all_reads and case.first.rank not in ledger.set_aside
        if team - {case.first.person_id} <= skippers[essay_id]
    ]
    queued = (task.essay_id for task in queue.waiting(db, ledger.project))
    found += [each for each in queued if each in skippers and each not in found and team <= skippers[each]]
    return essays.by_id(db, found)


def _team(db: Database, project: Project) -> set[int]:
    scorers = (person.id for person in people.members(db, project.id) if not person.is_lead)
    return {each for each in scorers if not standings.get(db, project.id, each).paused}


def _skippers(db: Database, project: Project) -> dict[int, set[int]]:
    skippers: dict[int, set[int]] = {}
    for skip in leases.skips(db, project.id):
        skippers.setdefault(skip.essay_id, set()).add(skip.person_id)
    return skippers
