"""How good the scores are, told in students and in figures, and what to do next."""

from annotate.domain import GUARD_ALONE, Goal, Item, PassMarks, Project
from annotate.engine import learner
from annotate.engine.planning import forecast, standard
from annotate.engine.planning.forecast import Range
from annotate.engine.planning.standard import as_goal
from annotate.services.progress.goal import USUAL_SECONDS, name_of
from annotate.services.progress.state import Progress
from annotate.services.reads import Differences, Forecast, differences

DELIVERED = (
    "Delivered QWK compares the scores that you would hand out with reading every essay, so it rises with every read. "
    "Machine QWK is the model's own agreement with your scorers."
)
MEANING = "The standard lets the machine score a student only where it is about as good as a second scorer."
FIRST_READER = "A language model may do better here as first reader. You can try one on the essays that are scored."
MOVED = (
    "This {} has moved to a stricter goal, the standard, since the earlier default let through too many wrong scores. "
    "It will take more reads. The earlier goal was a delivered QWK of 0.70{}."
)
# What more reads would buy is told for as many as take away this share of the differences.
WORTH_BUYING = 0.25


def step(state: Progress) -> str:
    """`train`, `holdout`, `ready` or `unreachable`, or for an item of a test, `waiting`.

    It is `held` where only a scorer who is off, or a dispute, is in the way.
    """
    by_the_goal = step_by_the_goal(state)
    return "held" if by_the_goal in ("ready", "waiting") and state.holdup else by_the_goal


def step_by_the_goal(state: Progress) -> str:
    if state.forecast and state.forecast.waits_for_total and not (state.round.is_open or state.outlook.is_spent):
        return "waiting"
    if advice := state.outlook.advice:
        return advice.step
    has_ended = state.round.number and not state.round.is_open and not state.is_training
    return "unreachable" if has_ended else "train"


def in_figures(state: Progress) -> str:
    project, advice = state.project, state.outlook.advice
    goal = f"QWK {project.goal:.2f}" + " on every trait" * (len(project.trait_ids) > 1)
    if step(state) == "held":
        return f"Not ready. {state.holdup}"
    if project.is_frozen and step(state) == "ready":
        return "Frozen. The goal is met, and a score now changes only if a person reads or regrades that essay."
    if project.is_frozen:
        return f"Frozen, and the goal is not shown to be met. {to_meet_it(state)}"
    if state.is_all_by_hand:
        return "People have read every essay, so no score depends on the model."
    if project.item and project.follows_total and not project.all_by_hand:
        return of_an_item(project, project.item)
    if state.forecast:
        return outlook(state, state.forecast)
    if project.all_by_hand and advice:
        return f"You chose to score the rest by hand. Essays left to read: {advice.reads:,}."
    if project.barred == 0:
        return (
            "With no holdout, nothing can tell when to stop. Freeze the model when you choose, and draw an audit. If "
            "that shows the goal to be met, the machine scores the rest."
        )
    if step(state) == "unreachable":
        return f"This will not get there. {_why_not(state, goal)}"
    if advice is None:
        return "Keep scoring. There is too little to judge by yet."
    if advice.step == "ready":
        return (
            f"Ready. With 95% confidence the model reaches at least {advice.bound:.3f}, and the goal is {goal}. "
            "Next: have any flagged essays read, and freeze the model to end the rounds."
        )
    forecast = f"{'At best, about' if advice.at_best else 'About'} {advice.reads:,} more reads should show {goal}."
    if advice.step == "holdout":
        return f"Score {advice.enlarge_by:,} more holdout essays: they will tell more than training does. {forecast}"
    return f"Keep training. {forecast}"


def to_meet_it(state: Progress) -> str:
    """For a project that was frozen short of its goal."""
    return state.design.after_a_freeze


def _why_not(state: Progress, goal: str) -> str:
    if state.outlook.is_spent:
        return f"The budget is spent, and the model has not shown {goal}, so it is not acceptable."
    limits = ["the budget"] * bool(state.project.budget) + ["the essays that are left"]
    return (
        f"On the trend so far, the model cannot show {goal} within {' and '.join(limits)}, so it is not acceptable. "
        "Check how well scorers agree with each other, try another model, or go on scoring: "
        "the rounds continue to the last essay."
    )


def saves_reads(state: Progress) -> bool:
    """A model that will not get there saves none."""
    return step_by_the_goal(state) == "ready" or (step(state) != "unreachable" and not state.project.is_frozen)


def effort(state: Progress) -> str:
    outlook, budget = state.outlook, state.project.budget
    if not state.main.curve:
        return ""
    reads = f"Reads so far, of every kind: {outlook.made:,}{f' of a budget of {budget:,}' if budget else ''}."
    if not saves_reads(state) or (state.project.follows_total and step(state) != "ready"):
        return reads
    pace = f"your scorers' {outlook.seconds:.0f} s" if outlook.seconds else f"an assumed {USUAL_SECONDS:.0f} s"
    hours = round(outlook.hours_saved)
    saved = f"about {hours:,} hours" if hours > 1 else "about an hour" if hours else "less than an hour"
    return f"{reads} With those still needed, the model saves {saved}, at {pace} a read."


