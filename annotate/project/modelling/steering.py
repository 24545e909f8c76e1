"""In a planned project, the step after training: judge the model, and choose the next round's essays."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annotate import learner
from annotate.metrics.agreement import qwk
from annotate.metrics.intervals import qwk_interval
from annotate.models.base import Model
from annotate.planning import batch
from annotate.planning.batch import Reason
from annotate.planning.draw import Draw
from annotate.planning.evidence import Evidence
from annotate.planning.plan import FIRST_CHECK, FIRST_ROUND, Plan, Round, plan
from annotate.project.cycle import rounds
from annotate.project.modelling import predictions
from annotate.project.modelling.stand_in import Method
from annotate.project.reads import evidence, measures
from annotate.project.reads.ledger import Ledger
from annotate.store import projects, verdicts, versions
from annotate.store.database import Database, Store
from annotate.store.verdicts import Measured, Verdict
from annotate.store.versions import Version


def judge(store: Store, ledger: Ledger) -> Plan:
    """Plan from the latest model, and keep the verdict."""
    project = ledger.project
    version, known, planned = _plan(store, ledger)
    if planned.step == "lowest" and not known.is_predicted[known.can_be_read].all():
        predictions.score_all(store, project.id)
        version, known, planned = _plan(store, ledger)
    draw = Draw.of(known)
    if version:
        sample = [rank for rank in draw.sample.tolist() if known.is_predicted[rank]]
        with store.reading() as db:
            figures = _figures(db, ledger, version, known, planned, sample)
        verdict = Verdict(project.aim, len(ledger.begun), ledger.rank_count, sample, replace(planned, round=Round()))
        with store.writing() as db:
            if projects.get(db, project.id).is_learning:
                verdicts.put(db, version.id, figures, verdict)
    return planned


def _plan(store: Store, ledger: Ledger) -> tuple[Version | None, Evidence, Plan]:
    project = ledger.project
    with store.reading() as db:
        version, room = versions.latest(db, project.id), rounds.affordable(db, ledger)
        known = evidence.load(db, ledger, version)
    budget, first_round = room if project.budget else None, FIRST_CHECK if project.started_from else FIRST_ROUND
    return version, known, plan(known, project.aim, project.settings.batch_size, budget, first_round)


def next_reads(store: Store, ledger: Ledger, planned: Plan, how: Method, models: Sequence[Model]) -> dict[int, Reason]:
    """By rank, why each is read."""
    project = ledger.project
    if project.all_by_hand:
        return dict.fromkeys(rounds.next_unread(ledger, range(ledger.rank_count)), "random")
    pupils = predictions.learners(store, project, how.attached(store))

    def pick(n: int, shortlist: Sequence[int] | None, taken: Sequence[int]) -> list[int]:
        """The learner knows no late essays."""
        barred = [*ledger.unavailable, *(rank for rank in taken if rank in project.pool)]
        among = None if shortlist is None else [rank for rank in shortlist if rank in project.pool]
        strategy = project.settings.strategy
        return learner.pick_for_traits(pupils, strategy, n, ledger.scores, how.recipe, models, barred, among)

    reasons = batch.fill(planned.round, pick)
    spare = [rank for rank in rounds.next_unread(ledger, range(ledger.rank_count)) if rank not in reasons]
    return reasons | dict.fromkeys(spare[: planned.round.size - len(reasons)], "random")


def _figures(
    db: Database, ledger: Ledger, version: Version, known: Evidence, planned: Plan, sample: list[int]
) -> list[Measured]:
    """The plan has each trait's QWK. A total's, and that of length alone, are counted on the random reads."""
    rubric, every = ledger.project.reported, measures.of(ledger.project)
    if not planned.traits:
        return [Measured(None, None)] * len(every)
    stored = versions.predictions(db, version.id, sample)
    human, machine = (
        np.array([getattr(t, side)[sample] for t in known.traits]).T.tolist() for side in ("human", "machine")
    )
    by_length = [[each.length_point or 0 for each in stored[rank]] for rank in sample]
    found = []
    for measure in every:
        people = measure.values(rubric, human)
        counted = qwk_interval(people, measure.values(rubric, machine))
        estimate = counted if counted is None or measure.trait is None else planned.traits[measure.trait].machine
        found.append(Measured(estimate, qwk(people, measure.values(rubric, by_length)) if estimate else None))
    return found
