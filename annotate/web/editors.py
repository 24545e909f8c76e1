"""The boxes in which a goal and the rounds' settings are chosen, for a project, a test or a simulation."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from annotate.domain import Goal, Settings
from annotate.engine.models import MODELS, READER, Recipe
from annotate.engine.neural.packed import DEFAULT_ENCODER
from annotate.engine.planning.standard import USUAL_QWK, USUAL_QWK_OF_TOTAL
from annotate.engine.selection import STRATEGIES
from annotate.services.progress.advice import MEANING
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
SEALED = "Random essays that are hand-scored only to measure the model: 100 give QWK to about ±0.10, 200 to ±0.07."
PLANNED = (
    "Leave this empty, and every read both trains and measures. A number seals so many essays for good, to measure "
    "only, which takes more reads. The models bilstm and transformer always need that."
)


def edit_goal(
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
            number = form.number(
                "qwk", "QWK to show", qwk or (USUAL_QWK_OF_TOTAL if kind == "total" else USUAL_QWK), whole=False
            )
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


def edit_rounds(
    stored: Settings, is_planned: bool, form: Form, can_be_sealed: bool = True
) -> Callable[[], dict[str, Any]]:
    """Call the result for the settings that the person changed, or for an error."""
    left, right = st.columns(2, gap="large")
    with left:
        strategy = form.choice("strategy", "Strategy", list(STRATEGIES), stored.strategy)
        st.caption(STRATEGIES[strategy].summary)
        form.number("batch_size", "Batch size", stored.batch_size)
        st.caption("Training essays in each round: small rounds let the model steer sooner.")
    with right:
        recipe = Recipe.parse(stored.model)
        model, encoder = form.choice("model", "Model", list(MODELS), recipe.name), ""
        st.caption(MODELS[model].summary)
        if MODELS[model].takes_encoder:
            label = "Encoder: a model's name on huggingface.co, or a folder"
            usual = "Chosen by the essays' language" if model == READER else DEFAULT_ENCODER
            encoder = form.text("encoder", label, recipe.encoder or "", placeholder=usual)
        if can_be_sealed:
            form.number("holdout", "Holdout size", None if is_planned else stored.holdout, placeholder="Not sealed")
            st.caption(PLANNED if is_planned else SEALED)

    def changes() -> dict[str, Any]:
        changed = form.changes()
        if changed.pop("encoder", None) is not None or "model" in changed:
            changed["model"] = str(Recipe(model, encoder.strip() or None))
        return changed

    return changes
