"""Scores that are out move only when the lead has seen whose, and agreed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from annotate.project.changes import Edit
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.scorebook import PENDING, Scorebook
from annotate.rubric import Rubric
from annotate.store import essays, projects
from annotate.store.database import Database
from annotate.store.deliveries import Score

COLUMNS = ("essay_id", "score_now", "would_get")
NO_SCORE = "no score"

# By student, as the export spells it. One with no score is left out.
Scores = Mapping[str, str]
Move = tuple[str, str, str]


def spelled(rubric: Rubric, score: Score) -> str:
    if len(rubric.traits) > 1 and rubric.has_total and score.points:
        return f"{rubric.overall(score.points)} ({rubric.describe(score.points)})"
    return score.code or rubric.describe(score.points)


def scores(db: Database, project_id: int) -> Scores:
    project, entries = projects.get(db, project_id), essays.entries(db, project_id)
    given = map(Scorebook.of_scores(db, Ledger.load(db, project), entries).score, entries)
    pairs = zip(entries, given, strict=True)
    return {entry.name: spelled(project.reported, score) for entry, score in pairs if score != PENDING}


def between(before: Scores, after: Scores) -> list[Move]:
    """A student who gets their first score does not move."""
    return [(name, was, after.get(name, NO_SCORE)) for name, was in before.items() if after.get(name) != was]


@contextmanager
def asking(edit: Edit) -> Iterator[None]:
    """Around a change that may move scores."""
    before = scores(edit.db, edit.project.id) if edit.project.is_out else {}
    yield
    if before and (moved := between(before, scores(edit.db, edit.project.id))):
        edit.ask(f"Students whose score would change: {len(moved):,}.", [COLUMNS, *moved])
        edit.tell(f"Students whose score changed: {len(moved):,}.")
