"""The report's verdict, where the goal protects each student. It is the one that Progress gives."""

from annotate.acceptance.report import Verdict
from annotate.metrics.agreement import Leeway
from annotate.planning import goals, standard
from annotate.project.reads import in_words
from annotate.project.reads.differences import Differences
from annotate.project.reads.forecast import Forecast
from annotate.store.projects import Project


def verdict(project: Project, planned: Forecast, found: Differences | None, keeps_earlier: bool) -> Verdict:
    """Where the project `keeps_earlier` scores, the verdict is not on those that students have."""
    goal = goals.named(project.aim) if project.goal_of == "standard" else f"the goal of {goals.named(project.aim)}"
    if planned.is_met and (found is None or not found.by_machine):
        return Verdict("No score depends on the machine.")
    scores = "newest model's scores" if keeps_earlier else "machine's scores"
    if found and found.is_overturned:
        sentence = f"The audit shows that the {scores} miss {goal}."
    elif planned.is_met and found and found.audits:
        sentence = f"The {scores} meet {goal}. The audit does not overturn that."
    elif planned.is_met:
        sentence = f"The {scores} meet {goal}."
    else:
        sentence = f"The {scores} are not shown to meet {goal}."
    return Verdict(sentence, _criteria(project, found) if found else ())


def _criteria(project: Project, found: Differences) -> list[tuple[str, str, str]]:
    """Each at its worst over the traits."""
    share, aim = found.share, project.aim
    if aim.of == "differ":
        students = found.students.text("{:,}")
        close = ("Students who would get another score", students, f"At most {int(aim.differ * share.everyone):,}.")
    else:
        close = ("Agreement with a person", in_words.agreement(found), in_words.bar(aim, share.people))
    far = in_words.steps(Leeway.of(share.scale_size).near + 1)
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
