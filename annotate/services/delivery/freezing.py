"""The lead's word on scores that are out: freeze, reopen, take a newer model's, or regrade one."""

from collections.abc import Sequence
from contextlib import nullcontext

from annotate.domain import Entry, Rubric
from annotate.errors import AnnotateError
from annotate.files.scores import parse_mark
from annotate.services import changes, lanes, rounds
from annotate.services.changes import Edit
from annotate.services.reads import PENDING, Ledger, Scorebook, scorebook
from annotate.services.reads.recording import checked_comment
from annotate.services.reads.scorebook import owed_a_read
from annotate.services.scoring.access import clean_name
from annotate.store import Database, deliveries, essays, exams, jobs, projects, rereads, rulings, versions

STAYING = "A score that is out changes only if a person reads that work, or if you agree to it."
LOWEST = "lowest"


def freeze(edit: Edit) -> None:
    """The open round closes, and nothing can set the model learning again but `reopen`."""
    db, project = edit.db, edit.project
    if project.is_frozen:
        raise AnnotateError("The project is frozen already.")
    version = versions.latest(db, project.id)
    if version is None:
        raise AnnotateError("There is no model to freeze yet. It is trained when the first round has been scored.")
    is_screened = project.screened == essays.rank_count(db, project.id)
    if not version.scored_all or not is_screened or jobs.unfinished(db, project.id, lanes.ADVANCE):
        raise AnnotateError("The essays are still being scored and checked. Try again in a moment.")
    rounds.close_open(db, project)
    projects.update(db, project.id, frozen_model=version.id, freezes=project.freezes + 1, is_out=True)
    edit.make(changes.FREEZE, f"Froze {version.name}.")


def reopen(edit: Edit) -> None:
    """Audit reads become ordinary hand scores, so another freeze needs a fresh audit."""
    db, project = edit.db, edit.project
    if project.is_learning:
        raise AnnotateError("The project is not frozen, and its model is still learning.")
    audit = " Its audit no longer counts." if deliveries.audit(db, project.id) else ""
    rounds.close_open(db, project)
    deliveries.drop_audit(db, project.id)
    with scorebook.asking_first(edit) if project.frozen_over else nullcontext():
        projects.update(db, project.id, frozen_model=None)
        _count_every_read(db, project.id)
    rereads.drop_unread(db, project.id)
    if project.item:
        exams.set_audit(db, project.item.exam_id, ())
    edit.make(changes.REOPEN, f"Reopened the project, so the model learns again.{audit}")
    if project.is_out:
        edit.tell(STAYING)


def outdated(db: Database, ledger: Ledger) -> list[Entry]:
    """Essays that have the score of an earlier model, to which the one that now meets the goal gives another."""
    project, version = ledger.project, versions.delivered(db, ledger.project.id)
    if version is None or not (project.is_settled and project.is_out and ledger.trusts_machine):
        return []
    entries = essays.by_id(db, deliveries.outdated(db, project.id, version))
    with_people = ledger.begun | owed_a_read(db, ledger) if entries else set()
    return [entry for entry in entries if entry.rank not in with_people and entry.id not in ledger.rulings]


def overruled(db: Database, ledger: Ledger) -> list[Entry]:
    """Essays that a person scored otherwise during a freeze before workspace format 8, which changed no score."""
    if not ledger.project.frozen_over:
        return []
    entries = [
        entry for entry in essays.with_ranks(db, ledger.project.id, ledger.begun) if entry.id not in ledger.rulings
    ]
    book = Scorebook.of_scores(db, ledger, entries)
    pairs = ((entry, book.by_hand(entry), book.score(entry)) for entry in entries)
    return [
        entry
        for entry, read, given in pairs
        if read != PENDING and (read.points, read.code) != (given.points, given.code)
    ]


