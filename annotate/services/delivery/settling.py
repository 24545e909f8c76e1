"""Once the goal is met, store the machine's scores, and have people read what it may not score."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from annotate.arrays import Bools, Floats, Ints
from annotate.domain import Project
from annotate.engine.planning import quality
from annotate.services import changes, lanes, rounds
from annotate.services.reads import Ledger, decisions, differences, ledger_cache, pending
from annotate.services.reads.habits import Holdup
from annotate.services.reads.scorebook import owed_a_read
from annotate.services.training import designs
from annotate.store import Database, Store, deliveries, essays, events, jobs, projects, uploads, versions
from annotate.store import rounds as stored_rounds
from annotate.store.database import get_value
from annotate.store.versions import Version

# A few of the machine's scores are far less sure than the rest, and set no precedent.
FEW = 0.02
# An upload of so many texts could be of another kind of student, so people first read a random sample of it.
MANY = 2 * quality.FEWEST_AUDITED
ACTOR = "Annotate"
# The round of essays that are owed a read.
OWED = "flagged"
# Set by that format's script.
UNSETTLED = "unsettled"
# Formats 4 to 7 keep the lead's choice nowhere but in their log, so this is stored data, whatever the log says today.
LOGGED_AS_NOT_HOLDING = "Set flagged essays to be scored as usual."


class Doubts(NamedTuple):
    """Ranks: those that people must read, and those that wait until their upload's sample is read."""

    to_read: set[int]
    waiting: set[int]


def _late_doubts(db: Database, ledger: Ledger, version: Version, ranks: Collection[int]) -> Doubts:
    """Among these ranks, which have no score yet."""
    project, late = ledger.project, {rank for rank in ranks if rank >= ledger.judged} - ledger.closed
    near = _near_the_mark(db, ledger, late)
    if not late or not project.aim.is_for_students:
        return Doubts(near, set())
    _, points, confidence = versions.as_arrays(db, version.id, len(project.trait_ids))
    is_unsure = _is_unsure(ledger, points, confidence)
    found = Doubts({rank for rank in late if is_unsure[rank]} | near, set())
    for upload in essays.late_ranks_by_upload(db, project.id, ledger.judged):
        sure = [rank for rank in upload if rank < len(points) and not is_unsure[rank]]
        if len(sure) < MANY or late.isdisjoint(sure):
            continue
        sample = _sample(ledger, sure, late)
        if unread := late.intersection(sample):
            found.to_read.update(unread)
            found.waiting.update(late.intersection(sure))
        elif _falls_short(ledger, sample, points):
            found.to_read.update(late.intersection(sure))
    return found


def _near_the_mark(db: Database, ledger: Ledger, late: Collection[int]) -> set[int]:
    """Those that are likelier to be on its wrong side than the scores that met the goal were."""
    marks = ledger.project.pass_marks.marks
    if not (late and marks and (found := decisions.near(db, ledger, marks))):
        return set()
    passed = found.chance[: ledger.judged][found.evidence.is_left[: ledger.judged]]
    most = np.quantile(passed, 1 - FEW) if len(passed) else 0
    return {rank for rank in late if found.chance[rank] > most}


def _is_unsure(ledger: Ledger, points: Ints, confidence: Floats) -> Bools:
    """By rank: whether the machine is less sure than it was of the like scores that met the goal."""
    passed = np.setdiff1d(np.arange(ledger.judged), list(ledger.begun - set(ledger.audit))).astype(int)
    unsure = np.zeros(len(points), bool)
    for own, sureness in zip(points.T, confidence.T, strict=True):
        for point in np.unique(own):
            like = sureness[passed[own[passed] == point]]
            unsure |= (own == point) & (sureness < (np.quantile(like, FEW) if len(like) else np.inf))
    return unsure


def _sample(ledger: Ledger, upload: Sequence[int], unread: Collection[int]) -> list[int]:
    """The head of its random order, without the texts that are flagged, or that get no score from a person."""
    order = np.random.default_rng([ledger.project.seed, upload[0]]).permutation(upload).tolist()
    scored = {rank for rank, case in ledger.by_rank.items() if case.by_rule.points}
    return [rank for rank in order if rank in unread or rank in scored][: quality.FEWEST_AUDITED]