def as_range(reads: Range) -> str:
    return f"{reads.low:,}" if reads.low == reads.high else f"{reads.low:,} to {reads.high:,}"


def before_reading(texts: int, aim: Goal, are_short_answers: bool) -> str:
    if forecast.is_small(texts, aim):
        essays = "one essay" if texts == 1 else f"{texts:,} different essays"
        return f"With only {essays}, a model saves few reads, so reading them all is the better deal."
    reads = as_range(forecast.before_reading(texts, aim, are_short_answers))
    return f"A rough estimate: {reads} reads should reach {standard.name_of(aim)}. The first round will tell more."


def figures(now: Progress, forecast: Forecast) -> str:
    """Empty until there are enough random reads."""
    found, project = forecast.figures, now.project
    if found is None or now.delivered is None:
        return ""
    where = ", on the total," if project.goal_on_total else ", on the weakest trait," * (len(project.trait_ids) > 1)
    value, bound = now.delivered
    text = (
        f"People have read {now.share_read:.0%} of the essays. Delivered QWK{where} is {value:.2f}, and at "
        f"least {bound:.2f} with 95% confidence."
    )
    if now.scorers_loss:
        text += " That includes your scorers' own error, as the second reads show it."
        text += f" The goal is on the figure without it, which is at least {found.bound:.2f}." * (
            project.goal_of == "delivered" and not now.is_all_by_hand
        )
    elif now.is_all_by_hand:
        return ""
    text += f" Machine QWK is {found.machine.text('{:.2f}')}."
    if now.differences and project.aim.is_for_students:
        return f"{agreement(now.differences, project.aim)} {text}".strip()
    return text


def weak_traits(now: Progress) -> str:
    """Empty unless there are some."""
    project, names = now.project, now.forecast.weak_traits if now.forecast else []
    if not names or project.is_frozen or now.holdup.off:  # A scorer who is off makes any trait look hard.
        return ""
    choices = []
    if len(names) < len(project.trait_ids) - len(project.traits_by_hand) and can_read_alone(project):
        choices.append(
            f"have {'that trait' if len(names) == 1 else 'those'} read alone, while the machine scores the others"
        )
    if project.rubric.has_total:
        choices.append("put the goal on the total, and report only that")
    way = f" Instead you can {', or '.join(choices)}." * bool(choices)
    return f"The machine cannot score {', '.join(names)} well enough, so people would read most essays.{way}"


def by_hand(project: Project) -> str:
    return " and ".join(project.rubric.traits[at].name for at in project.traits_by_hand)


def can_read_alone(project: Project) -> bool:
    return not (project.rubric.key_points or project.policy.reads_twice)


def outlook(now: Progress, forecast: Forecast) -> str:
    project, needs = now.project, as_range(forecast.needs)
    goal = name_of(project)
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
            lines += filter(None, [in_the_way(now.differences, project.aim)])
        if forecast.figures and not forecast.figures.passes_guard and project.goal_of != "standard":
            lines.append("The machine has not yet been shown to beat giving everyone the average score.")
        if forecast.should_read_all:
            lines.append("That is nearly all that are left, so scoring the rest by hand is the better deal.")
    return " ".join([*lines, *_budget(now, forecast)])


def of_an_item(project: Project, item: Item) -> str:
    own = (
        f"meet {standard.name_of(project.aim)}"
        if project.aim != GUARD_ALONE
        else "be shown to beat giving everyone the average score"
    )
    shown = "It is shown with 95% confidence" if item.is_ready else "Reads go to the items where they help it most"
    goal = f"The goal is {of_the_total(item.goal, item.pass_marks)} of {item.exam!r}."
    return f"{goal} {shown}. This item must also {own}."


def of_the_total(qwk: float | None, marks: PassMarks) -> str:
    asked = [*[f"delivered QWK {as_goal(qwk or 0)}"] * bool(qwk), *[standard.name_of_marks(marks)] * bool(marks)]
    return f"{' and '.join(asked)} on the total"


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
    more *= not now.project.pass_marks  # The curve is of the reads that are best for the scores.
    return " ".join(filter(None, [differences.in_students(found, now.project, is_final), by_scorers(now), more]))


def by_scorers(now: Progress) -> str:
    return (
        f"By your second reads, another scorer would also put about {now.crossing:,} of the students whom people read "
        "on the other side."
    ) * bool(now.crossing)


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
    if found.wrong and not found.wrong.is_within(goal.decisions.wrong):
        return f"People now read those who may be on the wrong side of {goal.decisions}."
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
    helps.append("any outside score, as a signal")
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
