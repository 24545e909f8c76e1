"""Anchors, qualification sets and validity papers, which the lead makes from scored essays."""

from collections.abc import Sequence
from typing import NamedTuple

from annotate.errors import AnnotateError
from annotate.files.writing import Sheet
from annotate.project.cycle import second_reads
from annotate.project.reads.cases import Case
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.recording import checked_comment
from annotate.project.scoring.qualification import MIN_SET
from annotate.store import essays, events, examples, projects, reads, rereads
from annotate.store.database import Database, Store
from annotate.store.examples import ANCHOR, QUALIFICATION_SETS, USES, VALIDITY, Example
from annotate.store.projects import Project


class Anchor(NamedTuple):
    scores: str
    rationale: str
    text: str


def candidates(store: Store, project: Project) -> list[Case]:
    """Scored essays that may become examples. Those on which two people agreed come first."""
    with store.reading() as db:
        taken = {example.essay_id for example in examples.of_project(db, project.id)}
        free = [
            case for case in Ledger.load(db, project).training if case.is_final and case.first.essay_id not in taken
        ]
    return sorted(free, key=lambda case: len(case.independent) < 2 or len({read.points for read in case.compared}) > 1)


def suggested_points(case: Case) -> tuple[int, ...]:
    """The adjudicator's, or else the first reader's."""
    scored = [read.points for read in (case.adjudication, *case.independent) if read and read.points]
    return tuple(next(point for point in trait if point != reads.UNSETTLED) for trait in zip(*scored, strict=True))


def listing(store: Store, project: Project) -> list[Example]:
    with store.reading() as db:
        return sorted(examples.of_project(db, project.id), key=lambda each: (USES.index(each.use), each.points))


def sheet(project: Project, made: Sequence[Example]) -> Sheet:
    rows = [(each.essay, each.use, *project.rubric.labels(each.points), each.rationale) for each in made]
    return Sheet(["essay_id", "use", *project.rubric.columns, "rationale"], rows, project.rubric.columns)


def anchors(store: Store, project: Project) -> list[Anchor]:
    """As scorers see them: from the highest, with no ids."""
    with store.reading() as db:
        found = sorted(examples.of_project(db, project.id, ANCHOR), key=lambda each: -sum(each.points))
        texts = essays.texts(db, [each.essay_id for each in found])
    return [
        Anchor(project.rubric.describe(each.points), each.rationale, text)
        for each, text in zip(found, texts, strict=True)
    ]


def add(
    store: Store, project_id: int, actor: str, name: str, use: str, rationale: str = "", scores: Sequence[str] = ()
) -> None:
    """`scores` are what scorers should give. They do not change the student's own score."""
    if use not in USES:
        raise AnnotateError(f"There is no use {use!r}; choose from {', '.join(USES)}.")
    if use != VALIDITY and not rationale.strip():
        raise AnnotateError("Give a rationale: scorers learn from why an essay has its score.")
    with store.writing() as db:
        project, entry = projects.get(db, project_id), essays.named(db, project_id, name)
        if entry.rank is not None and entry.rank < project.barred:
            raise AnnotateError(
                f"{entry.name!r} is in the holdout or its reserve. Scorers must meet those unseen, so choose another."
            )
        if entry.erased:
            raise AnnotateError(f"{entry.name!r} was erased, so it cannot be an example.")
        case = Case.of(project.policy, reads.of_essay(db, entry.id))
        if case is None or case.outcome.code:
            raise AnnotateError(f"{entry.name!r} has no hand score, so it cannot be an example.")
        if not case.is_final:
            raise AnnotateError(f"{entry.name!r} still needs a blind second read, so it cannot be an example yet.")
        points = project.rubric.points(scores) if scores else suggested_points(case)
        examples.put(db, project_id, Example(entry.id, entry.name, use, checked_comment(rationale), points))
        if not project.policy.reads_twice:
            rereads.drop(db, entry.id)
            second_reads.draw(db, project)
        check_qualification_set(db, project)
        events.add(db, project_id, actor, f"Made {entry.name} an example ({use}): {project.rubric.describe(points)}.")


def remove(store: Store, project_id: int, actor: str, name: str) -> None:
    with store.writing() as db:
        entry = essays.named(db, project_id, name)
        if not examples.remove(db, entry.id):
            raise AnnotateError(f"{entry.name!r} is not an example.")
        check_qualification_set(db, projects.get(db, project_id))
        events.add(db, project_id, actor, f"Took {entry.name} out of the examples.")


def check_qualification_set(db: Database, project: Project) -> None:
    if project.policy.qualification and len(examples.of_project(db, project.id, QUALIFICATION_SETS[0])) < MIN_SET:
        raise AnnotateError(
            f"The qualification set needs {MIN_SET} essays. First add another, or turn qualification off."
        )
