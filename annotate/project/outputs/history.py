"""Who did what, and when."""

from collections.abc import Sequence
from datetime import UTC, datetime

from annotate.files.writing import Sheet
from annotate.project.outputs.grades import CODE
from annotate.rubric import plain
from annotate.store import events, reads
from annotate.store.database import Store
from annotate.store.projects import Project
from annotate.store.reads import UNSETTLED, Read

COLUMNS = ("essay_id", "score", "scorer", "purpose", "status", "round", "time", "seconds", "comment")


def all_reads(store: Store, project: Project) -> Sheet:
    with store.reading() as db:
        return of_reads(project, reads.history(db, project.id))


def of_reads(project: Project, every: Sequence[Read]) -> Sheet:
    """In the order made, corrected and withdrawn ones too."""
    rubric, coded = project.rubric, any(read.code for read in every)
    traits = rubric.columns if len(rubric.traits) > 1 else []
    rows = []
    for read in every:
        points = read.points or [UNSETTLED] * len(rubric.traits)
        labels = [None if p == UNSETTLED else t.scale.labels[p] for t, p in zip(rubric.traits, points, strict=True)]
        rows.append(
            [
                read.essay,
                None if UNSETTLED in points else rubric.overall(points),
                read.person,
                read.purpose,
                read.status,
                read.round,
                as_time(read.created_at),
                None if read.seconds is None else round(read.seconds, 1),
                read.comment,
                *labels[: len(traits)],
                *[read.code] * coded,
            ]
        )
    traits = [f"{name} score" if plain(name) in COLUMNS else name for name in traits]  # Such as Purpose.
    return Sheet([*COLUMNS, *traits, *[CODE] * coded], rows, ["score", *traits])


def log(store: Store, project: Project) -> Sheet:
    """All else that bears on scores: rules, examples, pauses and withdrawals."""
    with store.reading() as db:
        every = events.of_project(db, project.id)
    return Sheet(["time", "by", "action"], [(as_time(event.created_at), event.actor, event.action) for event in every])


def as_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
