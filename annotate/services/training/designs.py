"""The sampling designs: how a project chooses its reads, and when it has had enough.

Which reads train and which measure is said by a design's subclass of `Ledger`. The rest is in an object with no state:

- After a round, it will `pick` the texts for `open_round`. While one is open, it will only `judge` the latest model.
- `qualities`, `forecast` and `advise` say where the project stands, and `meets_goal` whether the model in use will do.
- Once it `is_ready`, and none of its `judging_jobs` is due, the scores are settled, the `replaceable` ones afresh.
- One that `plans_flagged` counts flagged essays among its reads, so they are checked before it picks.
- `check_goal` refuses what it cannot do, and the other members word it for the status and the report.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from math import inf

from annotate.domain import Case, Goal, Project
from annotate.engine import learner
from annotate.engine.acceptance import stopping
from annotate.engine.acceptance.stopping import Advice, Room
from annotate.engine.learner import Learner
from annotate.engine.models.base import Model
from annotate.engine.planning import batch
from annotate.engine.planning.batch import Reason
from annotate.engine.planning.evidence import Draw, Evidence
from annotate.engine.planning.plan import FIRST_CHECK, FIRST_ROUND, Plan, Round, plan
from annotate.errors import AnnotateError, option
from annotate.services import lanes, rounds
from annotate.services.reads import Differences, Forecast, Ledger, Quality, evidence, forecast, ladders, measures
from annotate.services.training import predictions
from annotate.store import Database, Store, deliveries, projects, versions
from annotate.store import rounds as stored_rounds
from annotate.store.versions import Measured, Verdict, Version


class Planned:
    """Every read trains, and the random ones measure too. The plan judges each model, and chooses the next round."""

    judging_jobs = (lanes.ADVANCE, lanes.EMBED)
    plans_flagged = True
    after_a_freeze = "Reopen the project to read on, or set a goal that the model meets."
    for_fewer_differences = "set the goal that at most {}% of students differ"

    def judge(self, store: Store, ledger: Ledger) -> Plan:
        """Plan from the latest model, and keep the verdict."""
        project = ledger.project
        version, known, planned = _plan(store, ledger)
        if planned.needs_all_predicted and not known.is_predicted[known.can_be_read].all():
            predictions.score_all(store, project.id)
            version, known, planned = _plan(store, ledger)
        if version:
            sample = [rank for rank in Draw.of(known).sample.tolist() if known.is_predicted[rank]]
            with store.reading() as db:
                figures = _figures(db, ledger, version, planned, sample)
            kept = replace(planned, round=Round())
            verdict = Verdict(project.aim, len(ledger.begun), ledger.rank_count, sample, kept)
            with store.writing() as db:
                if projects.get(db, project.id).is_learning:
                    versions.put_verdict(db, version.id, figures, verdict)
        return planned

    def pick(
        self, store: Store, ledger: Ledger, learners: Sequence[Learner], recipe: str, models: Sequence[Model]
    ) -> dict[int, Reason]:
        """By rank, why each is read. Each trait has a learner, and once there are scores, a model of this recipe."""
        project, planned = ledger.project, self.judge(store, ledger)
        unread = rounds.next_unread(ledger, range(ledger.rank_count))
        if project.all_by_hand:
            return dict.fromkeys(unread, "random")

        def by_strategy(n: int, shortlist: Sequence[int] | None, taken: Sequence[int]) -> list[int]:
            """The learner knows no late essays."""
            barred = [*ledger.unavailable, *(rank for rank in taken if rank in project.pool)]
            among = None if shortlist is None else [rank for rank in shortlist if rank in project.pool]
            strategy = project.settings.strategy
            return learner.pick_for_traits(learners, strategy, n, ledger.scores, recipe, models, barred, among)

        reasons = batch.fill(planned.round, by_strategy)
        spare = [rank for rank in unread if rank not in reasons]
        return reasons | dict.fromkeys(spare[: planned.round.size - len(reasons)], "random")

    def open_round(self, db: Database, ledger: Ledger, picks: dict[int, Reason]) -> None:
        rounds.open_planned(db, ledger, picks, ledger.project.settings.strategy)

    def qualities(self, db: Database, ledger: Ledger) -> list[Quality]:
        """Each point of a curve is as the plan found it, on the random reads of its time."""
        figures = versions.judged_figures(db, ledger.project.id)
        judged = [version for version in versions.of_project(db, ledger.project.id) if version.id in figures]
        curve = {version: figures[version.id] for version in measures.one_for_each_round(judged)}
        return measures.qualities(db, ledger, curve)

    def forecast(self, db: Database, ledger: Ledger, differences: Differences | None) -> Forecast:
        return forecast.of(db, ledger, differences)

    def advise(
        self, db: Database, ledger: Ledger, qualities: Sequence[Quality], planned: Forecast | None, is_spent: bool
    ) -> Advice:
        assert planned
        bound = ledger.verdict.plan.bound(ledger.project.aim) if ledger.verdict and planned.figures else None
        if planned.is_ready:
            return Advice("ready", bound, planned.needs.likely)
        is_stuck = is_spent or not (planned.needs.high or planned.waits_for_total)
        return Advice("unreachable" if is_stuck else "train", bound, planned.needs.likely)

    def meets_goal(self, db: Database, ledger: Ledger) -> bool:
        return ledger.verdict is not None and ledger.verdict.meets(ledger.project.aim)

    def is_ready(self, db: Database, ledger: Ledger, version: Version) -> bool:
        project, is_judged = ledger.project, versions.verdict_of(db, version.id) is not None
        awaits_total = project.follows_total and project.item is not None and not project.item.is_ready
        return is_judged and ledger.is_ready and not awaits_total and (ledger.is_all_read or not project.all_by_hand)

    def replaceable(self, db: Database, project: Project, version: Version) -> list[int]:
        return []

    def check_goal(self, goal: Goal, enlarge_holdout_by: int, project: Project) -> None:
        if enlarge_holdout_by:
            raise AnnotateError(
                "This project has no sealed holdout to enlarge: its plan adds the random reads that the goal needs. "
                f"Leave out {option('enlarge_holdout')}, and score the next batch. For more reads, set a harder goal.",
                "enlarge_holdout",
            )

    def holdout_count(self, ledger: Ledger) -> str:
        return f"{len(ledger.holdout_ranks):,} random reads"

    def description(self, ledger: Ledger) -> str:
        return (
            f"At import, the students were shuffled (seed {ledger.project.seed}). The holdout is the unbroken run of "
            "texts at the head of that order that people have read. Every read trains the model, so each holdout essay "
            "is set against a model that was fitted without its score. The other reads were picked, as instructive, "
            "unsure or flagged, and are no part of the sample."
        )


class Sealed:
    """A holdout that never trains measures the model, and once it is frozen, an audit. Rounds go on past the goal."""

    judging_jobs: tuple[str, ...] = ()
    plans_flagged = False
    after_a_freeze = (
        "Reopen the project to read on, or set a goal that the model meets. An audit may also show that it is met."
    )
    for_fewer_differences = "have doubtful essays read"

    def judge(self, store: Store, ledger: Ledger) -> None:
        """Nothing is stored, since every model is measured afresh on the holdout as it is."""

    def pick(
        self, store: Store, ledger: Ledger, learners: Sequence[Learner], recipe: str, models: Sequence[Model]
    ) -> dict[int, Reason]:
        settings = ledger.project.settings
        rows = learner.pick_for_traits(
            learners, settings.strategy, settings.batch_size, ledger.scores, recipe, models, ledger.unavailable
        )
        return {row + ledger.project.barred: "strategy" for row in rows}

    def open_round(self, db: Database, ledger: Ledger, picks: dict[int, Reason]) -> None:
        rounds.open_round(db, ledger, list(picks), ledger.project.settings.strategy)

    def qualities(self, db: Database, ledger: Ledger) -> list[Quality]:
        return _qualities(db, ledger, ledger.measured)

    def forecast(self, db: Database, ledger: Ledger, differences: Differences | None) -> Forecast | None:
        return None

    def advise(self, db: Database, ledger: Ledger, qualities: Sequence[Quality], *_: object) -> Advice | None:
        """None while there is nothing to go on."""
        if ledger.project.all_by_hand:
            unread = ledger.rank_count - len(ledger.closed) + len(ledger.skipped)
            return Advice("train" if unread else "ready", None, unread)
        advice = _by_holdout(db, ledger, qualities)
        return advice if advice and advice.step == "ready" else _by_audit(db, ledger) or advice

    def meets_goal(self, db: Database, ledger: Ledger) -> bool:
        advice = self.advise(db, ledger, self.qualities(db, ledger))
        return advice is not None and advice.step == "ready"

    def is_ready(self, db: Database, ledger: Ledger, version: Version) -> bool:
        return self.meets_goal(db, ledger)

    def replaceable(self, db: Database, project: Project, version: Version) -> list[int]:
        """The model learns on after the goal is met, so the scores follow it until someone has had them."""
        return [] if project.is_out else deliveries.outdated(db, project.id, version)

    def check_goal(self, goal: Goal, enlarge_holdout_by: int, project: Project) -> None:
        if goal != Goal(goal.qwk, "machine"):
            raise AnnotateError(
                "This project's holdout is sealed, so its goal is on the machine's QWK. For any other goal, create a "
                "project with no holdout size, and give it this one's reads."
            )
        if not 0 <= enlarge_holdout_by <= (reserve := project.barred - project.settings.holdout):
            raise AnnotateError(
                f"The holdout can grow by {reserve:,} essays at most, which is what its reserve has left.",
                "enlarge_holdout",
            )

    def holdout_count(self, ledger: Ledger) -> str:
        return f"{ledger.holdout_scores} of {ledger.holdout_end} holdout scores"

    def description(self, ledger: Ledger) -> str:
        project = ledger.project
        late = " Essays that came late are in neither, and train no model." if ledger.has_late_essays else ""
        return (
            f"At import, the {project.pool_end:,} different texts were shuffled (seed {project.seed}). The first "
            f"{ledger.holdout_end:,} are the holdout, and the next {len(ledger.reserve):,} a reserve. Neither trains a "
            f"model.{late} Training essays were picked from the rest, lately by the strategy "
            f"{project.settings.strategy}, so they are no random sample and enter no figure."
        )


Design = Planned | Sealed
PLANNED, SEALED = Planned(), Sealed()


def of(project: Project) -> Design:
    return PLANNED if project.is_planned else SEALED


def _plan(store: Store, ledger: Ledger) -> tuple[Version | None, Evidence, Plan]:
    project = ledger.project
    with store.reading() as db:
        version, room = versions.latest(db, project.id), rounds.affordable(db, ledger)
        known = evidence.for_goal(db, ledger, evidence.load(db, ledger, version), project.aim)
    budget, first_round = room if project.budget else None, FIRST_CHECK if project.started_from else FIRST_ROUND
    return version, known, plan(known, project.aim, project.settings.batch_size, budget, first_round)


def _figures(db: Database, ledger: Ledger, version: Version, planned: Plan, sample: list[int]) -> list[Measured]:
    """The plan has the QWK of what the goal is on. The rest, and length's alone, are counted on the sample."""
    figures = measures.of_version(db, ledger, version, [ledger.by_rank[rank] for rank in sample if planned.traits])
    for place, trait in zip(ladders.places_judged(ledger.project, ledger.project.aim), planned.traits, strict=False):
        if figures[place].qwk:
            figures[place] = replace(figures[place], qwk=trait.machine)
    return figures


