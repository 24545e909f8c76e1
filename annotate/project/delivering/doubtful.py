"""The essays on which the machine is likeliest to be wrong, and what reading them buys."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from scipy.special import ndtr

from annotate.arrays import Floats, Ints
from annotate.errors import AnnotateError
from annotate.files.scores import parse_point
from annotate.project.cycle import rounds
from annotate.project.reads import measures, pending
from annotate.project.reads.ledger import Ledger
from annotate.rubric import meaning
from annotate.store import flags, queue, versions
from annotate.store.database import Database

MIN_HOLDOUT = 20


@dataclass(frozen=True)
class Offer:
    """The ranks to read, and how many scores a person would change: in those, and in all."""

    ranks: list[int]
    changes: float
    candidates: int
    all_changes: float
    of: str

    def __str__(self) -> str:
        at_random = self.all_changes * len(self.ranks) / max(self.candidates, 1)
        return (
            f"A person would give another {self.of} to about {self.all_changes:,.0f} of the {self.candidates:,} essays "
            f"that the machine scores. Reading these {len(self.ranks):,} should find about {self.changes:,.0f}, "
            f"where as many random essays would find {at_random:,.0f}."
        )


def offer(db: Database, ledger: Ledger, size: int, pass_mark: str | None = None) -> Offer:
    """The least confident essays, or with a pass mark, those likeliest to be on its wrong side."""
    project, version = ledger.project, versions.delivered(db, ledger.project.id)
    if size < 1:
        raise AnnotateError("Say how many essays you can afford to have read: 1 or more.")
    if version is None:
        raise AnnotateError("No model has scored every essay yet.")
    _, points, confidence = versions.as_arrays(db, version.id, len(project.trait_ids))
    _, raw, _ = versions.unseen_arrays(db, version.id, len(project.trait_ids))
    held = flags.unreleased(db, project.id) if project.holds_flagged else set()
    taken = ledger.closed | held | queue.ranks(db, project.id) | rounds.awaited(db, ledger)
    risk = 1 - confidence.prod(axis=1) if pass_mark is None else _on_wrong_side(ledger, raw, points, pass_mark)
    free = np.array([rank for rank in range(pending.machine_frontier(db, ledger)) if rank not in taken], int)
    chosen = free[np.argsort(-risk[free], kind="stable")[:size]]
    of = "score" if pass_mark is None else "pass or fail"
    return Offer(chosen.tolist(), float(risk[chosen].sum()), len(free), float(risk[free].sum()), of)


def _on_wrong_side(ledger: Ledger, raw: Floats, points: Ints, pass_mark: str) -> Floats:
    """A person's score is taken to be the raw one plus normal noise, of the size seen on the holdout."""
    rubric, measure = ledger.project.reported, measures.of(ledger.project)[-1]
    if len(rubric.traits) > 1 and not rubric.has_total:
        raise AnnotateError("A pass mark needs one score for each essay, so give the rubric a total.")
    if len(ledger.measured) < MIN_HOLDOUT:
        raise AnnotateError(f"The risk near a pass mark is measured on the holdout, which needs {MIN_HOLDOUT} scores.")
    if measure.trait is not None or rubric.total == "lowest":
        mark = float(parse_point(pass_mark, rubric.traits[0].scale, "The pass mark") or 0)
    elif isinstance(number := meaning(pass_mark), Decimal):
        mark = float(number)
    else:
        raise AnnotateError("The pass mark must be a number: the lowest total that passes.")
    expected, machine = measure.unrounded(rubric, raw), measure.unrounded(rubric, points).round(2)
    human = measure.values(rubric, [case.by_rule.points for case in ledger.measured])
    if not (failing := np.append(machine, human) < mark).any() or failing.all():
        raise AnnotateError(
            f"With a pass mark of {pass_mark}, every essay is on one side. Give the lowest that passes."
        )
    noise = np.sqrt(np.mean((human - expected[[case.first.rank for case in ledger.measured]]) ** 2))
    border = (mark + np.append(machine, human)[failing].max()) / 2
    return ndtr(np.where(machine >= mark, 1, -1) * (border - expected) / max(noise, 1e-6))
