"""The scorer's side: get an essay, score it, skip it, go back.

Every call checks the token itself. A scorer knows an essay only by its ticket, the number of their lease on it.
"""

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from annotate.domain import UNSETTLED, Judgement, KeyPoint, Person, Project, Purpose, Read, Rubric, Span, Ticks
from annotate.domain.marks import merged
from annotate.errors import AnnotateError
from annotate.services import rounds
from annotate.services.reads import prompts
from annotate.services.reads.appeal_reads import ON_APPEAL
from annotate.services.reads.masking import masked_texts
from annotate.services.reads.recording import CORRECTED, UNCHANGED, checked_comment, own_read, says_the_same, store_read
from annotate.services.scoring import comment_bank, next_essay, suggestions
from annotate.services.scoring.access import AccessError, require_scorer
from annotate.store import Database, Store, alerts, essays, key_points, leases, people, rulings
from annotate.store import rounds as stored_rounds
from annotate.store.leases import Lease

LEASE_SECONDS = 600.0
# Someone who leaves the page keeps their essay just long enough for a refresh.
LEAVING_SECONDS = 20.0
# A score that comes sooner than this is a double press, not a judgement.
MIN_READING_SECONDS = 0.4
NO_READ = 0
# On a screen, in place of the score of a trait that the machine gives.
LEFT_OUT = ""

SCORED_ELSEWHERE = "You have scored this essay in another tab or on another device, so that was not saved."
ANSWERED_ELSEWHERE = "You have answered this one before, and only the first answer counts."
REGRADED = "Your change is kept, but your lead has regraded that essay, and the student keeps that score."
WHILE_PAUSED = (
    "Your lead has paused your scoring, so that score does not count. "
    "If the essay comes back to you, so do your comments and marks."
)


class RubricChangedError(AnnotateError):
    """The screen that sent a read shows an earlier rubric."""


def rubric_digest(rubric: Rubric) -> str:
    """Changes with what a list of scores means: the traits, their order and their scales."""
    traits = [(trait.name, trait.scale.labels) for trait in rubric.traits]
    return hashlib.sha256(json.dumps(traits).encode()).hexdigest()[:16]


def key_points_digest(rubric: Rubric) -> str:
    """A screen that shows other key points fetches the new ones. Its ticks count all the same."""
    shown = [(trait.by_total, [(p.id, p.text, str(p.worth)) for p in trait.key_points]) for trait in rubric.traits]
    return hashlib.sha256(json.dumps(shown).encode()).hexdigest()[:16]


def as_given(
    rubric: Rubric, scores: Sequence[str], code: str | None, ticks: Ticks | None, shown_rubric: str | None
) -> tuple[tuple[int, ...], Ticks | None]:
    """A screen's points and ticks. A score that follows from ticks is what they earn now."""
    if shown_rubric not in (None, rubric_digest(rubric)):
        raise RubricChangedError("Your lead changed the rubric, so that was not saved. Score the essay by the new one.")
    if code and code not in rubric.codes:
        raise RubricChangedError("That is no longer a condition code here, so it was not saved. Choose again.")
    points = () if code else rubric.following(ticks, rubric.points(scores))
    return points, ticks and rubric.ticked(ticks.has, ticks.judged, points)


@dataclass(frozen=True)
class View:
    """All that the scoring screen gets. It has no id, nobody else's score, and no sign of holdout or validity papers.

    `prompt` is the one that the student chose. `elsewhere` is another item of the test, to go on with.
    `read` is the number of the read that is shown, and `draft` names the essay through all its tickets.
    Of the call that this answers, `not_saved` says why it did not count, and `done` what came of it.
    `key_points` is their digest. An essay that comes with all its `scores` has a suggestion, with its `evidence`.
    """

    state: Literal["essay", "scored", "feedback", "waiting", "done"]
    scored_by_me: int
    message: str = ""
    ticket: int | None = None
    text: str = ""
    scores: Sequence[str | None] = ()
    code: str | None = None
    comment: str = ""
    errors: Sequence[Span] | None = None
    practice: bool = False
    student_comment: str = ""
    prompt: str = ""
    elsewhere: int | None = None
    read: int = NO_READ
    draft: int | None = None
    not_saved: str = ""
    done: str = ""
    ticks: Sequence[Sequence[int]] | None = None
    key_points: str = ""
    evidence: Sequence[tuple[int, int, str]] = ()


