"""Which essay a scorer gets next."""

import time
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from annotate.project import qualification, rounds, work
from annotate.store import examples, jobs, leases, queue, rereads, standings
from annotate.store import rounds as stored_rounds
from annotate.store.database import Database
from annotate.store.leases import Lease, Task
from annotate.store.people import Person
from annotate.store.projects import Project
from annotate.store.reads import FIRST, QUALIFICATION, VALIDITY

PAUSED = "Your lead has paused your scoring in this project. This page goes on when they resume it."
# Likely slips are mixed in at about this rate, where there are no second reads to set one.
MIN_REREAD_SHARE = 0.2


class Nothing(NamedTuple):
    state: Literal["waiting", "done"]
    message: str


def next_task(db: Database, project: Project, person: Person, running: Sequence[Lease], scored: int) -> Task | Nothing:
    """The review queue comes first. Second reads and validity papers are mixed in by chance.

    Second reads also fill the time between rounds.
    """
    if standings.get(db, project.id, person.id).paused:
        return Nothing("waiting", PAUSED)
    if qualification.is_due(db, project, person) and not (stage := qualification.stage(db, project, person)).passed:
        return Task(stage.next.essay_id, QUALIFICATION) if stage.next else Nothing("waiting", qualification.FAILED)

    policy, skipped = project.policy, leases.skipped_by(db, person.id)
    held = {lease.essay_id: lease.expires_at for lease in running if lease.purpose not in (VALIDITY, QUALIFICATION)}
    rng = np.random.default_rng([project.seed, person.id, scored, len(skipped)])

    def first_free(tasks: Iterable[Task]) -> Task | None:
        return next((each for each in tasks if each.essay_id not in skipped and each.essay_id not in held), None)

    task = first_free(queue.waiting(db, project, person.id)) or _first_read(db, project, skipped, held)
    share = policy.second_share or MIN_REREAD_SHARE
    if isinstance(task, Nothing) or policy.seconds_first or rng.random() < share / (1 + share):
        task = first_free(rereads.waiting(db, project.id, person.id)) or task
    if isinstance(task, Task) and rng.random() < policy.validity_share:
        papers = [each for each in examples.unseen_validity_papers(db, project.id, person.id) if each not in skipped]
        if papers:
            return Task(int(rng.choice(papers)), VALIDITY)
    return task


def _first_read(db: Database, project: Project, skipped: set[int], held: dict[int, float]) -> Task | Nothing:
    job = jobs.latest(db, project.id, work.ADVANCE)
    training = job is not None and job.state != "done"
    latest = stored_rounds.latest(db, project.id)
    if latest and training and not latest.is_open:
        rounds.open_stopgap(db, project, latest)
        latest = stored_rounds.latest(db, project.id)
    if latest is None or not latest.is_open:
        if training:
            return Nothing("waiting", "The model is learning, and picking the next essays.")
        return Nothing("done", "Nothing is left to score. Thank you.")
    unread = [each.essay_id for each in stored_rounds.unread(db, latest.id) if each.essay_id not in skipped]
    free = next((each for each in unread if each not in held), None)
    return Nothing("waiting", _why_waiting([held[each] for each in unread])) if free is None else Task(free, FIRST)


def _why_waiting(expiries: list[float]) -> str:
    if not expiries:
        return "You skipped what is left of this round. Another scorer can take it, or your lead can close the round."
    essays = "essay" if len(expiries) == 1 else f"{len(expiries)} essays"
    minutes = int(max(min(expiries) - time.time(), 0) // 60) + 1
    return (
        f"Someone else is reading the last {essays} of this round. "
        f"If they have left, you take over within {minutes} min."
    )
