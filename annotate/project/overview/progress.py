"""How good the model is, how sure that is, and where the round stands."""

import time
from dataclasses import dataclass, replace

from annotate.models import Recipe
from annotate.project.cycle import stuck
from annotate.project.delivering import auditing, freezing
from annotate.project.jobs import lanes, supervisor
from annotate.project.modelling import designs
from annotate.project.modelling.designs import Design
from annotate.project.overview import goal, plausibility, reader_offer
from annotate.project.overview.goal import Outlook
from annotate.project.reads import differences, pending
from annotate.project.reads.differences import Differences
from annotate.project.reads.forecast import Forecast
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.measures import Quality
from annotate.project.reads.pending import Pending, Reason
from annotate.project.scoring import scorers
from annotate.store import alerts, essays, jobs, leases, people, queue, rereads, starts, versions
from annotate.store import rounds as stored_rounds
from annotate.store.database import Database
from annotate.store.essays import Counts
from annotate.store.projects import Project
from annotate.store.purposes import Purpose
from annotate.store.starts import Findings
from annotate.store.versions import Version


@dataclass(frozen=True)
class RoundState:
    """`readers` hold an essay now. `stuck` and `blocking` have essay ids, as the module `stuck` gives them."""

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
    """`qualities` has each trait, and then any total, all measured on the same `holdout_measured` essays.

    `unreadable` has the ranks that nobody is served. `version` is the newest model that has scored every essay.
    Only a planned project has a `forecast`. `outdated` and `overruled` are as in `freezing`, by essay id.
    """

    project: Project
    design: Design
    ledger: Ledger
    counts: Counts
    round: RoundState
    training_scores: int
    holdout_measured: int
    qualities: list[Quality]
    rereads: int
    disputed: int
    scorer_warnings: list[str]
    is_training: bool
    embedding: float | None
    fitting: float | None
    scoring_all: float | None
    error: str | None
    comments: list[Comment]
    outlook: Outlook
    forecast: Forecast | None
    differences: Differences | None
    share_read: float
    pending: Pending
    unreadable: set[int]
    skipped: int
    is_all_by_hand: bool
    implausible: list[str]
    queued: int
    screening: float | None
    alerts: int
    worker_deaths: list[float]
    version: Version | None
    audit: auditing.State
    outdated: list[str]
    overruled: list[str]
    reader_offer: str | None
    start: Findings

    @property
    def bar(self) -> float | None:
        """The QWK that the goal asks for, if it asks for one."""
        aim = self.project.aim
        if aim.of == "standard" and self.forecast:
            return self.forecast.people.bar(aim)
        return None if aim.of == "differ" else aim.qwk

    @property
    def held(self) -> int:
        """Different texts that a flag keeps pending, and that are not in the queue."""
        return len(self.pending.ranks(Reason.HELD))

    @property
    def still_to_score(self) -> int:
        """In a settled project, the students who wait for a person's read, or for the machine to be checked."""
        return sum(map(self.pending.students, (Reason.TO_READ, Reason.MACHINE))) * self.project.is_settled

    @property
    def waiting_for_budget(self) -> int:
        return self.still_to_score * (self.outlook.is_spent and self.screening is None and not self.round.is_open)

    @property
    def unfinished(self) -> int:
        return len(self.pending.ranks(Reason.UNFINISHED))

    @property
    def weakest(self) -> Quality:
        """The trait on which the model does worst. One that cannot be measured counts only if none can."""
        traits = self.qualities[: len(self.project.trait_ids)]
        return min(traits, key=lambda each: each.qwk.value if each.qwk else 2)

    @property
    def main(self) -> Quality:
        """Of the export's `score`, or where that is empty, of the weakest trait."""
        return self.qualities[-1] if self.project.rubric.has_total else self.weakest


