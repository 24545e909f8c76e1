"""Who did what, and when."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from annotate.files.scores import STUDENT_COMMENT
from annotate.files.writing import Cell, Sheet
from annotate.project.outputs.grades import CODE
from annotate.project.timestamps import as_time
from annotate.resolution import reported
from annotate.rubric import Rubric, plain
from annotate.store import events, reads, resubmissions, rulings
from annotate.store.database import Database
from annotate.store.projects import Project
from annotate.store.purposes import Purpose
from annotate.store.reads import UNSETTLED, Read
from annotate.store.rulings import Ruling

COLUMNS = ("essay_id", "score", "scorer", "purpose", "status", "round", "time", "seconds", "comment")


def all_reads(db: Database, project: Project) -> Sheet:
    earlier = resubmissions.current_ids(db, project.id)
    return of_reads(project, reads.history(db, project.id), rulings.history(db, project.id), earlier)


def of_reads(project: Project, every: Sequence[Read], ruled: Sequence[Ruling], earlier: Collection[int]) -> Sheet:
    """In the order made, corrected and withdrawn ones too. Regrades and scores for blanks come last.

    What stands on one of the `earlier` versions is `superseded`, so no other project takes it as a student's score.
    """

    def status_of(essay_id: int, status: str) -> str:
        return "superseded" if status == "current" and essay_id in earlier else status

    rubric, purposes = project.rubric, _purposes_now(every)
    traits = rubric.columns if len(rubric.traits) > 1 else []
    rows: list[list[Cell]] = []
    for read in every:
        score, *by_trait = _spelled(rubric, read.points)
        seconds = None if read.seconds is None else round(read.seconds, 1)
        status = status_of(read.essay_id, read.status)
        how = [purposes.get(read.id, read.purpose).value, status, read.round, as_time(read.created_at), seconds]
        rows.append([read.essay, score, read.person, *how, read.comment, *by_trait, read.code, read.student_comment])
    standing = {ruling.essay_id: ruling for ruling in ruled}
    for ruling in ruled:
        score, *by_trait = _spelled(reported(rubric, ruling.resolution), ruling.points)
        status = status_of(ruling.essay_id, "current" if standing[ruling.essay_id] is ruling else "corrected")
        how = [ruling.kind, status, None, as_time(ruling.created_at), None]
        rows.append(
            [ruling.essay, score, ruling.scorer, *how, ruling.reason, *by_trait, ruling.code, ruling.student_comment]
        )
    traits = [f"{name} score" if plain(name) in COLUMNS else name for name in traits]  # Such as Purpose.
    columns, always = [*COLUMNS, *traits, CODE, STUDENT_COMMENT], len(COLUMNS) + len(traits)
    kept = [place for place in range(len(columns)) if place < always or any(row[place] for row in rows)]
    return Sheet([columns[at] for at in kept], [[row[at] for at in kept] for row in rows], ["score", *traits])


def log(db: Database, project: Project) -> Sheet:
    """Every change to the project that is not a read."""
    every = events.of_project(db, project.id)
    return Sheet(["time", "by", "action"], [(as_time(event.created_at), event.actor, event.action) for event in every])


def _spelled(rubric: Rubric, points: Sequence[int]) -> list[str | None]:
    """The one score, and where there are several traits, each of theirs."""
    points = points or [UNSETTLED] * len(rubric.traits)
    labels = [None if p == UNSETTLED else t.scale.labels[p] for t, p in zip(rubric.traits, points, strict=True)]
    return [None if UNSETTLED in points else rubric.overall(points), *(labels if len(labels) > 1 else [])]


def _purposes_now(every: Sequence[Read]) -> dict[int, Purpose]:
    """A read that was the first while an earlier one was withdrawn is a second once that is restored."""
    firsts: dict[int, list[Read]] = defaultdict(list)
    for read in reads.standing(list(every)):
        if read.purpose == Purpose.FIRST:
            firsts[read.essay_id].append(read)
    return {read.id: Purpose.SECOND for own in firsts.values() for read in own[1:]}
