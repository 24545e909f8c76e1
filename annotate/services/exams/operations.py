"""What is done to a test as a whole: its goal, budget and weights, its one freeze and its one audit."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from annotate.domain import GUARD_ALONE, STANDARD, Goal, PassMarks, Project, spelled
from annotate.engine.planning import standard
from annotate.errors import AnnotateError, option
from annotate.services import changes, rounds
from annotate.services.changes import AssessmentEdit, Edit
from annotate.services.delivery import auditing, freezing
from annotate.services.exams import roll, totals
from annotate.services.exams.roll import Given, item_of
from annotate.services.progress import goal
from annotate.services.reads import Ledger, ladders
from annotate.store import Database, essays, exams, projects

TOTAL, ITEMS = "total", "items"


def set_goal(
    edit: AssessmentEdit,
    qwk: float | None = None,
    budget: int | None = None,
    enlarge_holdout_by: int = 0,
    of: str | None = None,
    all_by_hand: bool | None = None,
    differ: float | None = None,
    pass_marks: Sequence[str] | None = None,
    wrong_decisions: float | None = None,
    by_hand: Sequence[str] | None = None,
    on_total: bool | None = None,
) -> None:
    """None is no change, and a budget of 0 is no limit. A QWK alone is the total's, and the items keep their goal."""
    if enlarge_holdout_by:
        raise AnnotateError(f"A test has no sealed holdout, so leave out {option('enlarge_holdout')}.")
    if by_hand or on_total:
        raise AnnotateError(f"That is about one item's traits. Choose it with {option('item')}.", "item")
    exam = edit.exam
    standard.check_qwk(qwk)
    goal.check_budget(budget)
    if of not in (None, TOTAL, ITEMS, STANDARD.of, "differ"):
        raise AnnotateError(
            f"A test's goal is the {STANDARD.of}, or a QWK of its {TOTAL} or of each of its {ITEMS}, and not {of!r}."
        )
    if all_by_hand is not None:
        for item in edit.items:
            goal.change(item, all_by_hand=all_by_hand)
        if any(item.project.all_by_hand != all_by_hand for item in edit.items):
            edit.tell("People will score the rest of every item." if all_by_hand else "Went back to the goal.")
    if differ is None and of in (None, TOTAL):
        _aim_at_total(edit, qwk, takes_their_place=of is not None)
    else:
        _aim_at_items(edit, [_own_aim(item.project, qwk, of, differ) for item in edit.items])
    _set_marks(edit, standard.chosen_marks(exam.pass_marks, pass_marks, wrong_decisions))
    if budget is not None and (budget or None) != exam.budget:
        _set_budget(edit, budget or None)
    if all_by_hand and (limit := exam.budget if budget is None else budget):
        edit.tell(goal.STOPS_AT_THE_BUDGET.format(limit))


def _set_marks(edit: AssessmentEdit, marks: PassMarks) -> None:
    old, verdict = edit.exam.pass_marks, edit.exam.verdict
    if marks == old:
        return
    _check_marks(edit, marks)
    exams.update(edit.db, edit.exam.id, pass_marks=json.dumps(asdict(marks)), is_current=False)
    said = f"Added to the goal: {standard.name_of_marks(marks)} on the total." if marks else "Took the pass mark away."
    edit.make(changes.TOTAL, said)
    is_met = marks.marks == old.marks and verdict and verdict.wrong and verdict.wrong.is_within(marks.wrong)
    for item in edit.items:
        item.make(changes.HARDER_GOAL if marks and item.project.is_settled and not is_met else changes.GOAL)


def _check_marks(edit: AssessmentEdit, marks: PassMarks) -> None:
    lowest, highest = totals.possible(edit.db, exams.get(edit.db, edit.exam.id), [item.current for item in edit.items])
    for mark in marks.marks:
        ladders.as_number(mark, float(lowest), float(highest))