def progress(db: Database, ledger: Ledger) -> Progress:
    project, project_id, design = ledger.project, ledger.project.id, designs.of(ledger.project)
    advancing, scoring = (jobs.latest(db, project_id, kind) for kind in (lanes.ADVANCE, lanes.SCORE_ALL))
    slow = lanes.FIT if Recipe.parse(project.settings.model).is_slow else lanes.EMBED
    newest, waiting = versions.latest(db, project_id), pending.load(db, ledger)
    counts, qualities = essays.counts(db, project_id), design.qualities(db, ledger)
    queued = len(list(queue.waiting(db, project)))
    differing = differences.of(db, ledger)
    planned = design.forecast(db, ledger, differing)
    is_all_by_hand = len(ledger.begun | ledger.erased) == ledger.rank_count
    return Progress(
        project=project,
        design=design,
        ledger=ledger,
        counts=counts,
        round=_round_state(db, ledger),
        training_scores=len(ledger.training),
        holdout_measured=len(ledger.measured),
        qualities=qualities,
        rereads=len(list(rereads.waiting(db, project_id))),
        disputed=len(ledger.disputed),
        scorer_warnings=[warning for own in scorers.warnings(db, ledger).values() for warning in own],
        is_training=bool(advancing and advancing.pending),
        embedding=jobs.share_done(db, project_id, lanes.EMBED),
        fitting=jobs.share_done(db, project_id, lanes.FIT),
        scoring_all=scoring.progress if scoring and newest and not newest.scored_all else None,
        error=jobs.first_error(
            db, project_id, (lanes.ADVANCE, lanes.SETTLE, lanes.SCORE_ALL, slow, lanes.SCREEN, lanes.WATCH)
        ),
        comments=_comments(db, ledger),
        outlook=goal.outlook(db, ledger, qualities, planned, counts.distinct, len(waiting.ranks(Reason.HELD)) + queued),
        forecast=planned,
        differences=differing,
        share_read=essays.count_with_ranks(db, project_id, ledger.begun) / max(counts.essays - counts.blank, 1),
        pending=waiting,
        unreadable=ledger.set_aside | ledger.examples,
        skipped=len(ledger.skipped),
        is_all_by_hand=is_all_by_hand,
        implausible=plausibility.warnings(db, ledger),
        queued=queued,
        screening=jobs.share_done(db, project_id, lanes.SCREEN),
        alerts=alerts.open_counts(db).get(project_id, 0),
        worker_deaths=supervisor.recent_deaths(db),
        version=versions.delivered(db, project_id),
        audit=auditing.state(db, ledger),
        outdated=[entry.name for entry in freezing.outdated(db, ledger)],
        overruled=[entry.name for entry in freezing.overruled(db, ledger)],
        reader_offer=reader_offer.offer(db, ledger, qualities),
        start=starts.findings(db, project_id),
    )


def _round_state(db: Database, ledger: Ledger) -> RoundState:
    project, latest = ledger.project, stored_rounds.latest(db, ledger.project.id)
    if latest is None:
        return RoundState()
    unwanted = tuple(each.name for each in stuck.outside_rounds(db, ledger))
    closed = RoundState(latest.number, False, latest.strategy, stored_rounds.size(db, latest.id), stuck=unwanted)
    if not latest.is_open:
        return closed
    holders = {lease.person_id for lease in leases.running(db, project.id, time.time())}
    return replace(
        closed,
        is_open=True,
        unread=len(stored_rounds.unread(db, latest.id)),
        readers=tuple(person.name for person in people.active(db) if person.id in holders),
        stuck=tuple(each.name for each in stuck.in_round(db, ledger, latest)) + unwanted,
        blocking=tuple(each.name for each in stuck.blocking(db, ledger, latest)),
    )


def _comments(db: Database, ledger: Ledger) -> list[Comment]:
    scored = [
        Comment(read.essay, read.person, read.code or ledger.project.rubric.describe(read.points), read.comment)
        for read in ledger.reads
        if read.comment and read.purpose != Purpose.ADJUDICATION
    ]
    skipped = [Comment(skip.essay, skip.person, "skipped", skip.note) for skip in leases.skips(db, ledger.project.id)]
    return [*reversed(skipped), *reversed(scored)]
