"""How good the model is, how sure that is, and where the round stands."""

import time
from dataclasses import dataclass, replace

import numpy as np

from annotate.arrays import Ints
from annotate.metrics.agreement import confusion, qwk
from annotate.metrics.intervals import Estimate, qwk_interval
from annotate.models import Recipe
from annotate.project import rounds, work
from annotate.project.ledger import Ledger
from annotate.store import essays, jobs, leases, people, projects, versions
from annotate.store import rounds as stored_rounds
from annotate.store.database import Database, Store
from annotate.store.essays import Counts
from annotate.store.projects import Project
from annotate.store.reads import Read
from annotate.store.versions import Version

ACCEPTABLE_QWK = 0.70


@dataclass(frozen=True)
class CurvePoint:
    round: int
    model: str
    training_scores: int
    qwk: Estimate | None
    length_qwk: float | None


@dataclass(frozen=True)
class RoundState:
    """`readers` hold an essay now. `stuck` and `blocking` have essay ids, as the functions in `rounds` give them."""

    number: int = 0
    is_open: bool = False
    strategy: str = ""
    size: int = 0
    unread: int = 0
    readers: tuple[str, ...] = ()
    stuck: tuple[str, ...] = ()
    blocking: tuple[str, ...] = ()


@dataclass(frozen=True)
class Comment:
    essay_id: str
    scorer: str
    score: str
    comment: str


@dataclass(frozen=True)
class Progress:
    """Every point of `curve`, and `confusion`, is measured on the same `holdout_measured` essays."""

    project: Project
    counts: Counts
    round: RoundState
    training_scores: int
    holdout_scores: int
    holdout_measured: int
    holdout_set_aside: int
    hand_scored: int
    curve: list[CurvePoint]
    confusion: Ints | None
    human_qwk: float | None
    holdout_human_qwk: float | None
    is_training: bool
    embedding: float | None
    fitting: float | None
    scoring_all: float | None
    error: str | None
    comments: list[Comment]

    @property
    def qwk(self) -> Estimate | None:
        return self.curve[-1].qwk if self.curve else None


def progress(store: Store, project_id: int) -> Progress:
    with store.reading() as db:
        project = projects.get(db, project_id)
        ledger = Ledger.load(db, project)
        curve, matrix = _measure(db, ledger)
        advancing, scoring = (jobs.latest(db, project_id, kind) for kind in (work.ADVANCE, work.SCORE_ALL))
        slow = work.FIT if Recipe.parse(project.settings.model).is_slow else work.EMBED
        version, state = versions.latest(db, project_id), _round_state(db, ledger)
        holdout = project.settings.holdout
        return Progress(
            project=project,
            counts=essays.counts(db, project_id),
            round=state,
            training_scores=len(ledger.training),
            holdout_scores=len(ledger.holdout_ranks) - len(ledger.unread_holdout),
            holdout_measured=len(ledger.measured),
            holdout_set_aside=holdout - len(ledger.holdout_ranks),
            hand_scored=len(ledger.firsts),
            curve=curve,
            confusion=matrix,
            human_qwk=_between_humans(ledger.pairs),
            holdout_human_qwk=_between_humans([pair for pair in ledger.pairs if pair[0].rank < holdout]),
            is_training=bool(advancing and advancing.pending),
            embedding=jobs.share_done(db, project_id, work.EMBED),
            fitting=jobs.share_done(db, project_id, work.FIT),
            scoring_all=scoring.progress if scoring and version and not version.scored_all else None,
            error=jobs.first_error(db, project_id, (work.ADVANCE, work.SCORE_ALL, slow)),
            comments=_comments(db, ledger),
        )


def _measure(db: Database, ledger: Ledger) -> tuple[list[CurvePoint], Ints | None]:
    project = ledger.project
    human = np.array([read.point for read in ledger.measured], int)
    curve, matrix = [], None
    for version in _one_for_each_round(versions.of_project(db, project.id)):
        stored = versions.predictions(db, version.id, project.settings.holdout)
        guesses = [stored[read.rank] for read in ledger.measured]
        machine = np.array([guess.point for guess in guesses], int)
        estimate = qwk_interval(human, machine)
        by_length = qwk(human, np.array([guess.length_point for guess in guesses])) if estimate else None
        curve.append(CurvePoint(version.round, version.recipe, version.training_size, estimate, by_length))
        matrix = confusion(human, machine, len(project.rubric.scale)) if guesses else None
    return curve, matrix


def _one_for_each_round(every: list[Version]) -> list[Version]:
    """A correction retrains with no new round, and a slow model arrives late. The curve ends at the model in use."""
    last = {each.round: each for each in every}
    return [last[number] for number in sorted(last) if number <= every[-1].round]


def _round_state(db: Database, ledger: Ledger) -> RoundState:
    project, latest = ledger.project, stored_rounds.latest(db, ledger.project.id)
    if latest is None:
        return RoundState()
    closed = RoundState(latest.number, False, latest.strategy, stored_rounds.size(db, latest.id))
    if not latest.is_open:
        return closed
    holders = {lease.person_id for lease in leases.running(db, project.id, time.time())}
    return replace(
        closed,
        is_open=True,
        unread=len(stored_rounds.unread(db, latest.id)),
        readers=tuple(person.name for person in people.active(db) if person.id in holders),
        stuck=tuple(each.name for each in rounds.stuck(db, project, latest)),
        blocking=tuple(each.name for each in rounds.blocking(db, ledger, latest)),
    )


def _between_humans(pairs: list[tuple[Read, Read]]) -> float | None:
    return qwk([first.point for first, _ in pairs], [second.point for _, second in pairs])


def _comments(db: Database, ledger: Ledger) -> list[Comment]:
    labels = ledger.project.rubric.scale.labels
    scored = [
        Comment(read.essay, read.person, labels[read.point], read.comment) for read in ledger.reads if read.comment
    ]
    skipped = [Comment(skip.essay, skip.person, "skipped", skip.note) for skip in leases.skips(db, ledger.project.id)]
    return [*reversed(skipped), *reversed(scored)]