def _set_budget(edit: AssessmentEdit, limit: int | None) -> None:
    exams.update(edit.db, edit.exam.id, budget=limit)
    edit.make(changes.TOTAL, f"Set the test's budget to {limit or 'none'}.")
    for item in edit.items:
        item.make(changes.GOAL)
    if left_out := rounds.cut_items_to_budget(edit.items):
        edit.tell(f"Answers that left the open rounds, as the budget does not pay for them: {left_out:,}.")


def _aim_at_total(edit: AssessmentEdit, qwk: float | None, takes_their_place: bool) -> None:
    """It may take the place of the items' goals, but never of those that they were given beside it."""
    old, aims = edit.exam.goal, {item.project.aim for item in edit.items}
    new = qwk or old
    if new is None and takes_their_place:
        new = max(aim.qwk for aim in aims) or standard.USUAL_QWK_OF_TOTAL
    if new != old:
        exams.update(edit.db, edit.exam.id, goal=new)
        edit.make(changes.TOTAL, f"Set the goal to delivered QWK {new:g} on the test's total.")
        figures = edit.exam.verdict.figures if edit.exam.verdict else None
        for item in edit.items:
            if item.project.is_settled and not (figures and figures.bound >= (new or 0)):
                item.make(changes.HARDER_GOAL)
            goal.aim_at(item, item.project.aim)
    were_set_before = old is None or aims == {STANDARD}
    if takes_their_place and were_set_before and aims != {GUARD_ALONE}:
        edit.make(changes.TOTAL, "The items have no goal of their own now.")
        for item in edit.items:
            goal.aim_at(item, GUARD_ALONE)


def _own_aim(item: Project, qwk: float | None, of: str | None, differ: float | None) -> Goal:
    """With ITEMS and no figure, an item keeps its goal, or goes back to the standard if it has none."""
    if of != ITEMS:
        return standard.chosen_goal(item.aim, qwk, of, differ)
    if qwk is None and differ is None:
        return STANDARD if item.aim == GUARD_ALONE else item.aim
    return standard.chosen_goal(item.aim, qwk, "delivered" if differ is None else None, differ)


def _aim_at_items(edit: AssessmentEdit, aims: Sequence[Goal]) -> None:
    if edit.exam.goal is None and aims == [item.project.aim for item in edit.items]:
        return
    exams.update(edit.db, edit.exam.id, goal=None)
    edit.make(changes.TOTAL, f"Set the goal to {' or '.join(dict.fromkeys(map(standard.name_of, aims)))} on each item.")
    for item, aim in zip(edit.items, aims, strict=True):
        goal.aim_at(item, aim)


def set_weights(edit: AssessmentEdit, given: Given) -> None:
    own = {item.project.short_name: item.project for item in edit.items}
    old = {name: item_of(project).weight for name, project in own.items()} | edit.exam.scored_items
    changed = {name: weight for name, weight in roll.parse_weights(given, list(old)).items() if weight != old[name]}
    if not changed:
        return
    roll.check_any_counts(old | changed)
    listed = ", ".join(f"{name} {spelled(weight)}" for name, weight in changed.items())
    edit.make(changes.WEIGHTS, f"Set the weights in the total: {listed}.")
    exams.update(edit.db, edit.exam.id, is_current=False)
    with totals.asking(edit):
        for name in changed.keys() & own.keys():
            projects.update(edit.db, own[name].id, weight=str(changed[name]))
        exams.set_scored_items(edit.db, edit.exam.id, {name: (old | changed)[name] for name in edit.exam.scored_items})
    if marks := edit.exam.pass_marks:
        _check_marks(edit, marks)
        edit.tell(f"The goal still has {marks}. Check that it suits the new totals.")


