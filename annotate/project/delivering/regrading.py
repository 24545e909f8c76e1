"""The lead gives one student a score, or all blanks one. No model learns from that, so nobody else's score moves."""

from collections.abc import Sequence

from annotate.errors import AnnotateError
from annotate.files.scores import parse_mark
from annotate.project import changes
from annotate.project.changes import Edit
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.recording import checked_comment
from annotate.project.reads.scorebook import PENDING, Scorebook
from annotate.project.scoring.access import clean_name
from annotate.rubric import Rubric
from annotate.store import essays, rulings

LOWEST = "lowest"


def regrade(edit: Edit, name: str, scores: Sequence[str], scorer: str, reason: str) -> None:
    """`scores` are as the export spells them, one for each trait. A condition code may stand alone in their place."""
    db, project, rubric = edit.db, edit.project, edit.project.reported
    entry, scorer = essays.named(db, project.id, name), clean_name(scorer, "scorer")
    if not reason.strip():
        raise AnnotateError("A regrade needs a reason, which is kept with the score.")
    points, code = _parse(rubric, scores, entry.name)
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


def score_blanks(edit: Edit, given: str) -> None:
    """`given` is LOWEST, or a condition code. A blank that was regraded keeps that score."""
    db, project, rubric = edit.db, edit.project, edit.project.reported
    lowest = (0,) * len(rubric.traits)
    points, code = (lowest, None) if given.strip().casefold() == LOWEST else _parse(rubric, [given], "Blanks")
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


def _parse(rubric: Rubric, scores: Sequence[str], where: str) -> tuple[tuple[int, ...], str | None]:
    padding = [""] * (len(rubric.traits) - 1) if len(scores) == 1 else []
    mark = parse_mark(where, "", [*scores, *padding], rubric)
    points = tuple(point for point in mark.points if point is not None)
    if not mark.code and len(points) < len(rubric.traits):
        wanted = "a score" if len(rubric.traits) == 1 else f"a score for each of {', '.join(rubric.columns)}"
        raise AnnotateError(f"{where}: give {wanted}, or a condition code.")
    return points, mark.code
