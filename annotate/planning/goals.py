"""A goal as the lead asks for it, and as it is named."""

from typing import cast, get_args

from annotate.errors import AnnotateError, option
from annotate.planning.evidence import STANDARD, Goal, Kind

USUAL_QWK = 0.70


def chosen(old: Goal, qwk: float | None = None, of: str | None = None, differ: float | None = None) -> Goal:
    """None is no change, so a QWK alone keeps the kind of goal. `differ` is a percentage."""
    check_qwk(qwk)
    if of not in (None, *get_args(Kind)):
        raise AnnotateError(
            f"The goal is the standard, or is on the QWK of the delivered scores or of the machine, and not of {of!r}."
        )
    if differ is not None:
        if qwk is not None or of not in (None, "differ"):
            raise AnnotateError("Set the goal either by the students who may differ, or by a QWK, and not by both.")
        if not 0 < differ < 100:
            raise AnnotateError("The students who may differ are a percentage between 0 and 100, such as 10.")
        return Goal(0.0, "differ", differ / 100)
    kind = cast(Kind, of or old.of)
    if kind == "differ":
        if qwk is not None or old.of != "differ":
            raise AnnotateError(
                f"That kind of goal is a percentage of students, set with {option('differ')}. For a goal by QWK, say "
                f"with {option('of')} which: standard, delivered or machine."
            )
        return old
    if qwk is not None:
        return Goal(qwk, kind)
    if kind == "standard":
        return STANDARD if of else old
    if kind == old.of:
        return old
    return Goal(USUAL_QWK if old.is_for_students else old.qwk or USUAL_QWK, kind)


def check_qwk(qwk: float | None) -> None:
    if qwk is not None and not 0 < qwk < 1:
        raise AnnotateError("The goal is a QWK between 0 and 1, such as 0.70.")


def named(goal: Goal) -> str:
    if goal.of == "differ":
        return f"another score for at most {100 * goal.differ:g}% of the students"
    if goal.of == "standard":
        return f"the standard with your own bar of {as_goal(goal.qwk)}" if goal.qwk else "the standard"
    return f"{goal.of} QWK {as_goal(goal.qwk)}"


def as_goal(qwk: float) -> str:
    """With a third decimal only where it has one."""
    return f"{qwk:.3f}".removesuffix("0")
