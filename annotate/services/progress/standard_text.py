"""How good the machine's scores are, told in students, and how they stand against the standard."""

from annotate.engine import learner
from annotate.engine.planning.evidence import Goal
from annotate.services.progress.state import Progress
from annotate.services.reads import differences
from annotate.services.reads.differences import Differences
from annotate.services.reads.forecast import Forecast

MEANING = "The standard lets the machine score a student only where it is about as good as a second scorer."
MOVED = (
    "This {} has moved to a stricter goal, the standard, since the earlier default let through too many wrong scores. "
    "It will take more reads. The earlier goal was a delivered QWK of 0.70{}."
)
# What more reads would buy is told for as many as take away this share of the differences.
WORTH_BUYING = 0.25


def moved(now: Progress) -> list[str]:
    is_under_way = not now.project.is_frozen and now.forecast is not None and not now.forecast.is_ready
    return [MOVED.format("project", "")] if now.project.goal_moved and is_under_way else []


def students(now: Progress) -> str:
    """Empty until there are enough random reads."""
    found, forecast = now.differences, now.forecast
    if found is None:
        return ""
    is_final = now.project.is_settled or (forecast is not None and forecast.is_ready)
    is_on_the_way = now.project.is_learning and not is_final and not now.project.follows_total
    more = _at_the_goal(now, forecast) if forecast and is_on_the_way else _more_reads(now, found)
    return " ".join(filter(None, [differences.in_students(found, now.project, is_final), more]))


def _at_the_goal(now: Progress, forecast: Forecast) -> str:
    reads = now.outlook.made + forecast.needs.likely
    point = next((each for each in forecast.curve if each.reads >= reads), None)
    if point is None or point.differing is None or not round(point.by_machine or 0):
        return ""
    return (
        f"Once the goal is met, it should score about {point.by_machine:,.0f}, and differ from you on about "
        f"{point.differing:,.0f}."
    )


def _more_reads(now: Progress, found: Differences) -> str:
    curve, differing = found.curve, found.students
    if len(curve) < 2 or not curve[0].differing or not differing.value:
        return ""
    shares = [(point.differing or 0) / curve[0].differing for point in curve]
    left, point = next(each for each in zip(shares, curve, strict=True) if each[0] <= 1 - WORTH_BUYING)
    percent = max(round(100 * left * differing.high / found.share.everyone), 1)
    how = now.design.for_fewer_differences.format(percent)
    return (
        f"About {point.reads - curve[0].reads:,} more reads would bring the {differing.value:,} down to about "
        f"{round(left * differing.value):,}. For that, {'reopen, and ' * now.project.is_frozen}{how}."
    )


def agreement(found: Differences, goal: Goal) -> str:
    """The standard's own figure."""
    if not found.by_machine:
        return ""
    figure = differences.agreement_in_words(found)
    text = f"On the students whom it scores, the machine's agreement with a person is {figure}."
    return f"{text} {differences.bar_in_words(goal, found.share.people)}" if goal.of == "standard" else text


def in_the_way(found: Differences, goal: Goal) -> str:
    """Why the goal is not met, where the agreement does not explain it."""
    if not found.share.is_close_enough(goal):
        return ""
    if found.share.has_gross_errors:
        return "The machine is close enough on the whole, but too many of its scores may still be far off."
    return "The machine is close enough, and people now check its doubtful lowest scores."


def little_saved(now: Progress, forecast: Forecast) -> str:
    """What would help, where the machine saves little."""
    project, people = now.project, forecast.people
    if not forecast.saves_little or project.all_by_hand or project.is_frozen or project.follows_total:
        return ""
    helps = ["the model gp-reader"] * (project.settings.model == learner.DEFAULT_MODEL)
    helps.append("a language model's scores, or any other outside score, as a signal")
    if project.aim.of == "standard" and not project.aim.qwk and not people.is_measured:
        helps.append("second reads, which lower the bar if your scorers agree less than is assumed")
    for_groups = (
        " If you need only figures about groups, and no student's grade, a goal on delivered QWK takes fewer reads."
    )
    return (
        f"The machine will save little here: people are likely to read over half of the {now.counts.distinct:,} "
        f"different texts. What could help: {'; '.join(helps)}.{for_groups * project.aim.is_for_students}"
    )


def overturned(found: Differences | None) -> list[str]:
    if found is None or not found.is_overturned:
        return []
    return ["The audit shows that the machine's scores miss the goal. Reopen, and people will read the riskiest."]
