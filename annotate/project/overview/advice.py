"""What to do next, in plain words."""

from annotate.project.overview import plan_text
from annotate.project.overview.goal import USUAL_SECONDS
from annotate.project.overview.progress import Progress


def step(state: Progress) -> str:
    """`train`, `holdout`, `ready` or `unreachable`, or for an item of a test, `waiting`."""
    if state.forecast and state.forecast.waits_for_total and not (state.round.is_open or state.outlook.is_spent):
        return "waiting"
    if advice := state.outlook.advice:
        return advice.step
    has_ended = state.round.number and not state.round.is_open and not state.is_training
    return "unreachable" if has_ended else "train"


def in_figures(state: Progress) -> str:
    project, advice = state.project, state.outlook.advice
    goal = f"QWK {project.goal:.2f}" + " on every trait" * (len(project.trait_ids) > 1)
    if project.is_frozen and step(state) == "ready":
        return "Frozen. The goal is met, and a score now changes only if a person reads or regrades that essay."
    if project.is_frozen:
        return f"Frozen, and the goal is not shown to be met. {to_meet_it(state)}"
    if state.is_all_by_hand:
        return "People have read every essay, so no score depends on the model."
    if project.item and project.item.goal and not project.all_by_hand:
        return plan_text.of_an_item(project, project.item)
    if state.forecast:
        return plan_text.outlook(state, state.forecast)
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
    return step(state) == "ready" or (step(state) != "unreachable" and not state.project.is_frozen)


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
