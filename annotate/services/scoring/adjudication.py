"""Reads that are too far apart, and the lead's last word on an essay."""

from collections.abc import Sequence
from dataclasses import replace

from annotate.domain import UNSETTLED, Case, Judgement, Purpose, Read, Rubric
from annotate.errors import AnnotateError
from annotate.files import Sheet
from annotate.files.key_points import beside_a_score, column_of
from annotate.files.scores import Mark, with_ticks
from annotate.services import changes
from annotate.services.changes import Edit
from annotate.services.reads import Ledger
from annotate.services.reads.recording import UNCHANGED, checked_comment, store_read
from annotate.store import Database, essays, people, reads, rereads


def sheet(db: Database, ledger: Ledger) -> Sheet:
    """The disputes with their reads side by side, and empty columns for the adjudicator."""
    cases, rubric = ledger.disputed, ledger.project.rubric
    texts = essays.texts(db, [case.first.essay_id for case in cases])
    most = max((len(case.compared) for case in cases), default=2)
    rows, to_fill = [], [*rubric.columns, *column_of(rubric)]
    for case, text in zip(cases, texts, strict=True):
        given = [_as_cell(rubric, read) for read in case.compared]
        rows.append([case.first.essay, text, *given, *[None] * (most - len(given) + len(to_fill))])
    return Sheet(["essay_id", "essay", *(f"read_{n + 1}" for n in range(most)), *to_fill], rows, to_fill=to_fill)


def _as_cell(rubric: Rubric, read: Read) -> str:
    return f"{read.person}: {read.code or rubric.describe(read.points)}{beside_a_score(rubric, read.ticks)}"


def settle(
    edit: Edit, name: str, points: Sequence[int | None], code: str | None = None, comment: str = "", ticks: str = ""
) -> None:
    """A trait with no point stays as it is, unless the `ticks`, which are key points' numbers, give it one."""
    db, project = edit.db, edit.project
    mark = (
        with_ticks(Mark(name, name, tuple(points)), ticks, project.rubric) if ticks else Mark(name, name, tuple(points))
    )
    if code and any(point is not None for point in mark.points):
        raise AnnotateError("Which do you mean, the score or the condition code? Clear the other, and settle again.")
    entry = essays.named(db, project.id, name)
    person = people.named_or_new(db, edit.actor)
    given = () if code else tuple(UNSETTLED if point is None else point for point in mark.points)
    if (
        store(edit, Judgement(entry.id, person.id, None, given, code, checked_comment(comment), ticks=mark.ticks))
        == UNCHANGED
    ):
        return
    case = _case_to_settle(edit, entry.id)
    edit.make(changes.ADJUDICATE, f"Settled {entry.name}: {code or project.reported.describe(case.outcome.points)}.")


def _case_to_settle(edit: Edit, essay_id: int) -> Case:
    """An essay's own reads, or else those of the copy whose score it shares."""
    [entry] = essays.by_id(edit.db, [essay_id])
    copies = [] if entry.rank is None else essays.with_ranks(edit.db, edit.project.id, [entry.rank], with_earlier=True)
    for each in (entry, *copies):
        if case := Case.of(edit.project.policy, reads.of_essay(edit.db, each.id)):
            return case
    raise AnnotateError("That essay has no hand score to adjudicate.")


def store(edit: Edit, judgement: Judgement) -> str:
    db, project = edit.db, edit.project
    case = _case_to_settle(edit, judgement.essay_id)
    if judgement.student_comment and judgement.essay_id != case.first.essay_id:
        raise AnnotateError(
            f"This essay shares the reads of {case.first.essay}, who would get its comment for the student. "
            "Leave that comment out."
        )
    judgement = replace(judgement, essay_id=case.first.essay_id)
    if judgement.points and case.adjudication and case.adjudication.points:
        both = zip(judgement.points, case.adjudication.points, strict=True)
        judgement = replace(judgement, points=tuple(old if new == UNSETTLED else new for new, old in both))
    unsettled = {trait for trait, point in enumerate(judgement.points) if point == UNSETTLED}
    needed = unsettled if any(read.code for read in case.compared) else unsettled.intersection(case.far_apart)
    if needed or len(unsettled) == len(project.trait_ids):
        names = ", ".join(project.rubric.traits[trait].name for trait in sorted(needed or unsettled))
        raise AnnotateError(f"Give a score for {names}, or a condition code.")
    if rereads.purpose_of(db, judgement.essay_id) == Purpose.REVIEW:
        rereads.drop(db, judgement.essay_id)
    if (outcome := store_read(db, project, judgement, Purpose.ADJUDICATION)) != UNCHANGED:
        edit.make(changes.ADJUDICATE)
    return outcome
