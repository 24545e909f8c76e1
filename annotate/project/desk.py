"""The scorer's side: get an essay, score it, skip it, go back.

Every call checks the token itself. A scorer knows an essay only by its ticket, the number of their lease on it.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from annotate.errors import AnnotateError
from annotate.marks import Span, merged
from annotate.project import rounds, work
from annotate.project.reading import MAX_COMMENT_CHARACTERS, own_read, store_read
from annotate.project.team import AccessError, require_scorer
from annotate.store import essays, jobs, leases
from annotate.store import rounds as stored_rounds
from annotate.store.database import Database, Store
from annotate.store.leases import Lease
from annotate.store.people import Person
from annotate.store.projects import Project
from annotate.store.reads import Judgement

LEASE_SECONDS = 600.0
# Someone who leaves the page keeps their essay just long enough for a refresh.
LEAVING_SECONDS = 20.0
# A score that comes sooner than this is a double press, not a judgement.
MIN_READING_SECONDS = 0.4


@dataclass(frozen=True)
class View:
    """All that the scoring screen gets. It has no id, no other score and no sign of the holdout."""

    state: Literal["essay", "scored", "waiting", "done"]
    scored_by_me: int
    message: str = ""
    ticket: int | None = None
    text: str = ""
    score: str | None = None
    comment: str = ""
    errors: Sequence[Span] | None = None


@dataclass(frozen=True)
class Desk:
    store: Store
    token: str | None
    project_id: int

    def current(self) -> View:
        """The essay that the person holds, or else a new one."""
        with self.store.writing() as db:
            return _serve(db, *require_scorer(db, self.token, self.project_id))

    def submit(self, ticket: int, score: str, comment: str = "", errors: Sequence[Span] | None = None) -> View:
        """Safe to repeat. A late score is kept, and a changed one is a correction."""
        with self.store.writing() as db:
            person, project, lease = self._lease(db, ticket)
            point, seconds = project.rubric.scale.point(score), time.time() - lease.served_at
            if lease.outcome == "skipped":
                raise AnnotateError("You skipped this essay, so your score was not saved.")
            if lease.outcome is None and 0 <= seconds < MIN_READING_SECONDS:
                raise AnnotateError("That came too soon after the essay appeared, so it was not saved.")
            timed = None if lease.outcome else seconds
            marks = None if errors is None else merged(errors, len(essays.texts(db, [lease.essay_id])[0]))
            judgement = Judgement(lease.essay_id, person.id, lease.round_id, point, _checked(comment), timed, marks)
            if store_read(db, project, judgement) != "unchanged":
                rounds.after_reads(db, project)
            leases.end(db, ticket, "read")
            return _serve(db, person, project)

    def skip(self, ticket: int, comment: str = "") -> View:
        with self.store.writing() as db:
            person, project, lease = self._lease(db, ticket)
            if lease.outcome is None:
                leases.end(db, ticket, "skipped", _checked(comment))
            return _serve(db, person, project)

    def keep(self, ticket: int, seconds: float = LEASE_SECONDS) -> None:
        """Hold the essay for so long from now. A lease that ran out stays ended, as someone else may have the essay."""
        with self.store.writing() as db:
            *_, lease = self._lease(db, ticket)
            if lease.expires_at > time.time():
                leases.extend(db, ticket, time.time() + seconds)

    def revisit(self, ticket: int | None, earlier: bool) -> View:
        """Step through one's own scores. Past the last comes the current essay."""
        with self.store.reading() as db:
            person, project = require_scorer(db, self.token, self.project_id)
            lease = leases.neighbour(db, person.id, project.id, ticket, earlier)
            if lease and (read := own_read(db, lease.essay_id, person.id)):
                return View(
                    "scored",
                    leases.scored_count(db, person.id, project.id),
                    ticket=lease.id,
                    text=essays.texts(db, [lease.essay_id])[0],
                    score=project.rubric.scale.labels[read.point],
                    comment=read.comment,
                    errors=read.errors,
                )
        if earlier:
            raise AnnotateError("You have scored nothing earlier.")
        return self.current()

    def _lease(self, db: Database, ticket: int) -> tuple[Person, Project, Lease]:
        person, project = require_scorer(db, self.token, self.project_id)
        lease = leases.get(db, ticket)
        if lease is None or (lease.person_id, lease.project_id) != (person.id, project.id):
            raise AccessError("That essay was not served to you.")
        return person, project, lease


def _checked(comment: str) -> str:
    if len(comment) > MAX_COMMENT_CHARACTERS:
        raise AnnotateError(f"A comment can have {MAX_COMMENT_CHARACTERS:,} characters at most.")
    return comment.strip()


def _serve(db: Database, person: Person, project: Project) -> View:
    now, scored = time.time(), leases.scored_count(db, person.id, project.id)
    job = jobs.latest(db, project.id, work.ADVANCE)
    training = job is not None and job.state != "done"
    latest = stored_rounds.latest(db, project.id)
    if latest and training and not latest.is_open:
        rounds.open_stopgap(db, project, latest)
        latest = stored_rounds.latest(db, project.id)

    running = leases.running(db, project.id, now)
    lease = next((lease for lease in running if lease.person_id == person.id), None)
    if lease is None:
        if latest is None or not latest.is_open:
            if training:
                return View("waiting", scored, "The model is learning, and picking the next essays.")
            return View("done", scored, "Nothing is left to score. Thank you.")
        skipped = leases.skipped_by(db, person.id)
        unread = [each for each in stored_rounds.unread(db, latest.id) if each.essay_id not in skipped]
        held = {lease.essay_id: lease.expires_at for lease in running}
        free = next((each for each in unread if each.essay_id not in held), None)
        if free is None:
            return View("waiting", scored, _why_waiting([held[each.essay_id] - now for each in unread]))
        lease = leases.add(db, free.id, person.id, now, now + LEASE_SECONDS)
    elif lease.expires_at < now + LEAVING_SECONDS:
        leases.extend(db, lease.id, now + LEASE_SECONDS)
    return View("essay", scored, ticket=lease.id, text=essays.texts(db, [lease.essay_id])[0])


def _why_waiting(seconds_left: list[float]) -> str:
    if not seconds_left:
        return "You skipped what is left of this round. Another scorer can take it, or your lead can close the round."
    essays_ = "essay" if len(seconds_left) == 1 else f"{len(seconds_left)} essays"
    minutes = int(min(seconds_left) // 60) + 1
    return (
        f"Someone else is reading the last {essays_} of this round. "
        f"If they have left, you take over within {minutes} min."
    )
