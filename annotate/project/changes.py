"""What a project may do in each state, what each change sets off, and the log of changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import Enum

from annotate.errors import AnnotateError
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
    TRAIN_DETECTOR,
    WATCH,
)
from annotate.store import events, exams, jobs, projects
from annotate.store.database import Database, Store
from annotate.store.projects import Project

UNCHANGED = "Nothing was changed."


class State(Enum):
    LEARNING = "learning"
    FROZEN = "frozen"

    @classmethod
    def of(cls, project: Project) -> "State":
        return cls.FROZEN if project.is_frozen else cls.LEARNING


@dataclass(frozen=True)
class Change:
    """`sets_off` has the jobs that must follow it, and `cancels` those that it makes pointless.

    One that `replans` changes what is left to the machine, so a planned project must be judged again.
    """

    sets_off: tuple[str, ...] = ()
    cancels: tuple[str, ...] = ()
    only_in: State | None = None
    refusal: str = ""
    replans: bool = False


def _until_frozen(what: str, sets_off: tuple[str, ...] = (), cancels: tuple[str, ...] = ()) -> Change:
    return Change(sets_off, cancels, State.LEARNING, f"The project is frozen. Reopen it to {what}.")


def _once_frozen(refusal: str, sets_off: tuple[str, ...] = ()) -> Change:
    return Change(sets_off, (), State.FROZEN, refusal)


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
MODEL = _until_frozen("change its model", (ADVANCE,), cancels=(EMBED, FIT))
RUBRIC = _until_frozen("change its rubric")
TASK = _until_frozen("change its task or source", (SCREEN,))
MARKING = Change()
MASKING = Change()
GOAL = Change((ADVANCE,))
RULES = Change()
RESOLUTION = _until_frozen("change the resolution", _RETRAIN)
WATCH_LIST = Change((WATCH,))
ATTACH_DETECTOR = Change((ADVANCE, DETECT), cancels=(DETECT, EMBED))
DETACH_DETECTOR = Change((ADVANCE,), cancels=(DETECT, EMBED))
SIGNALS = _until_frozen("change its signals", (ADVANCE,))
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

# Delivery
ALERTS = Change()
FLAGS = Change(replans=True)
QUEUE = Change(replans=True)
QUEUE_DOUBTFUL = replace(_until_frozen("have people replace its machine scores"), replans=True)
RULING = Change()
FREEZE = Change(only_in=State.LEARNING, refusal="The project is frozen already.")
REOPEN = _once_frozen("The project is not frozen.", _RETRAIN)
AUDIT = _once_frozen("Freeze the model first: an audit measures one that can no longer change.")

# What the workers and the rounds may do. Nobody is refused this.
LEARN = _until_frozen("train it")


def again(kind: str) -> Change:
    """Another try of a job that failed."""
    return Change((kind,), cancels=(kind,))


def may(project: Project, change: Change) -> bool:
    return change.only_in in (None, State.of(project))


def check(project: Project, change: Change) -> None:
    if not may(project, change):
        raise AnnotateError(change.refusal)


def set_off(db: Database, project: Project, change: Change) -> None:
    for kind in change.cancels:
        jobs.forget(db, project.id, kind)
    judging = (ADVANCE,) if change.replans and project.is_planned else ()
    for kind in (*change.sets_off, *judging):
        if kind != ADVANCE or may(project, LEARN):
            lanes.request(db, project.id, kind)
        if kind in (ADVANCE, BALANCE) and project.item and may(project, LEARN):
            exams.update(db, project.item.exam_id, is_settled=False)


@dataclass
class Edit:
    """One person's change to one project, in one transaction. `project` is as it was before."""

    db: Database
    project: Project
    actor: str
    said: list[str] = field(default_factory=list)

    def make(self, change: Change, action: str = "") -> None:
        """Refuse the change, which rolls back the whole edit, or else log it and set off what follows from it."""
        check(self.project, change)
        set_off(self.db, self.current, change)
        if action:
            events.add(self.db, self.project.id, self.actor, action)
            self.said.append(action)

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
def editing(store: Store, project_id: int, actor: str) -> Iterator[Edit]:
    with store.writing() as db:
        yield Edit(db, projects.get(db, project_id), actor)
