"""Open and close rounds. Nothing here fits a model, so the web process may call it."""

import time
from collections.abc import Collection, Sequence
from itertools import islice

import numpy as np

from annotate.errors import AnnotateError
from annotate.project import work
from annotate.project.ledger import Ledger
from annotate.store import essays, leases, people, rounds
from annotate.store.database import Database, Store
from annotate.store.projects import Project
from annotate.store.rounds import Assignment, Round

# How long scorers wait for the worker before they get a random batch.
PATIENCE_SECONDS = 20.0


def open_round(db: Database, ledger: Ledger, picks: Sequence[int], strategy: str) -> None:
    """Mix the picked ranks with the next holdout essays. With neither, nothing is left to score."""
    project, settings = ledger.project, ledger.project.settings
    picks = [rank for rank in picks if rank not in ledger.firsts]
    holdout = ledger.unread_holdout[: max(settings.batch_size, -(-settings.holdout // 2))]
    if not picks and not holdout:
        return
    latest = rounds.latest(db, project.id)
    number = latest.number + 1 if latest else 1
    rng = np.random.default_rng([project.seed, number])
    queue = rng.permutation([*picks, *holdout])
    # The holdout keeps its order, so that what has been read of it is always a random sample.
    queue[queue < project.barred] = holdout
    rounds.add(db, project.id, number, strategy, essays.ids_by_rank(db, project.id, queue.tolist()))


def random_picks(db: Database, ledger: Ledger) -> list[int]:
    """The pool is in random order already, so its first unread essays are a random batch."""
    project = ledger.project
    pool = range(project.barred, essays.rank_count(db, project.id))
    unread = (rank for rank in pool if rank not in ledger.firsts and rank not in ledger.set_aside)
    return list(islice(unread, project.settings.batch_size))


def open_stopgap(db: Database, project: Project, closed: Round) -> None:
    """Keep scorers busy while training is slow, or the worker is down."""
    if closed.closed_at is not None and time.time() - closed.closed_at > PATIENCE_SECONDS:
        ledger = Ledger.load(db, project)
        open_round(db, ledger, random_picks(db, ledger), "random")


def after_reads(db: Database, project: Project) -> None:
    """Close the round if it is complete, and have the worker learn from whatever no open round will pass on."""
    latest = rounds.latest(db, project.id)
    if latest and latest.is_open:
        if rounds.unread(db, latest.id):
            return
        rounds.close(db, latest.id)
    work.request(db, project.id, work.ADVANCE)


def close_early(store: Store, project: Project, number: int | None = None) -> None:
    """Unread essays go back to the pool or the holdout's queue, but those that everyone skipped are set aside.

    `number` guards against closing a round that opened since the lead last looked.
    """
    with store.writing() as db:
        latest = rounds.latest(db, project.id)
        if latest is None or not latest.is_open or number not in (None, latest.number):
            raise AnnotateError("That round is not open.")
        essays.set_aside(db, [each.essay_id for each in stuck(db, project, latest)])
        rounds.close(db, latest.id)
        work.request(db, project.id, work.ADVANCE)


def set_aside(store: Store, project: Project, names: Collection[str]) -> None:
    """Leave essays of the open round to the model. A holdout essay among them leaves the holdout."""
    with store.writing() as db:
        if latest := rounds.latest(db, project.id):
            essays.set_aside(db, [each.essay_id for each in rounds.unread(db, latest.id) if each.name in names])
            after_reads(db, project)


def blocking(db: Database, ledger: Ledger, round_: Round) -> list[Assignment]:
    """The holdout essay, if any, that an earlier round left unread, so that later holdout scores cannot count."""
    if len(ledger.measured) + len(ledger.unread_holdout) == len(ledger.holdout_ranks):
        return []
    [essay_id] = essays.ids_by_rank(db, ledger.project.id, ledger.unread_holdout[:1])
    again = rounds.times_assigned(db, essay_id) > 1
    return [each for each in rounds.unread(db, round_.id) if again and each.essay_id == essay_id]


def stuck(db: Database, project: Project, round_: Round) -> list[Assignment]:
    """Unread essays that every scorer of the project has skipped. With no scorers, one lead's skip is enough."""
    team = {person.id for person in people.members(db, project.id) if not person.is_lead}
    skippers: dict[int, set[int]] = {}
    for skip in leases.skips(db, project.id):
        skippers.setdefault(skip.essay_id, set()).add(skip.person_id)
    return [
        each for each in rounds.unread(db, round_.id) if each.essay_id in skippers and team <= skippers[each.essay_id]
    ]
