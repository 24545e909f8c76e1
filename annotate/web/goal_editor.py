"""The boxes in which a goal is chosen: for a project, a test or a simulation."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from annotate.planning.evidence import Goal
from annotate.planning.goals import USUAL_QWK
from annotate.project.overview.standard_text import MEANING
from annotate.web import widgets
from annotate.web.forms import Form

USUAL_DIFFER = 10
OF_A_PROJECT = ("standard", "differ", "delivered", "machine")
FOR_GROUPS = "It suits figures about groups, and lets many more students get another score than you would give."
KINDS = {
    "standard": (
        "As good as a second scorer",
        f"{MEANING} The rest go to people. Leave the bar empty, and it follows how well two scorers agree.",
    ),
    "differ": (
        "Few students get another score",
        "People read the riskiest, until at most this share of all students would get another score from you.",
    ),
    "delivered": (
        "QWK of the delivered scores",
        f"{widgets.QWK} Here a person's own scores count as agreeing, so a weak machine can pass. {FOR_GROUPS}",
    ),
    "machine": ("QWK of the machine alone", f"{widgets.QWK} This is over all students, with no check on gross errors."),
    "items": (
        "QWK of each item's delivered scores",
        f"{widgets.QWK} A person's own scores count as agreeing. {FOR_GROUPS}",
    ),
    "total": (
        "QWK of the test's total",
        f"{widgets.QWK} Errors on separate items partly cancel, so this takes fewer reads, but checks no item.",
    ),
}


def edit(
    form: Form, kinds: Sequence[str], stored: Goal, stored_kind: str | None = None
) -> Callable[[], dict[str, Any]]:
    """Call the result for `of` with `qwk`, or for `differ`."""
    was = stored_kind or stored.of
    with st.container(horizontal=True):
        kind = form.choice("of", "Goal", kinds, was, format_func=lambda each: KINDS[each][0], width=300)
        qwk = stored.qwk if kind == was else 0
        if kind == "differ":
            number = form.number(
                "differ", "Students who may differ, %", 100 * stored.differ or USUAL_DIFFER, whole=False
            )
        elif kind == "standard":
            number = form.number("bar", "Your own bar", qwk or None, whole=False, empty=0, placeholder="None")
        else:
            number = form.number("qwk", "QWK to show", qwk or USUAL_QWK, whole=False)
    st.caption(KINDS[kind][1])

    def chosen() -> dict[str, Any]:
        if kind == "differ":
            return {"differ": number()}
        return {"of": kind, "qwk": number() or None if kind == "standard" else number()}

    return chosen


def changes(form: Form, goal: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """The form's other fields that were edited, and the whole goal if any of its boxes was."""
    edited = form.changes()
    others = {name: value for name, value in edited.items() if name not in ("of", "differ", "bar", "qwk")}
    return others | (goal() if others != edited else {})
