"""The lead's goal and budget, and what to do next to meet them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from math import inf
from statistics import median

from annotate.acceptance import stopping
from annotate.acceptance.stopping import Advice, Evidence, Room
from annotate.errors import AnnotateError
from annotate.project import changes
from annotate.project.changes import Edit
from annotate.project.cycle import rounds
from annotate.project.intake import settings
from annotate.project.reads import measures
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.measures import Quality
from annotate.store import projects
from annotate.store import rounds as stored_rounds
from annotate.store.database import Database

# Until so many reads have been timed, one is taken to last so long.
MIN_TIMED, USUAL_SECONDS = 20, 120.0
MAX_BUDGET = 10_000_000


@dataclass(frozen=True)
class Outlook:
    """`advice` is None while there is nothing to go on. The counts are of reads: `by_hand` with no model."""

    advice: Advice | None
    made: int
    owed: int
    by_hand: int
    seconds: float | None
    is_spent: bool

    @property
    def hours_saved(self) -> float:
        return max(self.by_hand - self.made - self.owed, 0) * (self.seconds or USUAL_SECONDS) / 3600


def change(edit: Edit, qwk: float | None = None, budget: int | None = None, enlarge_holdout_by: int = 0) -> None:
    """None is no change, and a budget of 0 is no limit."""
    if qwk is not None and not 0 < qwk < 1:
        raise AnnotateError("The goal is a QWK between 0 and 1, such as 0.70.")
    if budget is not None and not 0 <= budget <= MAX_BUDGET:
        raise AnnotateError(f"The budget must be from 1 to {MAX_BUDGET:,} reads, or 0 for no limit.")
    old = edit.project
    goal, budget = old.goal if qwk is None else qwk, old.budget if budget is None else budget or None
    if (goal, budget) != (old.goal, old.budget):
        projects.update(edit.db, old.id, goal=goal, budget=budget)
        edit.make(changes.GOAL, f"Set the goal to QWK {goal:g}, and the budget to {budget or 'none'}.")
    if enlarge_holdout_by:
        _enlarge_holdout(edit, enlarge_holdout_by)


def _enlarge_holdout(edit: Edit, more: int) -> None:
    """The new essays join the open round, as far as the budget goes."""
    holdout = edit.project.settings.holdout
    if not 0 < more <= edit.project.barred - holdout:
        reserve = edit.project.barred - holdout
        raise AnnotateError(f"The holdout can grow by {reserve:,} essays at most, which is what its reserve has left.")
    settings.change(edit, holdout=holdout + more)
    ledger = Ledger.load(edit.db, edit.current)
    rounds.extend(edit.db, ledger, ledger.unread_holdout)


def outlook(db: Database, ledger: Ledger, qualities: Sequence[Quality], distinct: int, unread: int) -> Outlook:
    """`unread` essays are still owed a person's read, by a flag or the queue."""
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
    timed = [read.seconds for read in ledger.history if read.seconds is not None]
    advice = stopping.advise(traits, project.goal, max(closed, 1), room) if is_known else None
    if advice and advice.enlarge_by and len(cases) < len(ledger.holdout_ranks):
        advice = replace(advice, step="train", enlarge_by=0)  # The holdout's own essays are still to come.
    if advice and advice.step != "ready" and len(ledger.closed) == ledger.rank_count:
        advice = Advice("unreachable", advice.bound)
    if advice and advice.reads:
        advice = replace(advice, reads=max(advice.reads - since, 1))
    to_train = advice.reads or 0 if advice and not project.is_frozen else 0
    return Outlook(
        advice,
        ledger.reads_made,
        to_train + unread * (1 + project.policy.reads_twice),
        distinct * (1 + project.policy.reads_twice),
        median(timed) if len(timed) >= MIN_TIMED else None,
        ledger.reads_left == 0 or not ((latest and latest.is_open) or rounds.affordable(db, ledger)),
    )
