"""What a frozen project refuses, what each change sets off, and the log of changes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from annotate.errors import AnnotateError, Unconfirmed
from annotate.project.jobs import lanes
from annotate.project.jobs.lanes import (
    ADVANCE,
    ASK_LLM,
    BALANCE,
    DETECT,
    EMBED,
    FIT,
    SCORE_ALL,
    SCREEN,
    SETTLE,
    TRAIN_DETECTOR,
    WATCH,
)
from annotate.store import deliveries, events, exams, jobs, projects
from annotate.store.database import Database, Store
from annotate.store.projects import Project

UNCHANGED = "Nothing was changed."

Consent = bool | Unconfirmed


@dataclass(frozen=True)
class Change:
    """`sets_off` has the jobs that must follow it, and `cancels` those that it makes pointless.

    A frozen project gives the `refusal`, if there is one.
    One that `replans` changes what is left to the machine, so a planned project must be judged again.
    One that `reopens` asks for another model, so a settled project goes back to learning.
    """

    sets_off: tuple[str, ...] = ()
    cancels: tuple[str, ...] = ()
    refusal: str = ""
    replans: bool = False
    reopens: bool = False


def _until_frozen(what: str, sets_off: tuple[str, ...] = (), cancels: tuple[str, ...] = ()) -> Change:
    return Change(sets_off, cancels, f"The project is frozen. Reopen it to {what}.")


def _remodelling(change: Change) -> Change:
    return replace(change, reopens=True)


# These changes can bring an older model back into use, whose scores for the pool are no longer kept.
_RETRAIN = (ADVANCE, SCORE_ALL)

# Essays
CREATE = Change((ADVANCE, WATCH, SCREEN))
ADD_ESSAYS = Change((WATCH, SCREEN, SCORE_ALL, DETECT), replans=True)
REMOVE_ESSAYS = Change((SCREEN,), replans=True)
SCORED_LATE = Change(replans=True)
ERASE = Change(_RETRAIN)
DELETE = Change(cancels=tuple(lanes.OF_PROJECTS))

# Settings
SETTINGS = _until_frozen("change its settings")
MODEL = _remodelling(_until_frozen("change its model", (ADVANCE,), cancels=(EMBED, FIT)))
RUBRIC = _until_frozen("change its rubric")
TASK = _until_frozen("change its task or source", (SCREEN,))
MARKING = Change()
MASKING = Change()
GOAL = Change((ADVANCE,))
HARDER_GOAL = _remodelling(_until_frozen("have people read on toward that goal", (ADVANCE,)))
RULES = Change()
RESOLUTION = _remodelling(_until_frozen("change the resolution", _RETRAIN))
WATCH_LIST = Change((WATCH,))
ATTACH_DETECTOR = Change((ADVANCE, DETECT), cancels=(DETECT, EMBED), reopens=True)
DETACH_DETECTOR = Change((ADVANCE,), cancels=(DETECT, EMBED), reopens=True)
SIGNALS = _remodelling(_until_frozen("change its signals", (ADVANCE,)))
START_LLM = _until_frozen("have a language model score it", (ASK_LLM,), cancels=(ASK_LLM,))
STOP_LLM = Change(cancels=(ASK_LLM,))
START_DETECTOR = Change((TRAIN_DETECTOR,))
STOP_DETECTOR = Change(cancels=(TRAIN_DETECTOR,))

# Of a test, made on one of its items: whatever changes how the total is added up, or aimed at.
TOTAL = Change((BALANCE,))
WEIGHTS = _until_frozen("change the items' weights", (BALANCE,))

# Rounds and reads
END_ROUND = Change((ADVANCE,))
SET_ASIDE = Change()
RECORD = Change()
ADJUDICATE = Change((ADVANCE,))
REREAD = Change()
UNDO_SCORES = Change(_RETRAIN)
UNDO_BEHIND_FREEZE = _until_frozen("undo an upload from before the freeze")

# People
ACCESS = Change()
STANDING = Change()
EXAMPLES = Change()
WITHDRAW = _until_frozen("withdraw or restore reads", _RETRAIN)
LOSE_MODEL = Change(_RETRAIN, reopens=True)

# Delivery
ALERTS = Change()
FLAGS = Change(replans=True)
QUEUE = Change(replans=True)
RULING = Change()
MISS_GOAL = Change(reopens=True)
RESCORE = Change()
FREEZE = Change()
REOPEN = Change(_RETRAIN, reopens=True)
AUDIT = Change()


def again(kind: str) -> Change:
    """Another try of a job that failed."""
    return Change((kind,), cancels=(kind,))


def check(project: Project, change: Change) -> None:
    if change.refusal and project.is_frozen:
        raise AnnotateError(change.refusal)


def set_off(db: Database, project_id: int, change: Change) -> None:
    """Once learning has stopped, any change may leave an essay for the machine to score, or for a person to read."""
    project = projects.get(db, project_id)
    if change.reopens and project.is_settled and not project.is_frozen:
        project = _unsettle(db, project)
    for kind in change.cancels:
        jobs.forget(db, project.id, kind)
    kinds = [*change.sets_off, *[ADVANCE] * (change.replans and project.stops_at_goal)]
    if not project.is_learning:
        kinds = [kind for kind in kinds if kind != ADVANCE] + [BALANCE] * (project.item is not None)
    elif project.item and {ADVANCE, BALANCE} & set(kinds):
        exams.update(db, project.item.exam_id, is_current=False)
    for kind in [*kinds, *[SETTLE] * (project.is_settled or project.is_frozen)]:
        lanes.request(db, project.id, kind)


def _unsettle(db: Database, project: Project) -> Project:
    """Scores that anyone has had stay. Otherwise the model that next meets the goal gives them afresh."""
    projects.update(db, project.id, is_settled=False)
    if not project.is_out:
        deliveries.drop_machine_scores(db, project.id)
    return projects.get(db, project.id)


@dataclass
class Edit:
    """One person's change to one project, in one transaction. `project` is as it was before.

    `consent` is the person's yes: to anything, or only to a question that they were shown.
    """

    db: Database
    project: Project
    actor: str
    consent: Consent = False
    said: list[str] = field(default_factory=list)

    def make(self, change: Change, action: str = "") -> None:
        """Refuse the change, which rolls back the whole edit, or else log it and set off what follows from it."""
        check(self.project, change)
        set_off(self.db, self.project.id, change)
        if action:
            events.add(self.db, self.project.id, self.actor, action)
            self.said.append(action)

    def ask(self, question: str, rows: Sequence[Sequence[str]] = ()) -> None:
        """Roll back the whole edit, unless the person has said yes."""
        shown = self.consent
        if not ((shown.question, shown.rows) == (question, rows) if isinstance(shown, Unconfirmed) else shown):
            raise Unconfirmed(question, rows)

    def tell(self, remark: str) -> None:
        """For the person, and not for the log."""
        self.said.append(remark)

    @property
    def current(self) -> Project:
        return projects.get(self.db, self.project.id)

    @property
    def outcome(self) -> str:
        return " ".join(self.said) or UNCHANGED


@contextmanager
def editing(store: Store, project_id: int, actor: str, consent: Consent = False) -> Iterator[Edit]:
    with store.writing() as db:
        yield Edit(db, projects.get(db, project_id), actor, consent)


@contextmanager
def offering(again: Callable[[Unconfirmed], str]) -> Iterator[None]:
    """If the change inside asks a question, `again` repeats it with a yes to just that."""
    try:
        yield
    except Unconfirmed as question:
        question.go_ahead = partial(again, question)
        raise
