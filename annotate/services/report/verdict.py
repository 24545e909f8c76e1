"""The one verdict of a project's report, on the criteria that Progress uses."""

from annotate.domain import GUARD_ALONE, PassMarks, Project
from annotate.engine.acceptance.report import Verdict
from annotate.engine.metrics import Leeway
from annotate.engine.planning import standard
from annotate.engine.planning.decisions import Wrong
from annotate.services.progress import advice, goal
from annotate.services.progress.state import Progress
from annotate.services.reads import Differences, differences
from annotate.services.reads.habits import Holdup

Criterion = tuple[str, str, str]
BY_PEOPLE = "No score depends on the machine."


def scores_nobody(now: Progress) -> bool:
    found = now.differences
    return now.is_all_by_hand or (
        advice.step_by_the_goal(now) == "ready" and found is not None and not found.by_machine
    )


def of(now: Progress) -> Verdict:
    """Where the project keeps an earlier model's scores, the verdict is not on those that students have."""
    project, found = now.project, now.differences
    of_team = of_the_team([now.holdup]) * bool(now.holdup or now.ledger.pairs)
    criteria = [*([] if scores_nobody(now) else _of_the_machine(now)), *of_team]
    if now.holdup:
        return Verdict(f"The scores are not ready. {now.holdup}", criteria)
    if scores_nobody(now):
        return Verdict(BY_PEOPLE, criteria)
    name = goal.name_of(project) if project.goal_of == "standard" else f"the goal of {goal.name_of(project)}"
    if project.item and project.aim == GUARD_ALONE:
        name = "what the test's total asks of them"
    scores = "newest model's scores" if now.outdated else "machine's scores"
    if found and found.is_overturned:
        return Verdict(f"The audit shows that the {scores} miss {name}.", criteria)
    if advice.step(now) != "ready" or (now.forecast and not now.forecast.is_met):
        return Verdict(f"The {scores} are not shown to meet {name}.", criteria)
    audited = " The audit does not overturn that." * bool(found and found.audits)
    return Verdict(f"The {scores} meet {name}.{audited}", criteria)


def of_the_team(holdups: list[Holdup]) -> list[Criterion]:
    names = dict.fromkeys(each.name for own in holdups for each in own.off)
    return [
        ("Scorers who are shown to be off", ", ".join(names) or "None", "None."),
        ("Open disputes", f"{sum(each.disputed for each in holdups):,}", "None."),
    ]


def of_decisions(wrong: Wrong, marks: PassMarks, audit: str = "") -> Criterion:
    most = f"At most {int(marks.wrong * wrong.everyone):,}, with 95% confidence."
    return f"Students on the wrong side of {marks}", wrong.students.text("{:,}") + audit, most


def _of_the_machine(now: Progress) -> list[Criterion]:
    project, found, advised = now.project, now.differences, now.outlook.advice
    criteria = _in_students(project, found) if found and project.aim.is_for_students else []
    if not project.aim.is_for_students and advised and advised.bound is not None and project.goal:
        name = (
            "Delivered QWK, against the same scorers' reading of all"
            if project.goal_of == "delivered"
            else "Machine QWK"
        )
        criteria.append(
            (name, f"At least {advised.bound:.3f} with 95% confidence", f"{standard.as_goal(project.goal)}.")
        )
    if project.goal_of != "standard" and now.forecast and (figures := now.forecast.figures):
        shown = "Shown" if figures.passes_guard else "Not shown"
        criteria.append(("The machine beats giving everyone the average score", shown, "Shown."))
    if found and found.wrong:
        audit = found.audited_wrong and f"; the audit finds {found.audited_wrong.text('{:.1%}')} of the machine's"
        criteria.append(of_decisions(found.wrong, found.marks, audit or ""))
    return criteria


def _in_students(project: Project, found: Differences) -> list[Criterion]:
    """Each at its worst over the traits."""
    share, aim = found.share, project.aim
    if aim.of == "differ":
        students = found.students.text("{:,}")
        close = ("Students who would get another score", students, f"At most {int(aim.differ * share.everyone):,}.")
    else:
        close = (
            "Agreement with a person",
            differences.agreement_in_words(found),
            differences.bar_in_words(aim, share.people),
        )
    far = differences.steps_in_words(Leeway.of(share.scale_size).near + 1)
    far_off = f"{share.far_off:.1%}"
    if found.audits:
        worst = max((each.far_off for each in found.audits), key=lambda estimate: estimate.value)
        far_off += f"; the audit finds {worst.text('{:.1%}')}"
    return [
        close,
        (f"Scores that are {far} or more off", far_off, f"At most {share.people.far_off:.1%}."),
        (
            f"Lowest scores that are under {standard.SURE_OF_LOWEST:.0%} likely to be right",
            f"{share.unsure_lowest:,}",
            "None.",
        ),
    ]
