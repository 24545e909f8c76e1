"""Late essays in a frozen project, where no round will pick out the risky ones."""

from collections.abc import Collection

import numpy as np

from annotate.project.reads.ledger import Ledger
from annotate.store import essays, queue, versions
from annotate.store.database import Database
from annotate.store.projects import Project

# A few of the machine's scores are far less sure than the rest, and set no precedent.
FEW = 0.02


def queue_unsure(db: Database, project: Project, late: Collection[int]) -> None:
    """Of these ranks, people read those that the machine is less sure of than it was of the scores that went out."""
    if project.frozen_model is None or not project.aim.is_for_students:
        return
    ledger = Ledger.load(db, project)
    _, points, confidence = versions.as_arrays(db, project.frozen_model, len(project.trait_ids))
    judged = ledger.verdict.texts if ledger.verdict else project.pool_end
    delivered = np.setdiff1d(np.arange(judged), list(ledger.begun - set(ledger.audit))).astype(int)
    unsure = np.zeros(len(points), bool)
    for own, sureness in zip(points.T, confidence.T, strict=True):
        for point in np.unique(own):
            like = sureness[delivered[own[delivered] == point]]
            unsure |= (own == point) & (sureness < (np.quantile(like, FEW) if len(like) else np.inf))
    ranks = [rank for rank in late if unsure[rank] and rank not in ledger.begun]
    queue.add(db, project.id, essays.ids_by_rank(db, project.id, ranks))
