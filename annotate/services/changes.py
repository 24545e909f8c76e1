"""What a frozen project refuses, what each change sets off, and the edit that makes it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Concatenate, ParamSpec

from annotate.domain import Project
from annotate.errors import AnnotateError, NotInItem, Unconfirmed
from annotate.services import lanes
from annotate.services.lanes import (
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
from annotate.store import Database, Store, deliveries, events, exams, jobs, projects
from annotate.store.exams import Exam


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
    return Change(sets_off, cancels, f"Reopen it to {what}.")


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
KEY_POINTS = _remodelling(_until_frozen("change its key points", (ADVANCE,)))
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
LLM_SCORES = _until_frozen("have a language model read it")
START_LLM = Change((ASK_LLM,), cancels=(ASK_LLM,))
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
CHANGE_OF_MIND = Change((ADVANCE,), reopens=True)
PROPOSALS = Change()
UNDO_SCORES = Change(_RETRAIN)
UNDO_BEHIND_FREEZE = _until_frozen("undo an upload from before the freeze")

# People
ACCESS = Change()
STANDING = Change()
EXAMPLES = Change()
WITHDRAW = _until_frozen("withdraw or restore reads", _RETRAIN)
ADJUST = _remodelling(_until_frozen("adjust a scorer's scores", (ADVANCE,)))
LOSE_MODEL = Change(_RETRAIN, reopens=True)

# Delivery
ALERTS = Change()
DRAFTS = Change()
APPEALS = Change()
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
        raise AnnotateError(f"The {'test' if project.item else 'project'} is frozen. {change.refusal}")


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


class Outcome(str):
    """What a change did, in sentences for the person. `is_change` is False if it found nothing to do."""

    @property
    def is_change(self) -> bool:
        return self is not UNCHANGED


UNCHANGED = Outcome("Nothing was changed.")

# The person's yes: to anything, or only to a question that they were shown.
Consent = bool | Unconfirmed
Arguments = ParamSpec("Arguments")


@dataclass
class Edit:
    """One person's change to one project or item. `project` is as it was before."""

    db: Database
    project: Project
    actor: str
    said: list[str] = field(default_factory=list)
    questions: list[Unconfirmed] = field(default_factory=list)

    def make(self, change: Change, action: str = "") -> None:
        """Refuse the change, which rolls back the whole edit, or else log it and set off what follows from it."""
        check(self.project, change)
        set_off(self.db, self.project.id, change)
        if action:
            events.add(self.db, self.project.id, self.actor, action)
            self.said.append(action)

    def ask(self, question: str, rows: Sequence[Sequence[str]] = ()) -> None:
        """The whole edit is rolled back as it ends, unless the person has said yes."""
        self.questions.append(Unconfirmed(question, rows))

    def tell(self, remark: str) -> None:
        """For the person, and not for the log."""
        self.said.append(remark)

    @property
    def current(self) -> Project:
        return projects.get(self.db, self.project.id)


class AssessmentEdit:
    """One person's change to some or all of an assessment's items, in one transaction."""

    def __init__(self, db: Database, items: Sequence[Project], actor: str) -> None:
        self.db, self.items = db, [Edit(db, item, actor) for item in items]
        self._exam = exams.get(db, items[0].item.exam_id) if items[0].item else None
        self._said: list[str] = []
        self._question: Unconfirmed | None = None

    @property
    def exam(self) -> Exam:
        """The items' test, as it was before."""
        assert self._exam
        return self._exam

    def each(
        self, act: Callable[Concatenate[Edit, Arguments], None], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> list[Edit]:
        """Act on every item that has something to act on, and return those. Any other refusal refuses it for all."""
        refusals: dict[str, AnnotateError] = {}
        speakers: dict[str, list[str]] = {}
        for item in self.items:
            spoken = len(item.said)
            try:
                act(item, *args, **kwargs)
            except AnnotateError as error:
                refusals[item.project.short_name] = error
            for sentence in item.said[spoken:]:
                speakers.setdefault(sentence, []).append(item.project.short_name)
        self._refuse(refusals)
        for sentence, names in sorted(speakers.items(), key=lambda said: len(said[1]) < len(self.items)):
            self.tell(self._about(names, sentence))
        return [item for item in self.items if item.project.short_name not in refusals]

    def make(self, change: Change, action: str) -> None:
        """For a change to the test as a whole. Every item may refuse it, and logs it. What follows is set off once."""
        for item in self.items:
            check(item.project, change)
            events.add(self.db, item.project.id, item.actor, action)
        min(self.items, key=lambda item: not item.project.is_learning).make(change)
        self.tell(action)

    def ask(self, question: str, rows: Sequence[Sequence[str]]) -> None:
        """About the test as a whole. It takes the place of the items' own questions."""
        self._question = Unconfirmed(question, rows)

    def tell(self, remark: str) -> None:
        self._said.append(remark)

    @property
    def outcome(self) -> Outcome:
        return Outcome(("\n" if len(self.items) > 1 else " ").join(self._said)) if self._said else UNCHANGED

    @property
    def question(self) -> Unconfirmed | None:
        """The person is asked once, about every item."""
        asked = [(item.project.short_name, question) for item in self.items for question in item.questions]
        if self._question or not asked:
            return self._question
        rows: list[Sequence[str]] = []
        for name, question in asked:
            rows = rows or list(question.rows[:1])
            item = f" ({name})" if len(self.items) > 1 else ""
            rows += [(student + item, *scores) for student, *scores in question.rows[1:]]
        return Unconfirmed(" ".join(self._about([name], question.question) for name, question in asked), rows)

    def _refuse(self, refusals: dict[str, AnnotateError]) -> None:
        binding = {name: error for name, error in refusals.items() if not isinstance(error, NotInItem)}
        is_by_all = len(refusals) == len(self.items)
        if is_by_all and (not binding or len(set(map(str, refusals.values()))) == 1):
            raise next(iter(refusals.values()))
        for name, error in binding.items():
            raise AnnotateError(f"{name}: {error} No item was changed.", error.field)

    def _about(self, names: Sequence[str], sentence: str) -> str:
        if len(self.items) == 1:
            return sentence
        return f"{'Each item' if len(names) == len(self.items) else ', '.join(names)}: {sentence}"


@contextmanager
def editing_items(
    store: Store, project_ids: Sequence[int], actor: str, consent: Consent = False
) -> Iterator[AssessmentEdit]:
    with store.writing() as db:
        edit = AssessmentEdit(db, [projects.get(db, project_id) for project_id in project_ids], actor)
        yield edit
        if (question := edit.question) and not _agrees(consent, question):
            raise question


@contextmanager
def editing(store: Store, project_id: int, actor: str) -> Iterator[Edit]:
    """For a job, which works on one project, and has nobody to ask."""
    with editing_items(store, [project_id], actor) as edit:
        yield edit.items[0]


def _agrees(consent: Consent, question: Unconfirmed) -> bool:
    if isinstance(consent, Unconfirmed):
        return (consent.question, consent.rows) == (question.question, question.rows)
    return consent
