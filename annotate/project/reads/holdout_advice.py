"""Where a sealed project stands against its goal: by its holdout, or once it is frozen, by its audit."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from math import inf

from annotate.acceptance import stopping
from annotate.acceptance.stopping import Advice, Evidence, Room
from annotate.project.reads import measures
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.measures import Quality
from annotate.store import rounds as stored_rounds
from annotate.store.database import Database


def of(db: Database, ledger: Ledger, qualities: Sequence[Quality]) -> Advice | None:
    """None while there is nothing to go on. The `qualities` are those on the holdout."""
    if ledger.project.all_by_hand:
        unread = ledger.rank_count - len(ledger.closed) + len(ledger.skipped)
        return Advice("train" if unread else "ready", None, unread)
    advice = _by_holdout(db, ledger, qualities)
    return advice if advice and advice.step == "ready" else _by_audit(db, ledger) or advice


def is_ready(db: Database, ledger: Ledger) -> bool:
    advice = of(db, ledger, measures.qualities(db, ledger, ledger.measured))
    return advice is not None and advice.step == "ready"


def _by_audit(db: Database, ledger: Ledger) -> Advice | None:
    """A whole audit can show what the holdout was too small to."""
    cases, project = ledger.audited, ledger.project
    if len(cases) < stopping.MIN_HOLDOUT or not ledger.is_audit_read:
        return None
    traits = measures.qualities(db, ledger, cases)[: len(project.trait_ids)]
    bound = min(Evidence(each.qwk, len(cases), []).bound(looks=1) if each.qwk else -1 for each in traits)
    return Advice("ready", bound, 0) if bound >= project.goal else None


def _by_holdout(db: Database, ledger: Ledger, qualities: Sequence[Quality]) -> Advice | None:
    project, latest = ledger.project, stored_rounds.latest(db, ledger.project.id)
    # The verdict is taken once for each round, so holdout reads of the open one wait for its end.
    closed = latest.number - latest.is_open if latest else 0
    cases = list(takewhile(lambda case: (case.first.round or 0) <= closed, ledger.measured))
    if len(cases) < len(ledger.measured):
        qualities = measures.qualities(db, ledger, cases)
    traits = [
        Evidence(each.qwk, len(cases), [(p.training_scores, p.qwk.value) for p in each.curve if p.qwk])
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
