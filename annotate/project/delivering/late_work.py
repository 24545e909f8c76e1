"""Essays that come after the scores were settled. They are judged apart, so the verdict on the others stands."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from annotate.arrays import Bools, Floats, Ints
from annotate.planning import audit
from annotate.project.reads import differences
from annotate.project.reads.ledger import Ledger
from annotate.store import essays, versions
from annotate.store.database import Database
from annotate.store.versions import Version

# A few of the machine's scores are far less sure than the rest, and set no precedent.
FEW = 0.02
# An upload of so many texts could be of another kind of student, so people first read a random sample of it.
MANY = 2 * audit.FEWEST


class Doubts(NamedTuple):
    """Ranks: those that people must read, and those that wait until their upload's sample is read."""

    to_read: set[int]
    waiting: set[int]


def doubts(db: Database, ledger: Ledger, version: Version, ranks: Collection[int]) -> Doubts:
    """Among these ranks, which have no score yet."""
    project, late = ledger.project, {rank for rank in ranks if rank >= ledger.judged} - ledger.closed
    if not late or not project.aim.is_for_students:
        return Doubts(set(), set())
    _, points, confidence = versions.as_arrays(db, version.id, len(project.trait_ids))
    is_unsure = _is_unsure(ledger, points, confidence)
    found = Doubts({rank for rank in late if is_unsure[rank]}, set())
    for upload in essays.late_ranks_by_upload(db, project.id, ledger.judged):
        sure = [rank for rank in upload if rank < len(points) and not is_unsure[rank]]
        if len(sure) < MANY or late.isdisjoint(sure):
            continue
        sample = _sample(ledger, sure, late)
        if unread := late.intersection(sample):
            found.to_read.update(unread)
            found.waiting.update(late.intersection(sure))
        elif _falls_short(ledger, sample, points):
            found.to_read.update(late.intersection(sure))
    return found


def _is_unsure(ledger: Ledger, points: Ints, confidence: Floats) -> Bools:
    """By rank: whether the machine is less sure than it was of the like scores that met the goal."""
    passed = np.setdiff1d(np.arange(ledger.judged), list(ledger.begun - set(ledger.audit))).astype(int)
    unsure = np.zeros(len(points), bool)
    for own, sureness in zip(points.T, confidence.T, strict=True):
        for point in np.unique(own):
            like = sureness[passed[own[passed] == point]]
            unsure |= (own == point) & (sureness < (np.quantile(like, FEW) if len(like) else np.inf))
    return unsure


def _sample(ledger: Ledger, upload: Sequence[int], unread: Collection[int]) -> list[int]:
    """The head of its random order, without the texts that are flagged, or that get no score from a person."""
    order = np.random.default_rng([ledger.project.seed, upload[0]]).permutation(upload).tolist()
    scored = {rank for rank, case in ledger.by_rank.items() if case.by_rule.points}
    return [rank for rank in order if rank in unread or rank in scored][: audit.FEWEST]


def _falls_short(ledger: Ledger, sample: Sequence[int], points: Ints) -> bool:
    assert ledger.verdict
    pairs = [(ledger.by_rank[rank].by_rule.points, points[rank]) for rank in sample]
    traits = [each.share for each in ledger.verdict.plan.traits if each.share]
    return any(each.overturns for each in differences.compared(pairs, traits, ledger.project.aim))
