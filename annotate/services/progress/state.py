"""How good the model is, how sure that is, and where the round stands."""

import time
from collections import Counter
from dataclasses import dataclass, replace
from math import ceil

from scipy.special import bdtr

from annotate.domain import Project, Purpose, Read
from annotate.engine import learner
from annotate.engine.metrics import Estimate
from annotate.engine.models import Recipe
from annotate.engine.models.signals import pretrained
from annotate.services import lanes
from annotate.services.delivery import auditing, freezing
from annotate.services.progress import goal
from annotate.services.progress.goal import Outlook
from annotate.services.reads import (
    Differences,
    Forecast,
    Ledger,
    Quality,
    Reason,
    decisions,
    differences,
    ladders,
    measures,
    pending,
)
from annotate.services.reads.habits import Holdup
from annotate.services.reads.pending import Pending
from annotate.services.scoring import point_views, scorers, suggestions
from annotate.services.training import designs
from annotate.services.training.designs import Design
from annotate.store import (
    Database,
    alerts,
    appeals,
    essays,
    jobs,
    leases,
    people,
    queue,
    replies,
    rereads,
    rounds,
    starts,
    versions,
)
from annotate.store.essays import Counts
from annotate.store.starts import Findings
from annotate.store.versions import Version

# The machine's shares are counted on so many random essays.
SAMPLE = 2000
# A point is avoided where people give it at most this share as often as the machine, and so rarely not by chance.
AVOIDED_SHARE, BY_CHANCE = 0.2, 0.002
# Above this, length and wording already tell most of the score, and a reader adds .01 or so.
HELPS_BELOW = 0.72
FEWEST_UNREAD = 50
# On two cores, of an old processor and of a new one.
CHARACTERS_PER_MINUTE = (300_000, 800_000)


@dataclass(frozen=True)
class RoundState:
    """`readers` hold an essay now. `stuck` and `blocking` have essay ids, as the module `pending` gives them."""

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
    `crossing` counts the students whom another scorer would put across a pass mark.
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
    holdup: Holdup
    crossing: int
    scorers_loss: Estimate | None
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
    key_points_waiting: list[str]
    has_language_model: bool
    confirmed: str
    appeals: int
    unread_appeals: int
    unread_confirmations: list[str]

    @property
    def bar(self) -> float | None:
        """The QWK that the goal asks for, if it asks for one."""
        aim = self.project.aim
        if aim.of == "standard" and self.forecast:
            return self.forecast.people.bar(aim)
        return None if aim.of == "differ" else aim.qwk

    @property
    def delivered(self) -> tuple[float, float] | None:
        """The delivered QWK and its bound. An essay that was read agrees with another reading only as scorers do."""
        found = self.forecast.figures if self.forecast and self.weakest.qwk else None
        if not (found or self.is_all_by_hand):
            return None
        value, bound = (found.delivered, found.bound) if found and not self.is_all_by_hand else (1.0, 1.0)
        loss = self.scorers_loss or Estimate(0, 0, 0)
        return max(value - self.share_read * loss.value, -1), max(bound - self.share_read * loss.high, -1)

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
        traits = [self.qualities[at] for at in ladders.places_judged(self.project, self.project.aim)]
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
    sways = suggestions.by_scorer(db, ledger)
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
        crossing=decisions.by_scorers(db, ledger),
        holdup=Holdup.of(db, ledger),
        scorers_loss=measures.scorers_loss(ledger, ladders.places_judged(project, project.aim)),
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
        implausible=_implausible(db, ledger),
        queued=queued,
        screening=jobs.share_done(db, project_id, lanes.SCREEN),
        alerts=alerts.open_counts(db).get(project_id, 0),
        worker_deaths=lanes.recent_deaths(db),
        version=versions.delivered(db, project_id),
        audit=auditing.state(db, ledger),
        outdated=[entry.name for entry in freezing.outdated(db, ledger)],
        overruled=[entry.name for entry in freezing.overruled(db, ledger)],
        reader_offer=_reader_offer(db, ledger, qualities),
        start=starts.findings(db, project_id),
        key_points_waiting=point_views.waiting(db, project),
        has_language_model=replies.in_use(db, project_id) is not None,
        appeals=appeals.count_open(db, project_id),
        unread_appeals=len(appeals.unread(db, project_id)),
        confirmed=suggestions.summary(sways),
        unread_confirmations=list(suggestions.warnings(db, sways).values()),
    )