def _falls_short(ledger: Ledger, sample: Sequence[int], points: Ints) -> bool:
    assert ledger.verdict
    pairs = [(ledger.by_rank[rank].by_rule.points, points[rank]) for rank in sample]
    traits = [each.share for each in ledger.verdict.plan.traits if each.share]
    return any(each.overturns for each in differences.compared(pairs, traits, ledger.project, ledger.verdict.goal))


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
            due = find_due(db, ledger_cache.ledger(store, db, project), version)
        if due is None and not project.is_settled:
            return
        with ledger_cache.writing(store, project_id) as (db, ledger):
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
    if left and Holdup.of(db, ledger).off:
        waiting = set(left.values())
    for_machine = [essay_id for essay_id, rank in left.items() if rank not in to_read and rank not in waiting]
    return Due(version, for_machine, sorted((owed | to_read) - ledger.closed))


def _is_ready(db: Database, ledger: Ledger, version: Version) -> bool:
    project = ledger.project
    if project.is_settled and not project.is_learning:
        return True
    if not project.is_settled and project.holds_flagged and project.screened < ledger.rank_count:
        return False
    return designs.of(project).is_ready(db, ledger, version) and not Holdup.of(db, ledger)


def _doubts(db: Database, ledger: Ledger, version: Version, ranks: set[int]) -> Doubts:
    found = differences.of(db, ledger) if ledger.audit and ranks else None
    if not ledger.trusts_machine or (found and found.is_overturned):
        return Doubts(ranks, set())
    return _late_doubts(db, ledger, version, ranks)


def keep(db: Database, ledger: Ledger, due: Due) -> None:
    project = ledger.project
    deliveries.put_predicted(db, project.id, due.version, due.for_machine)
    if due.for_machine and any(read.student_comment for read in ledger.reads):
        lanes.request(db, project.id, lanes.DRAFT_COMMENTS)
    if not project.is_settled:
        projects.update(db, project.id, is_settled=True)
        events.add(db, project.id, ACTOR, f"Settled the scores, with {due.version.name}.")
    rounds.ask_for_traits(db, ledger)
    new = rounds.paid_for(db, ledger, due.to_read)
    if new and not projects.get(db, project.id).is_learning:  # Otherwise its own rounds come to them.
        rounds.open_or_extend(db, project.id, OWED, essays.ids_by_rank(db, project.id, new))


def _is_worth_learning(ledger: Ledger, due: Due) -> bool:
    """People read all of a small class, and then came many more essays."""
    project = ledger.project
    if project.is_learning or project.is_frozen or project.all_by_hand or ledger.trusts_machine:
        return False
    return sum(rank >= ledger.judged for rank in due.to_read) >= MANY


def store_earlier_scores(store: Store) -> None:
    with store.reading() as db:
        if get_value(db, UNSETTLED) is None:
            return
    with store.reading() if store.is_read_only else store.writing() as db:  # The first is of a private copy.
        for project in projects.ready(db):
            ledger, version = Ledger.load(db, project), versions.delivered(db, project.id)
            if version and (due := find_due(db, ledger, version)):
                keep(db, ledger, due)
                projects.update(db, project.id, is_out=True)
            elif version and not project.is_frozen and _was_ready_before_late_work(db, project):
                _keep_earlier_scores(db, ledger, version)
            if all(event.action != LOGGED_AS_NOT_HOLDING for event in events.of_project(db, project.id)):
                projects.update(db, project.id, holds_flagged=True)  # Format 4 left it off, as scores could be out.
        db.table("workspace").delete(UNSETTLED)


def _was_ready_before_late_work(db: Database, project: Project) -> bool:
    """Late essays used to withdraw the verdict. That no round was open when they came shows that there had been one."""
    late = (each for each in uploads.of_project(db, project.id) if each.kind == uploads.ESSAYS)
    return project.stops_at_goal and any(stored_rounds.were_over_at(db, project.id, each.created_at) for each in late)


def _keep_earlier_scores(db: Database, ledger: Ledger, version: Version) -> None:
    project, taken = ledger.project, ledger.begun | owed_a_read(db, ledger)
    lacking = deliveries.lacking(db, project.id).tolist()
    first = [essay_id for essay_id, rank in lacking if rank < project.pool_end and rank not in taken]
    deliveries.put_predicted(db, project.id, version, first)
    projects.update(db, project.id, is_out=True)