def rescore(edit: Edit) -> None:
    """Change the scores of the `outdated` and the `overruled`."""
    db, project, ledger = edit.db, edit.project, Ledger.load(edit.db, edit.project)
    by_machine, version = outdated(db, ledger), versions.delivered(db, project.id)
    if version and (by_machine or overruled(db, ledger)):
        with scorebook.asking_first(edit):
            deliveries.put_predicted(db, project.id, version, [entry.id for entry in by_machine])
            _count_every_read(db, project.id)
        edit.make(changes.RESCORE, f"Brought the scores up to date with {version.name}, and with every read.")


def _count_every_read(db: Database, project_id: int) -> None:
    deliveries.drop_hand_scores(db, project_id)
    projects.update(db, project_id, frozen_over=0)


def regrade(edit: Edit, name: str, scores: Sequence[str], scorer: str, reason: str) -> None:
    """`scores` are as the export spells them, one for each trait. A condition code may stand alone in their place."""
    db, project, rubric = edit.db, edit.project, edit.project.reported
    entry, scorer = essays.named(db, project.id, name), clean_name(scorer, "scorer")
    if not reason.strip():
        raise AnnotateError("A regrade needs a reason, which is kept with the score.")
    points, code = parse(rubric, scores, entry.name)
    ledger = Ledger.load(db, project)
    old, earlier = Scorebook.of_scores(db, ledger, [entry]).score(entry), ledger.rulings.get(entry.id)
    kept_reason = "" if entry.erased else checked_comment(reason)  # It could quote the essay.
    if earlier and (old.points, old.code, earlier.scorer, earlier.reason) == (points, code, scorer, kept_reason):
        return
    for_student = earlier.student_comment if earlier else ""
    rulings.add(db, project, entry.id, rulings.REGRADE, scorer, points, code, kept_reason, student_comment=for_student)
    was = "no score" if old == PENDING else old.code or rubric.describe(old.points)
    edit.make(changes.RULING, f"Regraded {entry.name} from {was} to {code or rubric.describe(points)}, by {scorer}.")
    edit.tell("No other score changes.")


def score_blanks_asking(edit: Edit, given: str) -> None:
    with scorebook.asking_first(edit):
        score_blanks(edit, given)


def score_blanks(edit: Edit, given: str) -> None:
    """`given` is LOWEST, or a condition code. A blank that was regraded keeps that score."""
    db, project, rubric = edit.db, edit.project, edit.project.reported
    lowest = (0,) * len(rubric.traits)
    points, code = (lowest, None) if given.strip().casefold() == LOWEST else parse(rubric, [given], "Blanks")
    if points not in (lowest, ()):
        raise AnnotateError(f"A blank gets the {LOWEST} score, or a condition code: {', '.join(rubric.codes)}.")
    standing = rulings.standing(db, project.id)

    def is_due(essay_id: int) -> bool:
        old = standing.get(essay_id)
        return old is None or (old.kind == rulings.BLANK and (old.points, old.code) != (points, code))

    blanks = [entry for entry in essays.without_text(db, project.id) if entry.is_blank and is_due(entry.id)]
    for entry in blanks:
        rulings.add(db, project, entry.id, rulings.BLANK, edit.actor, points, code)
    if blanks:
        what = f"the code {code}" if code else f"the lowest score, {rubric.describe(points)}"
        edit.make(changes.RULING, f"Gave blank essays {what}: {len(blanks):,}.")


def parse(rubric: Rubric, scores: Sequence[str], where: str) -> tuple[tuple[int, ...], str | None]:
    padding = [""] * (len(rubric.traits) - 1) if len(scores) == 1 else []
    mark = parse_mark(where, "", [*scores, *padding], rubric)
    points = tuple(point for point in mark.points if point is not None)
    if not mark.code and len(points) < len(rubric.traits):
        wanted = "a score" if len(rubric.traits) == 1 else f"a score for each of {', '.join(rubric.columns)}"
        raise AnnotateError(f"{where}: give {wanted}, or a condition code.")
    return points, mark.code