@dataclass(frozen=True)
class Desk:
    store: Store
    token: str | None
    project_id: int

    def current(self) -> View:
        """The essay that the person holds, or else a new one."""
        with self.store.writing() as db:
            view = _serve(db, *require_scorer(db, self.token, self.project_id))
            if view.message != next_essay.LEARNING or not rounds.is_overdue(db, self.project_id):
                return view
        rounds.open_stopgap(self.store, self.project_id)
        with self.store.writing() as db:
            return _serve(db, *require_scorer(db, self.token, self.project_id))

    def submit(
        self,
        ticket: int,
        scores: Sequence[str],
        comment: str = "",
        errors: Sequence[Span] | None = None,
        code: str | None = None,
        shown_rubric: str | None = None,
        student_comment: str | None = None,
        shown_read: int | None = None,
        ticks: Ticks | None = None,
    ) -> View:
        """Safe to repeat. A late score is kept, and a changed one is a correction. `shown_rubric` is a digest.

        With no `student_comment`, a correction keeps the one that is there. A screen says which read it shows, or
        NO_READ, and replaces no other: it gets that one to look at first.
        """
        with self.store.writing() as db:
            person, project, lease = self._lease(db, ticket)
            own, elapsed = _read_under(db, lease), time.time() - lease.served_at
            _check_in_time(lease, elapsed, own)
            is_partial = lease.purpose == Purpose.TRAIT and not code and not (own and own.purpose.is_blind)
            points, ticks = as_given(
                project.rubric, _filled(project, scores) if is_partial else scores, code, ticks, shown_rubric
            )
            if is_partial:
                points = tuple(p if at in project.traits_by_hand else UNSETTLED for at, p in enumerate(points))
            marked = "" if errors is None else essays.texts(db, [lease.essay_id])[0]
            if student_comment is None:
                student_comment = own.student_comment if own else ""
            judgement = Judgement(
                lease.essay_id,
                person.id,
                lease.round_id,
                points,
                code or None,
                checked_comment(comment),
                None if lease.outcome else elapsed,
                merged(errors or (), len(marked)) if marked else None,
                student_comment=checked_comment(student_comment),
                ticks=ticks,
            )
            if lease.purpose == Purpose.QUALIFICATION:
                return _practise(db, person, project, lease, judgement)
            if own and shown_read not in (None, own.id) and not says_the_same(own, judgement):
                return _scored_elsewhere(db, project, lease, own)
            leases.end(db, ticket, "read")
            is_paused = people.standing(db, project.id, person.id).paused
            if is_paused and own is None:
                store_read(db, project, judgement, Purpose.PAUSED)
                leases.end(db, ticket, Purpose.PAUSED)
                return replace(_serve(db, person, project), not_saved=WHILE_PAUSED)
            is_in_full = lease.purpose == Purpose.TRAIT and not is_partial
            outcome = store_read(db, project, judgement, Purpose.FIRST if is_in_full else lease.purpose)
            if is_paused and outcome == CORRECTED:
                raise AnnotateError("Your lead has paused your scoring, so this change was not saved.")
            if outcome not in (
                UNCHANGED,
                Purpose.VALIDITY,
                Purpose.REVIEW,
                Purpose.QUEUE,
                Purpose.APPEAL,
                Purpose.TRAIT,
            ):
                rounds.after_reads(db, project, draw=outcome == Purpose.FIRST and rounds.is_draw_due(db, project))
            ruling = rulings.latest(db, lease.essay_id) if outcome == CORRECTED else None
            is_overruled = ruling is not None and (lease.purpose, ruling.reason) != (Purpose.APPEAL, ON_APPEAL)
            return replace(_serve(db, person, project), done=REGRADED * is_overruled)

    def skip(self, ticket: int, comment: str = "") -> View:
        with self.store.writing() as db:
            person, project, lease = self._lease(db, ticket)
            if lease.purpose == Purpose.QUALIFICATION:
                raise AnnotateError("Qualification essays cannot be skipped.")
            if own := _read_under(db, lease):
                return _scored_elsewhere(db, project, lease, own)
            if lease.outcome in (None, Purpose.PAUSED):
                leases.end(db, ticket, "skipped", _words_on(db, lease, comment))
            done = next_essay.after_a_skip(db, project, person, lease.essay_id)
            return replace(_serve(db, person, project), done=done)

    def alert(self, ticket: int, comment: str = "") -> None:
        """Tell the lead that the essay may disclose harm. It is still to be scored."""
        with self.store.writing() as db:
            person, project, lease = self._lease(db, ticket)
            alerts.add(db, project.id, lease.essay_id, person.id, _words_on(db, lease, comment))

    def propose(self, ticket: int, trait: int, text: str) -> None:
        """Suggest a key point to the lead, for the trait at this position."""
        with self.store.writing() as db:
            person, project, lease = self._lease(db, ticket)
            propose_for(db, project, person, lease.essay_id, trait, text)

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
            if lease and (read := _read_under(db, lease)):
                return _as_read(db, project, lease, read)
        if earlier:
            raise AnnotateError("You have scored nothing earlier.")
        return self.current()

    def earlier_comments(self) -> comment_bank.Bank:
        with self.store.writing() as db:
            person, project = require_scorer(db, self.token, self.project_id)
            return comment_bank.of_scorer(db, project.id, person.id)

    def _lease(self, db: Database, ticket: int) -> tuple[Person, Project, Lease]:
        person, project = require_scorer(db, self.token, self.project_id)
        lease = leases.get(db, ticket)
        if lease is None or (lease.person_id, lease.project_id) != (person.id, project.id):
            raise AccessError("That essay was not served to you.")
        return person, project, lease