def _qualities(db: Database, ledger: Ledger, cases: Sequence[Case]) -> list[Quality]:
    """Every point of every curve is measured on these essays."""
    shown = measures.one_for_each_round(versions.of_project(db, ledger.project.id))
    curve = {version: measures.of_version(db, ledger, version, cases) for version in shown}
    return measures.qualities(db, ledger, curve)


def _by_audit(db: Database, ledger: Ledger) -> Advice | None:
    """A whole audit can show what the holdout was too small to."""
    cases, project = ledger.audited, ledger.project
    if len(cases) < stopping.MIN_HOLDOUT or not ledger.is_audit_read:
        return None
    traits = _qualities(db, ledger, cases)[: len(project.trait_ids)]
    bound = min(stopping.Evidence(each.qwk, len(cases), []).bound(looks=1) if each.qwk else -1 for each in traits)
    return Advice("ready", bound, 0) if bound >= project.goal else None


def _by_holdout(db: Database, ledger: Ledger, qualities: Sequence[Quality]) -> Advice | None:
    project, latest = ledger.project, stored_rounds.latest(db, ledger.project.id)
    # The verdict is taken once for each round, so holdout reads of the open one wait for its end.
    closed = rounds.last_closed(latest)
    cases = list(takewhile(lambda case: (case.first.round or 0) <= closed, ledger.measured))
    if len(cases) < len(ledger.measured):
        qualities = _qualities(db, ledger, cases)
    traits = [
        stopping.Evidence(each.qwk, len(cases), [(p.training_scores, p.qwk.value) for p in each.curve if p.qwk])
        for each in qualities[: len(project.trait_ids)]
        if each.qwk
    ]
    since = sum(read.round == closed + 1 and read.origin == read.id for read in ledger.history)
    left_out = project.settings.holdout - len(ledger.holdout_ranks)
    room = Room(
        project.settings.batch_size,
        project.pool_end - project.barred - len(ledger.training) - len(ledger.unavailable),
        len(ledger.holdout_ranks),
        project.barred - left_out,
        ledger.reads_left + since if project.budget else inf,
        1 + project.policy.second_share,
    )
    is_known = len(traits) == len(project.trait_ids)
    advice = stopping.advise(traits, project.goal, max(closed, 1), room) if is_known else None
    if advice and advice.enlarge_by and len(cases) < len(ledger.holdout_ranks):
        advice = replace(advice, step="train", enlarge_by=0)  # The holdout's own essays are still to come.
    if advice and advice.step != "ready" and len(ledger.closed) == ledger.rank_count:
        advice = Advice("unreachable", advice.bound)
    if advice and advice.reads:
        advice = replace(advice, reads=max(advice.reads - since, 1))
    return advice