def _round_state(db: Database, ledger: Ledger) -> RoundState:
    project, latest = ledger.project, rounds.latest(db, ledger.project.id)
    if latest is None:
        return RoundState()
    unwanted = tuple(each.name for each in pending.stuck_outside_rounds(db, ledger))
    closed = RoundState(latest.number, False, latest.strategy, rounds.size(db, latest.id), stuck=unwanted)
    if not latest.is_open:
        return closed
    holders = {lease.person_id for lease in leases.running(db, project.id, time.time())}
    return replace(
        closed,
        is_open=True,
        unread=len(rounds.unread(db, latest.id)),
        readers=tuple(person.name for person in people.active(db) if person.id in holders),
        stuck=tuple(each.name for each in pending.stuck_in_round(db, ledger, latest)) + unwanted,
        blocking=tuple(each.name for each in pending.blocking(db, ledger, latest)),
    )


def _comments(db: Database, ledger: Ledger) -> list[Comment]:
    scored = [
        Comment(read.essay, read.person, read.code or _described(ledger.project, read), read.comment)
        for read in ledger.reads
        if read.comment and read.purpose != Purpose.ADJUDICATION
    ]
    skipped = [Comment(skip.essay, skip.person, "skipped", skip.note) for skip in leases.skips(db, ledger.project.id)]
    return [*reversed(skipped), *reversed(scored)]


def _described(project: Project, read: Read) -> str:
    return "some traits" if read.purpose == Purpose.TRAIT else project.rubric.describe(read.points)


def _implausible(db: Database, ledger: Ledger) -> list[str]:
    project, version = ledger.project, versions.delivered(db, ledger.project.id)
    scored = [case.outcome.points for case in ledger.by_rank.values() if case.outcome.points]
    if version is None or not ledger.training:
        return []
    found = []
    for place, (trait, trait_id) in enumerate(zip(project.reported.traits, project.trait_ids, strict=True)):
        about, labels = project.reported.about(trait), trait.scale.labels
        by_people = Counter(points[place] for points in scored)
        if len(trained_on := set(ledger.scores[place].values())) == 1:
            found.append(
                f"Every score that the model has learned from is {labels[trained_on.pop()]}{about}, so it gives that "
                "to every essay, and its confidence means nothing. Score more essays before you use its scores."
            )
            continue
        by_machine = versions.point_counts(db, version.id, trait_id, SAMPLE)
        for point, count in by_machine.items():
            share, given = count / sum(by_machine.values()), by_people[point]
            if given <= AVOIDED_SHARE * share * len(scored) and bdtr(given, len(scored), share) < BY_CHANCE:
                found.append(
                    f"The machine gives {labels[point]}{about} to {share:.0%} of the essays, but people gave it to "
                    f"{given:,} of {len(scored):,}. If your scorers avoid that score, so should the machine: check "
                    "the rubric with them, or start a project whose scale leaves it out."
                )
    return found


def _reader_offer(db: Database, ledger: Ledger, traits: list[Quality]) -> str | None:
    project, measured = ledger.project, [each.qwk.value for each in traits if each.qwk]
    is_going_on = not (project.is_frozen or project.all_by_hand or ledger.is_ready)
    if project.settings.model != learner.DEFAULT_MODEL or not is_going_on or min(measured, default=1) >= HELPS_BELOW:
        return None
    if ledger.rank_count - len(ledger.begun) < FEWEST_UNREAD:
        return None
    ids = essays.ids_by_rank(db, project.id, range(project.barred, project.barred + pretrained.FIRST_TEXTS))
    chosen, lengths = (
        pretrained.for_pool(essays.beginnings(db, ids, pretrained.FIRST_CHARACTERS)),
        essays.lengths(db, ids),
    )
    characters = sum(lengths) / len(lengths) * ledger.rank_count * (1.5 if chosen.meaning else 1)
    most, least = (ceil(characters / rate) for rate in CHARACTERS_PER_MINUTE)
    minutes = "a minute" if most == 1 else f"{least:,} to {max(most, least + 1):,} minutes"
    return (
        "A model that reads for meaning and control of the language, gp-reader, is likely to do better on these "
        f"essays. It downloads {sum(each.megabytes for each in chosen if each) / 1000:.1f} GB once, and then reads "
        f"for about {minutes} on a laptop. No essay leaves this machine, and scoring goes on meanwhile."
    )
