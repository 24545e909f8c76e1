"""Each student's chance of being on the other side of the pass mark, if someone else were to score their work."""

from collections.abc import Sequence

import numpy as np

from annotate.domain import MACHINE, Entry, Score, resolution
from annotate.engine.learner import one_thread
from annotate.engine.planning.decisions import Decisions, by_another_scorer
from annotate.engine.planning.evidence import FEWEST_PAIRS
from annotate.services.reads import evidence, ladders
from annotate.services.reads.ledger import Ledger
from annotate.store import Database, essays, versions

COLUMN = "chance_other_side"


@one_thread
def near(db: Database, ledger: Ledger, marks: Sequence[str]) -> Decisions | None:
    """By the model in use. None until that has been set against some reads."""
    known = evidence.load(db, ledger, versions.delivered(db, ledger.project.id))
    cuts = evidence.cuts(db, ledger, known, marks)
    return Decisions(known, cuts) if (known.is_read & known.is_predicted).any() else None


def chances(db: Database, ledger: Ledger, entries: Sequence[Entry], given: Sequence[Score]) -> list[float | None]:
    """None for a student with no score. For a person's score it is 0, until second reads show that scorers differ."""
    marks = ledger.project.pass_marks.marks
    found, scored = near(db, ledger, marks), [at for at, score in enumerate(given) if score.points]
    places = ladders.overall(ledger.project, marks).places([given[at].points for at in scored])
    own = by_another_scorer(found.cuts)[places] if found else np.zeros(len(scored))
    rows = [row for row, at in enumerate(scored) if given[at].source == MACHINE and entries[at].rank is not None]
    if found and rows:
        own[rows] = found.against(np.array([entries[scored[row]].rank for row in rows]), places[rows])
    by_place = dict(zip(scored, own.round(3).tolist(), strict=True))
    return [by_place.get(at) for at in range(len(entries))]


def by_scorers(db: Database, ledger: Ledger) -> int:
    """Of the students whom people read, how many another scorer would put in another band."""
    project = ledger.project
    if not project.pass_marks or len(ledger.pairs) < FEWEST_PAIRS:
        return 0
    step = resolution.resolve(project.policy.resolution, [1])
    scores = step * np.array([read.points for pair in ledger.pairs for read in pair])
    first, later = ladders.overall(project, project.pass_marks.marks).bands(scores).reshape(-1, 2).T
    return round(np.mean(first != later) / np.sqrt(step) * essays.count_with_ranks(db, project.id, ledger.begun))
