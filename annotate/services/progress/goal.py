"""The lead's goal and budget, and what to do next to meet them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from annotate.domain import UNSETTLED, Goal, PassMarks, Project, plain
from annotate.engine.acceptance.stopping import Advice
from annotate.engine.planning import standard
from annotate.errors import AnnotateError
from annotate.services import changes, rounds
from annotate.services.changes import AssessmentEdit, Edit
from annotate.services.intake import settings
from annotate.services.reads import Forecast, Ledger, Quality, ladders, opinions
from annotate.services.training import designs
from annotate.store import Database, essays, projects, versions
from annotate.store import rounds as stored_rounds

# Until so many reads have been timed, one is taken to last so long.
MIN_TIMED, USUAL_SECONDS = 20, 120.0
TOTAL = "total"
MAX_BUDGET = 10_000_000
STOPS_AT_THE_BUDGET = "Scoring still stops at the budget of {:,} reads."


@dataclass(frozen=True)
class Outlook:
    """`advice` is None while there is nothing to go on. The counts are of reads: `by_hand` with no model."""

    advice: Advice | None
    made: int
    owed: int
    by_hand: int
    seconds: float | None
    is_spent: bool

    @property
    def hours_saved(self) -> float:
        return max(self.by_hand - self.made - self.owed, 0) * (self.seconds or USUAL_SECONDS) / 3600


def change(
    edit: Edit,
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
    """None is no change, and a budget of 0 is no limit. `differ` and `wrong_decisions` are percentages.

    The kind `total` puts the standard on the total of the traits, or with a QWK, that of the delivered totals.

    Choosing to score all by hand brings back the essays that were set aside. The budget holds then too.
    """
    old = edit.project
    if of and on_total is None:
        on_total = of == TOTAL
    if of == TOTAL:
        of = "differ" if differ is not None else "delivered" if qwk else "standard"
    aim = standard.chosen_goal(old.aim, qwk, of, differ)
    aim = replace(aim, decisions=standard.chosen_marks(aim.decisions, pass_marks, wrong_decisions))
    aim = _on_what(edit, aim, on_total, by_hand)
    check_budget(budget)
    designs.of(old).check_goal(aim, enlarge_holdout_by, old)
    if all_by_hand not in (None, old.all_by_hand):
        projects.update(edit.db, old.id, all_by_hand=all_by_hand, suggests=False)
        if all_by_hand:
            edit.make(changes.HARDER_GOAL, "Chose to score the rest by hand.")
        else:
            edit.make(changes.GOAL, "Went back to the goal.")
    if all_by_hand and (skipped := Ledger.load(edit.db, old).skipped):
        essays.bring_back(edit.db, old.id, skipped)
        edit.make(changes.GOAL, f"Brought back the essays that were set aside: {len(skipped):,}.")
    budget = old.budget if budget is None else budget or None
    if aim != old.aim or (of and old.goal_moved):
        projects.set_goal(edit.db, old.id, aim)
        edit.make(changes.GOAL, f"Set the goal to {name_of(edit.current)}.")
    if aim.by_hand != old.traits_by_hand or all_by_hand:
        rounds.drop_half_scores(edit.db, old)
    if budget != old.budget:
        projects.update(edit.db, old.id, budget=budget)
        edit.make(changes.GOAL, f"Set the budget to {budget or 'none'}.")
        rounds.cut_to_budget(edit)
    if all_by_hand and budget:
        edit.tell(STOPS_AT_THE_BUDGET.format(budget))
    if aim != old.aim or (old.all_by_hand and all_by_hand is False):
        _follow_the_goal(edit)
    if enlarge_holdout_by:
        settings.change(edit, holdout=old.settings.holdout + enlarge_holdout_by)
        ledger = Ledger.load(edit.db, edit.current)
        rounds.extend(edit.db, ledger, ledger.unread_holdout)


def _on_what(edit: Edit, aim: Goal, on_total: bool | None, by_hand: Sequence[str] | None) -> Goal:
    """A goal on the total and traits that are read alone are two answers to a weak trait, so each ends the other."""
    project, places = edit.project, {plain(trait.name): at for at, trait in enumerate(edit.project.rubric.traits)}
    if by_hand is not None:
        names = [name for name in by_hand if plain(name) in places or plain(name) != standard.NONE]
        if unknown := [name for name in names if plain(name) not in places]:
            known = ", ".join(trait.name for trait in project.rubric.traits)
            raise AnnotateError(f"There is no trait {unknown[0]!r}; the traits are {known}.", "by_hand")
        if names and on_total:
            raise AnnotateError(
                "Either put the goal on the total, or have a trait read alone, and not both.", "by_hand"
            )
        aim = replace(aim, by_hand=tuple(sorted({places[plain(name)] for name in names})))
    aim = replace(aim, on_total=aim.on_total and not aim.by_hand if on_total is None else on_total)
    aim = replace(aim, by_hand=()) if aim.on_total else aim
    ladders.check(project, aim)
    read = Ledger.load(edit.db, project).trait_reads.values() if aim.by_hand != project.traits_by_hand else ()
    if any(each.points[at] == UNSETTLED for each in read for at in aim.by_hand):
        raise AnnotateError(
            "People have begun on single traits. For more traits, score all the rest by hand.", "by_hand"
        )
    return aim


def name_of(project: Project) -> str:
    """Of its goal, with the traits that it is on."""
    aim, names = project.aim, [trait.name for trait in project.rubric.traits]
    but = f" but {' and '.join(names[at] for at in aim.by_hand)}, which people score" * bool(aim.by_hand)
    where = f" on every trait{but}" * (len(names) > 1 and not aim.on_total)
    marks = f", with {standard.name_of_marks(aim.decisions)}" * bool(aim.decisions)
    return standard.name_of(replace(aim, decisions=PassMarks())) + where + marks


def suggest(edit: AssessmentEdit, is_wanted: bool) -> None:
    """People then score all the rest of every item, mostly by confirming what the language model found."""
    db = edit.db
    trusted = [each for each in edit.items if is_wanted and opinions.is_trusted(db, Ledger.load(db, each.project))]
    if is_wanted and not trusted:
        raise AnnotateError(
            "Suggestions need a language model that has scored the essays, and that agrees with "
            f"{opinions.FEWEST_READS} or more blind reads at a QWK of {opinions.LEAST_QWK} or better. Score a round, "
            "and send the essays to one."
        )

    def switch(item: Edit) -> None:
        project, is_on = item.project, any(item is each for each in trusted)
        if is_wanted:
            change(item, all_by_hand=True)
        if is_on != project.suggests:
            projects.update(db, project.id, suggests=is_on)
            item.make(changes.RULES, f"Turned the language model's suggestions {'on' if is_on else 'off'}.")
        if is_wanted and not is_on:
            item.tell(
                "No language model agrees well enough with its blind reads, so people score it with no suggestions."
            )
        if is_wanted and project.is_out and project.is_settled:
            item.tell("The machine's scores have gone out, so each student keeps theirs until a person has read it.")

    edit.each(switch)


def aim_at(edit: Edit, aim: Goal) -> None:
    """For an item, whose test says what was changed."""
    projects.set_goal(edit.db, edit.project.id, aim)
    edit.make(changes.GOAL)
    _follow_the_goal(edit)


def check_budget(budget: int | None) -> None:
    if budget is not None and not 0 <= budget <= MAX_BUDGET:
        raise AnnotateError(f"The budget must be from 1 to {MAX_BUDGET:,} reads, or 0 for no limit.", "budget")


def _follow_the_goal(edit: Edit) -> None:
    """The model in use may meet the new goal as it is. If not, settled scores need more reads."""
    db, project = edit.db, edit.current
    version, ledger = versions.latest(db, project.id), Ledger.load(db, project)
    is_met = designs.of(project).meets_goal(db, ledger)
    if not is_met and project.is_settled:
        edit.make(changes.HARDER_GOAL)
    elif not is_met and project.is_frozen:
        edit.tell("The frozen model is not shown to meet it. Reopen the project, and people read on toward it.")
    elif is_met and version and ledger.verdict and not project.is_learning:
        ready = replace(ledger.verdict.plan, is_ready=True)
        versions.amend_verdict(db, version.id, replace(ledger.verdict, goal=project.aim, plan=ready))
    elif is_met and ledger.verdict and not project.all_by_hand:
        rounds.close_open(db, project)


def outlook(
    db: Database, ledger: Ledger, qualities: Sequence[Quality], planned: Forecast | None, distinct: int, unread: int
) -> Outlook:
    """`unread` essays are still owed a person's read, by a flag or the queue."""
    project, latest = ledger.project, stored_rounds.latest(db, ledger.project.id)
    reads_each = 1 + project.policy.reads_twice
    is_spent = ledger.reads_left == 0 or not ((latest and latest.is_open) or rounds.affordable(db, ledger))
    advice = designs.of(project).advise(db, ledger, qualities, planned, is_spent)
    to_train = advice.reads or 0 if advice and not project.is_frozen else 0
    owed = to_train if planned and not project.is_frozen else to_train + unread * reads_each
    timed = [read.seconds for read in ledger.history if read.seconds is not None]
    seconds = median(timed) if len(timed) >= MIN_TIMED else None
    return Outlook(advice, ledger.reads_made, owed, distinct * reads_each, seconds, is_spent)