def propose_for(db: Database, project: Project, person: Person, essay_id: int, trait: int, text: str) -> None:
    if not essays.is_erased(db, essay_id):
        key_points.propose(db, project.id, essay_id, person.id, trait, KeyPoint(" ".join(text.split())).text)


def _read_under(db: Database, lease: Lease) -> Read | None:
    """A condition code, where single traits were asked for, is a read of the whole essay."""
    in_full = own_read(db, lease.essay_id, lease.person_id) if lease.purpose == Purpose.TRAIT else None
    return in_full or own_read(db, lease.essay_id, lease.person_id, lease.purpose)


def _filled(project: Project, scores: Sequence[str]) -> list[str]:
    """With any label for the traits that the screen left to the machine."""
    if (
        LEFT_OUT in (score for at, score in enumerate(scores) if at in project.traits_by_hand)
        or not project.traits_by_hand
    ):
        raise RubricChangedError("Your lead changed which traits people score, so that was not saved.")
    return [
        t.scale.labels[0] if own == LEFT_OUT else own for t, own in zip(project.rubric.traits, scores, strict=False)
    ]


def _words_on(db: Database, lease: Lease, comment: str) -> str:
    """They could quote an essay that was erased while it was on screen."""
    return "" if essays.is_erased(db, lease.essay_id) else checked_comment(comment)


def _check_in_time(lease: Lease, seconds: float, own: Read | None) -> None:
    if lease.outcome == "skipped":
        raise AnnotateError("You skipped this essay, so your score was not saved.")
    if lease.outcome is None and 0 <= seconds < MIN_READING_SECONDS:
        raise AnnotateError("That came too soon after the essay appeared, so it was not saved.")
    if lease.outcome == "read" and own is None:
        raise AnnotateError("Your lead withdrew this read, so it cannot be changed.")


def _shown(db: Database, project: Project, lease: Lease, scored: int) -> View:
    return View(
        "essay",
        scored,
        ticket=lease.id,
        text=masked_texts(db, project, [lease.essay_id])[0],
        prompt=prompts.of_stored(db, project, [lease.essay_id])[0],
        draft=leases.first_on(db, lease.person_id, lease.essay_id),
        key_points=key_points_digest(project.rubric),
    )


