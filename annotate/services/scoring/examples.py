"""Anchors, qualification sets and validity papers, which the lead makes from scored essays."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from annotate.domain import UNSETTLED, Case, Entry, Project
from annotate.errors import AnnotateError, NotInItem
from annotate.files import Sheet
from annotate.files.key_points import cell_of, column_of
from annotate.services import changes, rounds
from annotate.services.changes import Edit
from annotate.services.reads import Ledger
from annotate.services.reads.masking import masked_texts
from annotate.services.reads.recording import checked_comment
from annotate.services.scoring import scorers
from annotate.services.scoring.next_essay import MIN_SET
from annotate.store import Database, Store, essays, examples, leases, reads, rereads
from annotate.store.examples import ANCHOR, QUALIFICATION_SETS, USES, VALIDITY, Example


class Anchor(NamedTuple):
    scores: str
    rationale: str
    text: str


class Candidate(NamedTuple):
    """`caution` says why its score may be no good as a key."""

    case: Case
    caution: str


def candidates(db: Database, ledger: Ledger) -> list[Candidate]:
    """Scored essays that may become examples. Those on which two people agreed come first, and doubtful ones last."""
    doubted = scorers.warnings(db, ledger)
    free = [case for case in ledger.training if case.is_final and case.first.rank not in ledger.examples]

    def order(each: Candidate) -> tuple[bool, bool]:
        is_agreed = len(each.case.independent) > 1 and len({read.points for read in each.case.compared}) == 1
        return bool(each.caution), not is_agreed

    return sorted((Candidate(case, _caution(case, doubted)) for case in free), key=order)


def _caution(case: Case, doubted: Mapping[int, Sequence[str]]) -> str:
    if case.is_disputed:
        return f"The readers of {case.first.essay} disagree, and nobody has settled it. Check the score."
    if case.adjudication is None and case.first.person_id in doubted:
        return f"Check the score of {case.first.essay}: {doubted[case.first.person_id][0]}"
    return ""


def suggested_points(case: Case) -> tuple[int, ...]:
    """The adjudicator's, or else the first reader's."""
    scored = [read.points for read in (case.adjudication, *case.independent) if read and read.points]
    return tuple(next(point for point in trait if point != UNSETTLED) for trait in zip(*scored, strict=True))


def listing(db: Database, project: Project) -> list[Example]:
    return sorted(examples.of_project(db, project.id), key=lambda each: (USES.index(each.use), each.points))


def short_sets(made: Sequence[Example]) -> list[str]:
    """A warning for each qualification set that is begun, and too small to be used."""
    sizes = Counter(each.use for each in made)
    return [
        f"The {title} has {sizes[use]} of the {MIN_SET} essays that it needs, so nobody gets it yet."
        for use, title in zip(QUALIFICATION_SETS, ("qualification set", "second qualification set"), strict=True)
        if 0 < sizes[use] < MIN_SET
    ]


def sheet(db: Database, project: Project) -> Sheet:
    made = listing(db, project)
    rubric = project.rubric
    rows = [
        (e.essay, e.use, *rubric.labels(e.points), *cell_of(rubric, e.ticks and e.ticks.has), e.rationale) for e in made
    ]
    return Sheet(["essay_id", "use", *rubric.columns, *column_of(rubric), "rationale"], rows, rubric.columns)


def anchors(store: Store, project: Project) -> list[Anchor]:
    """As scorers see them: from the highest, with no ids.

    The scoring page asks for these first, so it is the page, and no key press, that waits for a large roster.
    """
    with store.reading() as db:
        found = sorted(examples.of_project(db, project.id, ANCHOR), key=lambda each: -sum(each.points))
        texts = masked_texts(db, project, [each.essay_id for each in found])
    return [
        Anchor(project.rubric.describe(each.points), each.explained(project.rubric), text)
        for each, text in zip(found, texts, strict=True)
    ]


def add(edit: Edit, name: str, use: str, rationale: str = "", scores: Sequence[str] = ()) -> None:
    """`scores` are what scorers should give. They do not change the student's own score."""
    db, project = edit.db, edit.project
    if use not in USES:
        raise AnnotateError(f"There is no use {use!r}; choose from {', '.join(USES)}.")
    if use != VALIDITY and not rationale.strip():
        raise AnnotateError("Give a rationale: scorers learn from why an essay has its score.")
    entry = essays.named(db, project.id, name)
    case = _case_for_example(db, project, entry)
    points = project.rubric.points(scores) if scores else suggested_points(case)
    ticks = case.ticks if points == suggested_points(case) else None
    examples.put(db, project.id, Example(entry.id, entry.name, use, checked_comment(rationale), points, ticks))
    twins = [twin.id for twin in essays.with_ranks(db, project.id, [case.first.rank], with_earlier=True)]
    leases.take_back(db, twins)
    if not project.policy.reads_twice:
        rereads.drop(db, entry.id)
        rounds.draw_second_reads(db, project)
    check_qualification_set(db, project)
    edit.make(changes.EXAMPLES, f"Made {entry.name} an example ({use}): {project.rubric.describe(points)}.")
    caution = "" if scores else _caution(case, scorers.warnings(db, Ledger.load(db, project)))
    for remark in filter(None, [caution, *short_sets(examples.of_project(db, project.id, use))]):
        edit.tell(remark)


def _case_for_example(db: Database, project: Project, entry: Entry) -> Case:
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
    return case


def remove(edit: Edit, name: str) -> None:
    entry = essays.named(edit.db, edit.project.id, name)
    if not examples.remove(edit.db, entry.id):
        raise NotInItem(f"{entry.name!r} is not an example.")
    check_qualification_set(edit.db, edit.project)
    edit.make(changes.EXAMPLES, f"Took {entry.name} out of the examples.")
    rounds.open_if_none(edit.db, edit.project)


def check_qualification_set(db: Database, project: Project) -> None:
    if project.policy.qualification and len(examples.of_project(db, project.id, QUALIFICATION_SETS[0])) < MIN_SET:
        raise AnnotateError(
            f"The qualification set needs {MIN_SET} essays. First add another, or turn qualification off."
        )