def score_missing(edit: AssessmentEdit, given: str) -> None:
    """`given` is LOWEST, or a condition code for the blank answers, whose students then get no total."""
    is_lowest = given.strip().casefold() == freezing.LOWEST
    with totals.asking(edit):
        for item in edit.items:
            freezing.score_blanks(item, given)
        exams.update(edit.db, edit.exam.id, missing_is_lowest=is_lowest)
    if is_lowest == edit.exam.missing_is_lowest and not any(item.said for item in edit.items):
        return
    edit.make(
        changes.TOTAL,
        "An answer that is blank or has a condition code now counts as its item's lowest score in the total, and a "
        "missing score from elsewhere as 0. The export names each."
        if is_lowest
        else f"Blank answers now have the code {given.strip()}. A student with a missing answer gets no total.",
    )


@dataclass(frozen=True)
class Draw:
    """The audit's students as they would be, and the answers that each item would add to its own audit."""

    students: Sequence[str]
    items: Sequence[auditing.Draw]


def freeze(edit: AssessmentEdit) -> None:
    learning = [item for item in _scorable(edit) if not item.project.is_frozen]
    if not learning:
        raise AnnotateError("The test is frozen already.")
    for item in learning:
        try:
            freezing.freeze(item)
        except AnnotateError as error:
            raise AnnotateError(f"{item.project.short_name}: {error} Nothing was frozen.") from None
    edit.tell(f"Froze the test {edit.exam.name!r}.")


def reopen(edit: AssessmentEdit) -> None:
    stopped = [item for item in edit.items if not item.project.is_learning]
    if not stopped:
        raise AnnotateError("The test is not frozen, and its models are still learning.")
    for item in stopped:
        freezing.reopen(item)
    audit = " Its audit no longer counts." if edit.exam.audit else ""
    edit.tell(f"Reopened the test {edit.exam.name!r}, so the models learn again.{audit}")
    if any(item.project.is_out for item in stopped):
        edit.tell(freezing.STAYING)


def draw(db: Database, exam_id: int, size: int) -> Draw:
    """Any student may be drawn, also one whose answers were all read: the audit is of the totals as delivered."""
    exam, items = exams.get(db, exam_id), roll.scorable(db, exam_id)
    if not all(item.is_frozen or item.is_settled for item in items):
        raise AnnotateError(auditing.TOO_EARLY)
    drawn = set(exam.audit)
    free = [student.name for student in roll.students(db, exam, items) if student.name not in drawn]
    least, most = max(len(drawn), 1), len(drawn) + len(free)
    if not least <= size <= most:
        raise AnnotateError(f"The audit can have {least:,} to {most:,} students: it cannot shrink.")
    rng = np.random.default_rng([exam.seed, sum(map(auditing.freeze_number, items)), len(drawn)])
    students, by_item = [*exam.audit, *(free[at] for at in rng.permutation(len(free))[: size - len(drawn)])], []
    for item in items:
        ranks = {entry.name: entry.rank for entry in essays.entries(db, item.id)}
        own = [rank for name in students if (rank := ranks.get(name)) is not None]
        by_item.append(auditing.draw_of(db, Ledger.load(db, item), own))
    return Draw(students, by_item)


def audit(edit: AssessmentEdit, drawn: Draw, read_twice: float, group: str | None = None) -> None:
    items = _scorable(edit)
    if [item.project.id for item in items] != [own.ledger.project.id for own in drawn.items]:
        raise AnnotateError("The test changed meanwhile. Try again.")
    for item, own in zip(items, drawn.items, strict=True):
        auditing.add(item, own, read_twice, group)
    exams.set_audit(edit.db, edit.exam.id, drawn.students)
    answers = sum(len(own.ranks) for own in drawn.items)
    edit.tell(
        f"The audit has {len(drawn.students):,} students. New answers to read, which the machine scored: {answers:,}."
    )
    for item in items if group else ():
        edit.tell(f"{item.project.short_name}: {item.said[-1]}")


def _scorable(edit: AssessmentEdit) -> list[Edit]:
    ids = {item.id for item in roll.scorable(edit.db, edit.exam.id)}
    return [item for item in edit.items if item.project.id in ids]
