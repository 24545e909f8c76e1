"""The machine's differences from a person, in the words that Progress, Results and the report share."""

from annotate.metrics.agreement import Leeway
from annotate.planning import standard
from annotate.planning.evidence import Goal
from annotate.planning.goals import as_goal
from annotate.planning.standard import People
from annotate.project.reads.differences import Differences
from annotate.store.projects import Project


def counted(found: Differences, project: Project, is_final: bool) -> str:
    if not found.by_machine:
        return "No student has a machine score."
    leeway, differing, people = Leeway.of(found.share.scale_size), found.students, found.share.people
    start = "The machine scores" if is_final else "As things stand, the machine would score"
    other = f"a score more than {steps(leeway.same)} away" if leeway.same else "another score"
    where = " on the trait where most differ" if len(project.trait_ids) > 1 else ""
    where += ", by the audit" * bool(found.audit)
    second = ""
    if people.differing is not None:
        who = "By your second reads, another scorer" if people.is_measured else "A typical second scorer"
        second = f"{who} would differ from you on about {round(people.differing * found.by_machine):,}. "
    far_off = round(found.far_off * found.by_machine)
    how_many = f"About {far_off:,} would be" if far_off > 1 else "Hardly any is"
    return (
        f"{start} {found.by_machine:,} student{'s' * (found.by_machine != 1)}. You would give {other} to about "
        f"{differing.value:,} of them ({differing.low:,} to {differing.high:,}){where}. "
        f"{second}{how_many} {steps(leeway.near + 1)} or more off."
    )


def steps(count: int) -> str:
    return {1: "one step", 2: "two steps"}.get(count, f"{count} steps")


def bar(goal: Goal, people: People) -> str:
    """Where the standard's bar comes from."""
    if goal.qwk:
        return f"The bar is your own, {as_goal(goal.qwk)}."
    if not people.pairs:
        source = "is assumed until second reads measure it"
    elif people.is_measured:
        source = f"rests mostly on your {people.pairs:,} second reads"
    else:
        source = f"is still mostly assumed, with {people.pairs:,} second reads so far"
    return (
        f"The bar is {people.bar(goal):.2f}: two scorers' QWK less {standard.ALLOWANCE}, and never under "
        f"{standard.LOWEST_BAR:.2f}. Their QWK, {people.qwk:.2f}, {source}."
    )


def agreement(found: Differences) -> str:
    text = f"{found.share.agreement:.2f}, and at least {found.share.bound:.2f} with 95% confidence"
    if not found.audits:
        return text
    worst = min(found.audits, key=lambda each: each.agreement.value)
    return f"{text}; the audit of {worst.essays:,} essays finds {worst.agreement.text('{:.2f}')}"


def kept_from_earlier(count: int) -> str:
    """Empty if there are none."""
    return (
        f"Scores that are an earlier model's, and not those of the model that is judged here: {count:,}. So this is no "
        "verdict on the scores as they were delivered, until those are brought up to date."
    ) * bool(count)
