"""What to do about a scorer who is shown to be off: have their essays read again, or adjust their scores."""

import numpy as np

from annotate.domain import UNSETTLED, Judgement, Person, Purpose, resolution
from annotate.engine import scorers
from annotate.errors import AnnotateError, NotInItem, option
from annotate.services import changes
from annotate.services.changes import Edit
from annotate.services.reads import Ledger, habits, ladders, scorebook
from annotate.store import Database, reads, uploads


def by_what_matters(db: Database, ledger: Ledger, person: Person) -> list[int]:
    """The ranks whose score rests on their read, if they are shown to be off.

    First come those that the machine would put across a pass mark, and then those from which it is furthest.
    """
    project, own = (
        ledger.project,
        [read for read in habits.deciding(ledger, person.id) if read.purpose != Purpose.TRAIT],
    )
    if not own or person.id not in habits.shown_off(habits.of(db, ledger)):
        return []
    step = resolution.resolve(project.policy.resolution, [1])
    given = step * np.array([read.points for read in own])
    expected = step * habits.expected(db, ledger, own, of_all=True)
    expected = np.where(np.isnan(expected), given, expected)
    keys = [-np.abs(expected - given).sum(axis=1)]
    if project.pass_marks:
        ladder = ladders.overall(project, project.pass_marks.marks)
        to_the_edge = [
            np.array(ladder.starts) - 0.5 - each[:, None] for each in (ladder.places(given), ladder.unrounded(expected))
        ]
        keys += [np.abs(to_the_edge[0]).min(axis=1), ~(to_the_edge[0] * to_the_edge[1] < 0).any(axis=1)]
    return list(dict.fromkeys(own[at].rank for at in np.lexsort(keys)))


def adjust(edit: Edit, person: Person) -> None:
    """Each score that moves is a correction, in an upload of its own, so it is in the history and can be undone."""
    db, project, ledger = edit.db, edit.project, Ledger.load(edit.db, edit.project)
    changes.check(project, changes.ADJUST)
    off = next((each for each in habits.off(db, ledger) if each.person_id == person.id), None)
    if off is None:
        raise NotInItem(f"{person.name} is not shown to be harsh or lenient, so there is nothing to adjust.")
    if not off.can_adjust:
        why = "Ticks give the scores" if project.rubric.key_points else "Their scores are not all off in one way"
        raise AnnotateError(
            f"{why}, so they cannot be adjusted. Have the essays read again, with {option('withdraw')}."
        )
    own = [
        read
        for read in (
            *(read for case in ledger.cases.values() for read in case.independent),
            *ledger.trait_reads.values(),
        )
        if read.person_id == person.id and read.points
    ]
    points, expected, said = np.array([read.points for read in own]), habits.expected(db, ledger, own, of_all=True), []
    for at, (trait, fitted) in enumerate(zip(project.rubric.traits, habits.of(db, ledger), strict=True)):
        if (habit := fitted.get(person.id)) and habit.finding and habit.severity:
            cells = points[:, at] != UNSETTLED, at
            guesses = np.nan_to_num(expected[cells], nan=np.mean(points[cells]))
            points[cells] = scorers.adjusted(points[cells], guesses, habit.severity.value, len(trait.scale))
            said.append(f"{habit.severity.text('{:+.2f}')} steps" + f" on {trait.name}" * (len(project.trait_ids) > 1))
    moved = [(read, tuple(new)) for read, new in zip(own, points.tolist(), strict=True) if tuple(new) != read.points]
    standard = f"This takes {off.only_partner}'s scores as the standard, though nothing shows that they are right. "
    edit.ask(
        f"{standard * bool(off.only_partner)}{person.name}'s severity is {'; '.join(said)}. To make up for it, "
        f"{len(moved):,} of their {len(own):,} scores "
        "move: those that the machine finds nearest to the next score. The average is then the team's, but some "
        "single scores may be wrong, so reading again is surer."
    )
    upload_id = uploads.add(db, project, uploads.SCORES, "an adjustment", "", edit.actor, person.name)
    with scorebook.asking_first(edit, always=True):
        for read, new in moved:
            kept = {
                name: getattr(read, name) for name in ("comment", "errors", "student_comment", "in_group", "suggested")
            }
            judgement = Judgement(
                read.essay_id,
                person.id,
                reads.round_id(db, read.id),
                new,
                upload_id=upload_id,
                adjusted_by=edit.actor,
                **kept,
            )
            reads.add(db, project, judgement, read.purpose, replaces=read.id)
    uploads.finish(db, upload_id, f"Adjusted scores: {len(moved):,}.", set())
    edit.make(
        changes.ADJUST,
        f"Adjusted {len(moved):,} of {person.name}'s scores for a severity of {'; '.join(said)}, as upload "
        f"{upload_id}, and paused them.",
    )
