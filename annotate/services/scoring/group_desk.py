"""The scorer's side of groups: get a screen of like answers, pull out the odd ones, score the rest, undo that.

As at the desk, every call checks the token itself, and a scorer knows a screen only by its ticket.
"""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from annotate.domain import Judgement, Person, Project, Ticks
from annotate.errors import AnnotateError
from annotate.services import changes, rounds
from annotate.services.changes import Edit
from annotate.services.reads import Ledger, evidence, ledger_cache
from annotate.services.reads.masking import masked_texts
from annotate.services.reads.recording import store_read
from annotate.services.scoring import desk, groups, next_essay
from annotate.services.scoring.access import AccessError, require_scorer
from annotate.store import Database, Store, alerts, deliveries, essays, leases, people, screens, uploads
from annotate.store import rounds as stored_rounds
from annotate.store.screens import Screen

HEADINGS = {
    "key": "These are like the answer key.",
    "alike": "These are alike.",
    "pulled": "These were pulled out of other groups.",
    "odd": "These are like few others, so look at each.",
}
ALL_DONE = "No answer is left to score in groups."
SCORED_ELSEWHERE = "You have scored that group in another tab, so this was not saved. Undo it to score it again."


@dataclass(frozen=True)
class GroupView:
    """Each of the `answers` has its text, and how many students gave it. With no `ticket`, the `message` says why.

    `last` is the ticket of the group that can be undone. The rest is as in the desk's `View`.
    """

    message: str
    last: int | None
    left: int
    key_points: str
    ticket: int | None = None
    answers: Sequence[tuple[str, int]] = ()
    not_saved: str = ""
    done: str = ""


@dataclass(frozen=True)
class GroupDesk:
    store: Store
    token: str | None
    project_id: int

    def current(self, again: Screen | None = None) -> GroupView:
        """The screen that the person holds, or else a new one. Groups are formed while others go on scoring."""
        while True:
            with self.store.reading() as db:
                person, project = require_scorer(db, self.token, self.project_id)
                ledger = ledger_cache.ledger(self.store, db, project)
                free, why_not = _open_to(db, ledger, person), _refusal(db, ledger, person)
                own = next((s for s in screens.held(db, project.id, time.time()) if s.person_id == person.id), None)
                if why_not or not free:
                    return _view(db, ledger, person, None, why_not or _why_nothing(db, ledger))
                if own and not again and free.issuperset(own.ranks):
                    return _view(db, ledger, person, own)
                if again and free.issuperset(again.ranks):
                    kind, ranks = again.kind, again.ranks
                else:
                    kind, ranks = next(groups.formed(db, ledger, free))
            with ledger_cache.writing(self.store, self.project_id) as (db, ledger):
                if _open_to(db, ledger, person).issuperset(ranks):
                    now = time.time()
                    served = screens.add(db, project.id, person.id, kind, ranks, now, now + desk.LEASE_SECONDS)
                    return _view(db, ledger, person, served)

    def submit(
        self,
        ticket: int,
        scores: Sequence[str],
        pulled: Collection[int] = (),
        code: str | None = None,
        ticks: Ticks | None = None,
        shown_rubric: str | None = None,
    ) -> GroupView:
        """Score all the screen's answers but those at the `pulled` places. It is safe to repeat."""
        with ledger_cache.writing(self.store, self.project_id) as (db, ledger):
            person, project, screen = self._screen(db, ticket)
            points, ticks = desk.as_given(project.rubric, scores, code, ticks, shown_rubric)
            given = repr((points, code or None, ticks and sorted(ticks.has)))
            odd = [rank for place, rank in enumerate(screen.ranks) if place in pulled]
            done = not_saved = ""
            if screen.given is None:
                judgement = Judgement(0, person.id, None, points, code or None, ticks=ticks, in_group=True)
                done = _score(db, ledger, person, screen, judgement, odd, given)
            elif (screen.given, screen.pulled) != (given, odd):
                not_saved = SCORED_ELSEWHERE
        return replace(self.current(), done=done, not_saved=not_saved)

    def undo(self, ticket: int) -> GroupView:
        """The group's reads count no more, and it comes back. It is safe to repeat."""
        with self.store.writing() as db:
            person, project, screen = self._screen(db, ticket)
            if people.standing(db, project.id, person.id).paused:
                raise AnnotateError(next_essay.PAUSED)
            if project.is_frozen or (project.is_out and time.time() > screen.served_at + desk.LEASE_SECONDS):
                raise AnnotateError("The scores are out, so that group stays. A lead can score its answers again.")
            if screen.upload_id and screen in screens.scored(db, project.id):
                uploads.mark_undone(db, screen.upload_id)
                undone = f"Undid a group. Scores taken back: {len(screen.ranks) - len(screen.pulled)}."
                Edit(db, project, person.name).make(changes.UNDO_SCORES, undone)
                rounds.after_taking_back(db, project)
        return replace(self.current(again=screen), done="Undone. Those answers have no score.")

    def alert(self, ticket: int, place: int) -> None:
        """Tell the lead that this answer may disclose harm. It is still to be scored."""
        with self.store.writing() as db:
            person, project, screen = self._screen(db, ticket)
            for essay_id in essays.ids_by_rank(db, project.id, screen.ranks[place : place + 1]):
                alerts.add(db, project.id, essay_id, person.id, "")

    def propose(self, ticket: int, trait: int, text: str) -> None:
        with self.store.writing() as db:
            person, project, screen = self._screen(db, ticket)
            desk.propose_for(db, project, person, essays.ids_by_rank(db, project.id, screen.ranks)[0], trait, text)

    def _screen(self, db: Database, ticket: int) -> tuple[Person, Project, Screen]:
        person, project = require_scorer(db, self.token, self.project_id)
        screen = screens.get(db, project.id, ticket)
        if screen is None or screen.person_id != person.id:
            raise AccessError("That group was not served to you.")
        return person, project, screen