def _with_notes(view: View, read: Read) -> View:
    return replace(view, comment=read.comment, student_comment=read.student_comment, errors=read.errors)


def _as_read(db: Database, project: Project, lease: Lease, read: Read) -> View:
    view = _with_notes(_shown(db, project, lease, leases.scored_count(db, lease.person_id, project.id)), read)
    rubric, ticks = project.rubric, read.ticks and project.rubric.ticked(read.ticks.has, read.ticks.judged, read.points)
    view = replace(view, ticks=ticks and list(map(sorted, ticks)))
    labels = [
        LEFT_OUT if p == UNSETTLED else own for p, own in zip(read.points, rubric.labels(read.points), strict=True)
    ]
    return replace(view, state="scored", scores=labels, code=read.code, read=read.id)


def _scored_elsewhere(db: Database, project: Project, lease: Lease, read: Read) -> View:
    leases.extend(db, lease.id, 0)  # The read may have come under another ticket, and this one would be served again.
    return replace(_as_read(db, project, lease, read), not_saved=SCORED_ELSEWHERE)


def _practise(db: Database, person: Person, project: Project, lease: Lease, judgement: Judgement) -> View:
    """Only the first answer counts, since the right one is shown at once."""
    leases.end(db, lease.id, "read")
    if own_read(db, lease.essay_id, person.id, Purpose.QUALIFICATION) is None:
        store_read(db, project, judgement, Purpose.QUALIFICATION)
    read = own_read(db, lease.essay_id, person.id, Purpose.QUALIFICATION)
    assert read
    message = next_essay.practice_feedback(db, project, person, read)
    not_saved = "" if (read.points, read.code) == (judgement.points, judgement.code) else ANSWERED_ELSEWHERE
    shown = _as_read(db, project, lease, read)
    return replace(shown, state="feedback", message=message, practice=True, not_saved=not_saved)


def _with_suggestion(db: Database, project: Project, lease: Lease, view: View) -> View:
    first, rubric = [lease.essay_id] * (lease.purpose == Purpose.FIRST), project.rubric
    if (opinion := suggestions.for_essays(db, project, first).get(lease.essay_id)) is None:
        return replace(view, message=suggestions.NONE)
    ticks = suggestions.ticks_of(rubric, opinion)
    return replace(
        view,
        message=suggestions.CONFIRM,
        scores=rubric.labels(opinion.points(rubric)),
        ticks=ticks and list(map(sorted, ticks)),
        evidence=suggestions.evidence(rubric, opinion),
    )


def _serve(db: Database, person: Person, project: Project) -> View:
    now, scored = time.time(), leases.scored_count(db, person.id, project.id)
    lease = leases.held_by(db, person.id, project.id, now)
    if lease is None:
        task = next_essay.next_task(db, project, person, now, scored)
        if isinstance(task, next_essay.Nothing):
            return View(task.state, scored, task.message, elsewhere=task.elsewhere.id if task.elsewhere else None)
        latest = stored_rounds.latest(db, project.id)
        lease = leases.add(db, project.id, latest.id if latest else None, task, person.id, now, now + LEASE_SECONDS)
    elif lease.expires_at < now + LEAVING_SECONDS:
        leases.extend(db, lease.id, now + LEASE_SECONDS)
    view = _shown(db, project, lease, scored)
    if lease.purpose == Purpose.QUALIFICATION:
        view = replace(view, message=next_essay.stage_of(db, project, person).heading, practice=True)
    if lease.purpose == Purpose.TRAIT:
        by_hand = [at in project.traits_by_hand for at in range(len(project.trait_ids))]
        only = ", ".join(project.rubric.traits[at].name for at in project.traits_by_hand)
        view = replace(view, message=f"Score only {only}.", scores=[None if each else LEFT_OUT for each in by_hand])
    elif project.suggests and not view.practice:
        view = _with_suggestion(db, project, lease, view)
    if view.draft != lease.id and (kept := own_read(db, lease.essay_id, person.id, Purpose.PAUSED)):
        return _with_notes(view, kept)
    return view
