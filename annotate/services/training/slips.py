"""Likely slips: training scores that lie far from what all the others predict.

The holdout is never searched. Reading again only where the model disagrees would pull its scores toward the model's.
"""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from annotate.domain import Case, Project, Purpose, resolution
from annotate.engine import learner
from annotate.files import Sheet
from annotate.parallel import Progress
from annotate.services import changes, lanes
from annotate.services.changes import Edit
from annotate.services.reads import Ledger
from annotate.services.training import predictions
from annotate.services.training.fallback_model import Method
from annotate.store import Database, Store, jobs, projects, rereads, versions
from annotate.store.versions import Slip

MIN_SCORES = 20
# A slip is so many usual errors from its prediction, and at least so many points of the scale that is read.
FAR, MIN_POINTS = 2.5, 1.0


class Suspect(NamedTuple):
    """`scorer` gave the read that lies furthest from what was expected. Both scores are on the scale that is read."""

    case: Case
    scorer: str
    trait: str
    score: str
    expected: str


class SecondLooks(NamedTuple):
    """Hand scores that the lead should look at. `suspects` is None until the search is up to date."""

    disputed: list[Case]
    suspects: list[Suspect] | None


def second_looks(db: Database, ledger: Ledger) -> SecondLooks:
    basis = Method.latest(db, ledger.project.id).basis(ledger)
    found = versions.slips(db, ledger.project.id, basis) if len(ledger.training) >= MIN_SCORES else []
    return SecondLooks(ledger.disputed, None if found is None else _unchecked(db, ledger, found))


def _unchecked(db: Database, ledger: Ledger, found: Sequence[Slip]) -> list[Suspect]:
    """Those that nobody has checked or been asked to, the likeliest first."""
    waiting = {task.essay_id for task in rereads.waiting(db, ledger.project.id)}
    suspects: dict[int, Suspect] = {}
    for slip in found:
        case = ledger.cases[slip.essay_id]
        is_checked = len(case.compared) > len(case.counted) or case.adjudication or case.first.rank in ledger.examples
        if not is_checked and slip.essay_id not in waiting:
            suspects.setdefault(slip.essay_id, _suspect(ledger.project, case, slip))
    return list(suspects.values())


def _suspect(project: Project, case: Case, slip: Slip) -> Suspect:
    trait = project.rubric.traits[slip.trait]
    expected = slip.expected / 2 if project.policy.resolution in resolution.ADDING else slip.expected
    read = max(case.counted, key=lambda each: abs(each.points[slip.trait] - expected))
    given = read.points[slip.trait]
    nearest = math.ceil(expected) if given < expected else math.floor(expected)
    return Suspect(case, read.person, trait.name, trait.scale.labels[given], trait.scale.labels[nearest])


def sheet(suspects: Collection[Suspect]) -> Sheet:
    rows = [(each.case.first.essay, *each[1:]) for each in suspects]
    return Sheet(["essay_id", "scorer", "trait", "score", "expected"], rows, ["score", "expected"])


def request_search(store: Store, project_id: int) -> None:
    failure = "The search failed ({}). `annotate slips` tries again."
    lanes.request_for_a_page(store, project_id, lanes.FIND_SLIPS, failure)


def search(store: Store, project_id: int, _: Progress = lambda _: None) -> None:
    """Always by a Gaussian process, with the signals of the latest model."""
    with store.reading() as db:
        ledger = Ledger.load(db, project := projects.get(db, project_id))
        method = Method.latest(db, project_id)
    if len(ledger.training) < MIN_SCORES:
        return
    least, found = MIN_POINTS * (2 if project.policy.resolution in resolution.ADDING else 1), []
    pupils = predictions.learners(store, project, method.signals(store))
    for trait, (pupil, scores) in enumerate(zip(pupils, ledger.scores, strict=True)):
        expected = pupil.fit_with_left_out(learner.DEFAULT_MODEL, scores).left_out.raw.clip(0, pupil.scale_size - 1)
        misses = np.abs(np.array(list(scores.values())) - expected)
        limit = max(FAR * np.sqrt(np.mean(misses**2)), least)
        found += [
            (miss / limit, Slip(case.first.essay_id, trait, round(point)))
            for case, miss, point in zip(ledger.training, misses.tolist(), expected.tolist(), strict=True)
            if miss > limit
        ]
    with store.writing() as db:
        jobs.forget(db, project_id, lanes.FIND_SLIPS)
        versions.put_slips(db, project_id, method.basis(ledger), [slip for _, slip in sorted(found, reverse=True)])


def reread(edit: Edit, suspects: Collection[Suspect]) -> None:
    """Another scorer reads each, blind. Reads that are too far apart then go to adjudication."""
    rereads.add(edit.db, edit.project.id, [each.case.first.essay_id for each in suspects], Purpose.REVIEW)
    if suspects:
        edit.make(changes.REREAD, f"Asked for another read of {', '.join(each.case.first.essay for each in suspects)}.")
