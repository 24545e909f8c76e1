"""Freeze a model and its scores, draw the audit sample, and reopen."""

from dataclasses import dataclass

import numpy as np

from annotate.errors import AnnotateError
from annotate.features.texts import Texts
from annotate.learner import BASELINE, Learner
from annotate.project.cycle import rounds
from annotate.project.delivering import review_queue
from annotate.project.jobs import lanes
from annotate.project.reads import scorebook
from annotate.project.reads.ledger import Ledger
from annotate.store import deliveries, essays, events, jobs, projects, rereads, versions
from annotate.store.database import Database, Store
from annotate.store.reads import SECOND
from annotate.store.versions import Version

AUDIT = "audit"
USUAL_AUDIT = 200
# The length-only model is stretched to the spread of so many random essays.
BASELINE_SAMPLE = 500


@dataclass(frozen=True)
class State:
    """`differing` names essays outside the audit whose hand score is not the one that was delivered."""

    version: Version | None
    audit: int
    audit_read: int
    differing: list[str]


def state(db: Database, ledger: Ledger) -> State:
    project, audit = ledger.project, set(ledger.audit)
    sealed = deliveries.sealed(db, project.id, ledger.cases) if project.frozen_model else {}
    differing = [
        entry.name
        for entry in essays.by_id(db, sorted(sealed))
        if entry.rank not in audit and (case := ledger.case_of(entry)) and case.is_final
        if (case.outcome.points, case.outcome.code) != (sealed[entry.id].points, sealed[entry.id].code)
    ]
    read = sum(rank in ledger.by_rank or rank in ledger.set_aside for rank in audit)
    return State(versions.delivered(db, project.id), len(audit), read, differing)


def freeze(store: Store, project_id: int, actor: str) -> str:
    """The open round closes. Scores that are pending are sealed when they come."""
    with store.writing() as db:
        project, version = projects.get(db, project_id), versions.latest(db, project_id)
        if project.frozen_model:
            raise AnnotateError("The project is frozen already.")
        if version is None:
            raise AnnotateError("There is no model to freeze yet. It is trained when the first round has been scored.")
        is_screened = project.screened == essays.rank_count(db, project_id)
        if not version.scored_all or not is_screened or jobs.unfinished(db, project_id, lanes.ADVANCE):
            raise AnnotateError("The essays are still being scored and checked. Try again in a moment.")
        review_queue.take_over_round(db, project)
        rounds.close_open(db, project)
        projects.update(db, project_id, frozen_model=version.id, freezes=project.freezes + 1)
        events.add(db, project_id, actor, action := f"Froze {version.name}.")
    scorebook.every(store, project_id)
    return action


def reopen(store: Store, project_id: int, actor: str) -> str:
    """Audit reads become ordinary hand scores, so another freeze needs a fresh audit."""
    with store.writing() as db:
        if not (project := projects.get(db, project_id)).frozen_model:
            raise AnnotateError("The project is not frozen.")
        rounds.close_open(db, project)
        deliveries.unseal(db, project_id)
        projects.update(db, project_id, frozen_model=None)
        rereads.drop_unread(db, project_id)
        events.add(db, project_id, actor, action := "Reopened the project. Its scores may change again.")
        lanes.retrain(db, project_id)
    return action


def draw_audit(store: Store, project_id: int, actor: str, size: int, read_twice: float = 0) -> str:
    """Bring the audit to `size` essays in all, and serve the unread ones. The first of them get a second read."""
    if not 0 <= read_twice <= 1:
        raise AnnotateError("The share that is read twice must be from 0% to 100%.")
    ledger = scorebook.every(store, project_id)[0].ledger
    project = ledger.project
    if not project.frozen_model:
        raise AnnotateError("Freeze the model first: an audit measures one that can no longer change.")
    with store.reading() as db:
        new = _draw(db, ledger, size)
        lengths = _by_length(db, ledger, new)
    with store.writing() as db:
        if projects.get(db, project_id) != project or deliveries.audit(db, project_id) != ledger.audit:
            raise AnnotateError("The project changed meanwhile. Try again.")
        deliveries.add_to_audit(db, project_id, new)
        versions.set_length_points(db, project, project.frozen_model, zip(new, lengths, strict=True))
        unread = [rank for rank in (*ledger.audit, *new) if rank not in ledger.by_rank and rank not in ledger.set_aside]
        if unread:
            rounds.open_or_extend(db, project_id, AUDIT, essays.ids_by_rank(db, project_id, unread))
        twice = (*ledger.audit, *new)[: round(read_twice * size)]
        once = [rank for rank in twice if rank not in ledger.by_rank or len(ledger.by_rank[rank].independent) < 2]
        rereads.add(db, project_id, essays.ids_by_rank(db, project_id, once), SECOND)
        action = f"Drew {len(new):,} essays for the audit, which has {size:,}. To be read twice: {len(twice):,}."
        events.add(db, project_id, actor, action)
    return action


def _draw(db: Database, ledger: Ledger, size: int) -> list[int]:
    """From the essays that neither trained nor measured the model. A read from the review queue does not count."""
    project = ledger.project
    taken = {*ledger.by_rank, *ledger.audit, *ledger.set_aside}
    free = [rank for rank in range(essays.rank_count(db, project.id)) if rank not in taken]
    if not max(len(ledger.audit), 1) <= size <= len(ledger.audit) + len(free):
        raise AnnotateError(
            f"The audit can have {max(len(ledger.audit), 1):,} to {len(ledger.audit) + len(free):,} essays: "
            "it cannot shrink, and takes only unread ones."
        )
    rng = np.random.default_rng([project.seed, project.freezes, len(ledger.audit)])
    return rng.choice(np.array(free, int), size - len(ledger.audit), replace=False).tolist()


def _by_length(db: Database, ledger: Ledger, ranks: list[int]) -> list[tuple[int, ...]]:
    project = ledger.project
    rows = sorted({*range(min(BASELINE_SAMPLE, project.pool_end - project.barred)), *ledger.scores[0]})
    pupil = Learner.over(essays.texts_by_rank(db, project.id, [row + project.barred for row in rows]), 2, project.seed)
    place, texts = {row: at for at, row in enumerate(rows)}, Texts(essays.texts_by_rank(db, project.id, ranks))
    models = (
        pupil.with_scale(len(trait.scale)).fit(BASELINE, {place[row]: point for row, point in own.items()})
        for trait, own in zip(project.reported.traits, ledger.scores, strict=True)
    )
    return list(zip(*(model.predict(texts).points.tolist() for model in models), strict=True)) if ranks else []
