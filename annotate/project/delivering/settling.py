"""Once the goal is met, store the machine's scores, and have people read what it may not score."""

from typing import NamedTuple

from annotate.project import changes
from annotate.project.cycle import rounds
from annotate.project.delivering import late_work
from annotate.project.modelling import designs
from annotate.project.reads import differences, pending, remembering
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.scorebook import owed_a_read
from annotate.store import deliveries, essays, events, jobs, projects, versions
from annotate.store.database import Database, Store
from annotate.store.projects import Project
from annotate.store.versions import Version

ACTOR = "Annotate"
# The round of essays that are owed a read.
OWED = "flagged"


class Due(NamedTuple):
    """The ids of the essays that get the score of `version`, and the ranks that people must read."""

    version: Version
    for_machine: list[int]
    to_read: list[int]


def run(store: Store, project_id: int) -> None:
    """Any number of processes may run this at once: each writes only if nothing moved while it worked."""
    while True:
        with store.reading() as db:
            project = projects.get(db, project_id)
            if (version := _final_model(db, project)) is None:
                return
            due = find_due(db, remembering.ledger(store, db, project), version)
        if due is None and not project.is_settled:
            return
        with remembering.writing(store, project_id) as (db, ledger):
            if ledger.project != project or _final_model(db, project) != version:
                continue
            if due is None:  # A sealed project's rounds went on, and its newest model is not shown to meet the goal.
                changes.set_off(db, project_id, changes.MISS_GOAL)
            elif _is_worth_learning(ledger, due):
                changes.set_off(db, project_id, changes.REOPEN)
            else:
                keep(db, ledger, due)
            return


def _final_model(db: Database, project: Project) -> Version | None:
    """The newest, once it has scored every essay and no other is on its way. Such jobs ask for this one as they end."""
    kinds = designs.of(project).judging_jobs if project.is_learning else ()
    newest = versions.latest(db, project.id)
    is_awaited = any(jobs.unfinished(db, project.id, kind) for kind in kinds)
    return newest if newest and newest.scored_all and not is_awaited else None


def find_due(db: Database, ledger: Ledger, version: Version) -> Due | None:
    """None until the project needs no further round."""
    project = ledger.project
    if not _is_ready(db, ledger, version):
        return None
    texts = deliveries.lacking(db, project.id).tolist()
    texts += [
        (entry.id, entry.rank) for entry in essays.by_id(db, designs.of(project).replaceable(db, project, version))
    ]
    owed, frontier = owed_a_read(db, ledger), pending.machine_frontier(db, ledger)
    taken = ledger.begun | owed
    left = {
        essay_id: rank
        for essay_id, rank in texts
        if rank < frontier and rank not in taken and essay_id not in ledger.rulings
    }
    if project.is_frozen:  # There, the lead says whether the flagged are read or released.
        owed = set(ledger.requeued)
    to_read, waiting = _doubts(db, ledger, version, set(left.values()))
    for_machine = [essay_id for essay_id, rank in left.items() if rank not in to_read and rank not in waiting]
    return Due(version, for_machine, sorted((owed | to_read) - ledger.closed))


def _is_ready(db: Database, ledger: Ledger, version: Version) -> bool:
    project = ledger.project
    if project.is_settled and not project.is_learning:
        return True
    if not project.is_settled and project.holds_flagged and project.screened < ledger.rank_count:
        return False
    return designs.of(project).is_ready(db, ledger, version)


def _doubts(db: Database, ledger: Ledger, version: Version, ranks: set[int]) -> late_work.Doubts:
    found = differences.of(db, ledger) if ledger.audit and ranks else None
    if not ledger.trusts_machine or (found and found.is_overturned):
        return late_work.Doubts(ranks, set())
    return late_work.doubts(db, ledger, version, ranks)


def keep(db: Database, ledger: Ledger, due: Due) -> None:
    project = ledger.project
    deliveries.put_predicted(db, project.id, due.version, due.for_machine)
    if not project.is_settled:
        projects.update(db, project.id, is_settled=True)
        events.add(db, project.id, ACTOR, f"Settled the scores, with {due.version.name}.")
    new = rounds.paid_for(db, ledger, due.to_read)
    if new and not projects.get(db, project.id).is_learning:  # Otherwise its own rounds come to them.
        rounds.open_or_extend(db, project.id, OWED, essays.ids_by_rank(db, project.id, new))


def _is_worth_learning(ledger: Ledger, due: Due) -> bool:
    """People read all of a small class, and then came many more essays."""
    project = ledger.project
    if project.is_learning or project.is_frozen or project.all_by_hand or ledger.trusts_machine:
        return False
    return sum(rank >= ledger.judged for rank in due.to_read) >= late_work.MANY
