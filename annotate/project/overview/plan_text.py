"""A planned project's figures and forecast, in words. Delivered QWK never stands without the machine's."""

from annotate.planning import goals, rough
from annotate.planning.evidence import GUARD_ALONE, Goal
from annotate.planning.forecast import Range
from annotate.planning.goals import as_goal
from annotate.project.overview import standard_text
from annotate.project.overview.progress import Progress
from annotate.project.reads.forecast import Forecast
from annotate.store.projects import Item, Project

DELIVERED = (
    "Delivered QWK compares the scores that you would hand out with reading every essay, so it rises with every read. "
    "Machine QWK is the model's own agreement with your scorers."
)


def as_range(reads: Range) -> str:
    return f"{reads.low:,}" if reads.low == reads.high else f"{reads.low:,} to {reads.high:,}"


def before_reading(texts: int, aim: Goal, are_short_answers: bool) -> str:
    if rough.is_small(texts, aim):
        return f"With only {texts:,} different essays, a model saves few reads, so reading them all is the better deal."
    reads = as_range(rough.before_reading(texts, aim, are_short_answers))
    return f"A rough estimate: {reads} reads should reach {goals.named(aim)}. The first round will tell more."


def figures(now: Progress, forecast: Forecast) -> str:
    """Empty until there are enough random reads."""
    found, humans = forecast.figures, now.weakest.human_qwk
    if found is None or now.weakest.qwk is None or now.is_all_by_hand:
        return ""
    where = ", on the weakest trait," if len(now.project.trait_ids) > 1 else ""
    text = (
        f"People have read {now.share_read:.0%} of the essays. Delivered QWK{where} is {found.delivered:.2f}, and at "
        f"least {found.bound:.2f} with 95% confidence. Machine QWK is {found.machine.text('{:.2f}')}."
    )
    if now.differences and now.project.aim.is_for_students:
        return f"{standard_text.agreement(now.differences, now.project.aim)} {text}".strip()
    if humans is not None:
        # An essay that was read agrees with itself, but with another scorer only as scorers do.
        fresh = found.delivered - now.share_read * (1 - humans)
        text += f" A fresh scorer would agree with the delivered scores at about {fresh:.2f}."
    return text


def outlook(now: Progress, forecast: Forecast) -> str:
    project, needs = now.project, as_range(forecast.needs)
    goal = goals.named(project.aim) + (" on every trait" if len(project.trait_ids) > 1 else "")
    if forecast.is_ready:
        owed = (
            f" Essays that still need a person, as they are flagged, queued or late: {needs}."
            if forecast.needs.likely
            else ""
        )
        if not forecast.is_met:
            return f"People have read all that the rounds can offer. The goal, {goal}, is not shown.{owed}"
        met = "met" if project.aim.is_for_students else "shown with 95% confidence"
        return f"Ready. The goal, {goal}, is {met}.{owed}"
    if not forecast.needs.high:
        return (
            f"The goal, {goal}, is not shown, and the {now.skipped:,} essays that are left were set aside. "
            "Choose to score the rest by hand, and they come back."
        )
    if project.all_by_hand:
        lines = [f"You chose to score the rest by hand, which takes {needs} more reads."]
    elif forecast.is_rough and not now.outlook.made:
        lines = [before_reading(now.counts.distinct, project.aim, forecast.are_short_answers)]
    elif forecast.is_rough:
        lines = [f"The goal is {goal}. Until more random essays are read, a rough estimate is {needs} more reads."]
    else:
        is_range = forecast.needs.low < forecast.needs.high
        who = "Four projects in five like this one need" if is_range else "Expect about"
        lines = [f"The goal is {goal}. {who} {needs} more reads."]
        if now.differences and project.aim.is_for_students:
            lines += filter(None, [standard_text.in_the_way(now.differences, project.aim)])
        if forecast.figures and not forecast.figures.passes_guard and project.goal_of != "standard":
            lines.append("The machine has not yet been shown to beat giving everyone the average score.")
        if forecast.should_read_all:
            lines.append("That is nearly all that are left, so scoring the rest by hand is the better deal.")
    return " ".join([*lines, *_budget(now, forecast)])


def of_an_item(project: Project, item: Item) -> str:
    own = (
        f"meet {goals.named(project.aim)}"
        if project.aim != GUARD_ALONE
        else "be shown to beat giving everyone the average score"
    )
    shown = "It is shown with 95% confidence" if item.is_ready else "Reads go to the items where they help it most"
    goal = f"The goal is delivered QWK {as_goal(item.goal or 0)} on the total of {item.exam!r}."
    return f"{goal} {shown}. This item must also {own}."


def too_small(budget: int) -> str:
    return f"The budget of {budget:,} reads is likely too small."


def short_budget(now: Progress) -> str:
    """Empty where it is likely to be enough."""
    budget = now.project.budget
    return too_small(budget) if budget and now.outlook.made + now.outlook.owed > budget else ""


def _budget(now: Progress, forecast: Forecast) -> list[str]:
    bought = forecast.budget_buys
    if now.outlook.is_spent:
        return ["The budget is spent, and the goal is not shown, so the machine's scores are not acceptable yet."]
    if not (short := short_budget(now)):
        return []
    lines = [short]
    if bought and now.project.aim.is_for_students:
        lines.append(f"With it, you would still give another score to about {bought.differing or 0:,.0f} students.")
    elif bought:
        lines.append(
            f"It buys a delivered QWK of {min(bought.bound, bought.low):.2f} to {bought.high:.2f}, and only the lower "
            "figure could be shown."
        )
    return lines
