"""The reads by which scorers are compared: with each other, and with validity papers."""

import numpy as np

from annotate.metrics import raters
from annotate.metrics.raters import KEY, Checks
from annotate.project.reads.ledger import Ledger
from annotate.store import examples
from annotate.store.database import Database
from annotate.store.purposes import Purpose
from annotate.store.reads import Read


def of(db: Database, ledger: Ledger) -> list[Checks]:
    """For each trait. Reviews of likely slips are no random sample, so they are no checks."""
    keys = {paper.essay_id: paper.points for paper in examples.of_project(db, ledger.project.id)}
    rows = [(b.origin, b.person_id, a.person_id, *b.points, *a.points) for a, b in ledger.pairs]
    rows += [
        (read.origin, read.person_id, KEY, *read.points, *keys[read.essay_id])
        for read in ledger.reads
        if read.purpose == Purpose.VALIDITY and read.points and read.essay_id in keys
    ]
    traits = len(ledger.project.trait_ids)
    _, scorer, partner, *points = np.array(sorted(rows), int).reshape(-1, 3 + 2 * traits).T
    return [Checks(scorer, partner, points[trait], points[traits + trait]) for trait in range(traits)]


def sound_pairs(db: Database, ledger: Ledger) -> list[tuple[Read, Read]]:
    """Two reads of one essay, where neither is by a scorer who is shown to be off."""
    if not ledger.pairs:
        return []
    every = of(db, ledger)
    off = {person for own in every for person in raters.findings(own, len(every))}
    return [pair for pair in ledger.pairs if off.isdisjoint(read.person_id for read in pair)]