def _refusal(db: Database, ledger: Ledger, person: Person) -> str:
    project = ledger.project
    if people.standing(db, project.id, person.id).paused:
        return next_essay.PAUSED
    if next_essay.must_qualify(db, project, person):
        return "First score the qualification essays, one at a time."
    if not rounds.affordable(db, ledger):
        return "The budget of reads is spent. The lead can raise it."
    return "" if evidence.are_short_answers(db, project) else groups.TOO_LONG


def _open_to(db: Database, ledger: Ledger, person: Person) -> set[int]:
    """Not what is on another's screen, nor what the person has read before, in a read that was withdrawn."""
    project_id, now = ledger.project.id, time.time()
    singly = [lease.essay_id for lease in leases.running(db, project_id, now) if lease.person_id != person.id]
    taken = {
        rank for screen in screens.held(db, project_id, now) if screen.person_id != person.id for rank in screen.ranks
    }
    seen = {read.rank for read in ledger.taken_back if read.person_id == person.id and read.status == "withdrawn"}
    return groups.free(db, ledger) - taken - seen - {entry.rank for entry in essays.by_id(db, singly)}


def _why_nothing(db: Database, ledger: Ledger) -> str:
    if groups.free(db, ledger):
        return "The last answers are on other scorers' screens, or need another reader."
    is_due = rounds.awaited(db, ledger)
    return ALL_DONE + " Some must still be read one at a time." * bool(is_due)


def _score(
    db: Database, ledger: Ledger, person: Person, screen: Screen, judgement: Judgement, odd: Sequence[int], given: str
) -> str:
    """An answer that someone has read meanwhile, or that a round now needs read singly, is left out."""
    project, seconds = ledger.project, time.time() - screen.served_at
    if people.standing(db, project.id, person.id).paused:
        raise AnnotateError("Your lead has paused your scoring, so this group was not saved.")
    if 0 <= seconds < desk.MIN_READING_SECONDS:
        raise AnnotateError("That came too soon after the group appeared, so it was not saved.")
    if not (kept := [rank for rank in screen.ranks if rank not in odd]):
        raise AnnotateError("Every answer is pulled out. Put back those that get this score.")
    free, latest = groups.free(db, ledger), stored_rounds.latest(db, project.id)
    ranks = [rank for rank in kept if rank in free]
    upload_id = uploads.add(db, project, uploads.GROUP, "", "", person.name, person.name)
    shared = replace(
        judgement, round_id=latest.id if latest else None, seconds=seconds / len(screen.ranks), upload_id=upload_id
    )
    ids = essays.ids_by_rank(db, project.id, ranks)
    for essay_id in ids:
        store_read(db, project, replace(shared, essay_id=essay_id))
    leases.take_back(db, ids)
    screens.finish(db, screen.id, given, odd, upload_id)
    rounds.after_reads(db, project)
    students, score = (
        essays.count_with_ranks(db, project.id, ranks),
        judgement.code or project.rubric.describe(judgement.points),
    )
    left_out = f" Left out, as they are now read singly or by someone else: {len(kept) - len(ranks)}."
    return f"Saved: {score}, for {students:,} student{'s' * (students != 1)}.{left_out * (ranks != kept)}"


def _view(db: Database, ledger: Ledger, person: Person, screen: Screen | None, message: str = "") -> GroupView:
    project = ledger.project
    last = max((each.id for each in screens.scored(db, project.id) if each.person_id == person.id), default=None)
    left = len(set(deliveries.lacking(db, project.id)[:, 1].tolist()) - ledger.closed)
    view = GroupView(message, last, left, desk.key_points_digest(project.rubric))
    if screen is None:
        return view
    texts, students = (
        masked_texts(db, project, essays.ids_by_rank(db, project.id, screen.ranks)),
        essays.students_by_rank(db, project.id),
    )
    answers = [(text, students[rank]) for text, rank in zip(texts, screen.ranks, strict=True)]
    return replace(view, message=HEADINGS[screen.kind], ticket=screen.id, answers=answers)
