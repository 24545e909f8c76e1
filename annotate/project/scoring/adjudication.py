"""Reads that are too far apart, and the lead's last word on an essay."""

from collections.abc import Sequence
from dataclasses import replace

from annotate.errors import AnnotateError
from annotate.files.writing import Sheet
from annotate.project.jobs import lanes
from annotate.project.reads.cases import Case
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.recording import checked_comment, store_read
from annotate.store import essays, projects, reads, rereads
from annotate.store.database import Database, Store
from annotate.store.projects import Project
from annotate.store.reads import ADJUDICATION, REVIEW, UNSETTLED, Judgement


def queue(store: Store, project: Project) -> list[Case]:
    with store.reading() as db:
        return Ledger.load(db, project).disputed


def sheet(store: Store, project: Project) -> Sheet:
    """The queue with its reads side by side, and empty columns for the adjudicator."""
    cases, rubric = queue(store, project), project.rubric
    with store.reading() as db:
        texts = essays.texts(db, [case.first.essay_id for case in cases])
    most = max((len(case.compared) for case in cases), default=2)
    rows = []
    for case, text in zip(cases, texts, strict=True):
        given = [f"{read.person}: {read.code or rubric.describe(read.points)}" for read in case.compared]
        rows.append([case.first.essay, text, *given, *[None] * (most - len(given) + len(rubric.traits))])
    return Sheet(
        ["essay_id", "essay", *(f"read_{n + 1}" for n in range(most)), *rubric.columns], rows, to_fill=rubric.columns
    )


def settle(
    store: Store,
    project_id: int,
    person_id: int,
    essay_id: int,
    points: Sequence[int | None],
    code: str | None = None,
    comment: str = "",
) -> None:
    """A trait with no point stays as it is."""
    given = () if code else tuple(UNSETTLED if point is None else point for point in points)
    with store.writing() as db:
        judgement = Judgement(essay_id, person_id, None, given, code, checked_comment(comment))
        store_adjudication(db, projects.get(db, project_id), judgement)


def store_adjudication(db: Database, project: Project, judgement: Judgement) -> str:
    case = Case.of(project.policy, reads.of_essay(db, judgement.essay_id))
    if case is None:
        raise AnnotateError("That essay has no hand score to adjudicate.")
    if judgement.points and case.adjudication and case.adjudication.points:
        both = zip(judgement.points, case.adjudication.points, strict=True)
        judgement = replace(judgement, points=tuple(old if new == UNSETTLED else new for new, old in both))
    unsettled = {trait for trait, point in enumerate(judgement.points) if point == UNSETTLED}
    needed = unsettled if any(read.code for read in case.compared) else unsettled.intersection(case.far_apart)
    if needed or len(unsettled) == len(project.trait_ids):
        names = ", ".join(project.rubric.traits[trait].name for trait in sorted(needed or unsettled))
        raise AnnotateError(f"Give a score for {names}, or a condition code.")
    if rereads.purpose_of(db, judgement.essay_id) == REVIEW:
        rereads.drop(db, judgement.essay_id)
    if (outcome := store_read(db, project, judgement, ADJUDICATION)) != "unchanged":
        lanes.request(db, project.id, lanes.ADVANCE)
    return outcome
