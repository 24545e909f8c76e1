"""The settings of the rounds, for a new project and for one under way."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from annotate.models import MODELS, READER, Recipe
from annotate.neural.settings import DEFAULT_ENCODER
from annotate.selection import STRATEGIES
from annotate.store.projects import Settings
from annotate.web.forms import Form

SEALED = "Random essays that are hand-scored only to measure the model: 100 give QWK to about ±0.10, 200 to ±0.07."
PLANNED = (
    "Leave this empty, and every read both trains and measures. A number seals so many essays for good, to measure "
    "only, which takes more reads. The models bilstm and transformer always need that."
)


def edit(stored: Settings, is_planned: bool, form: Form, can_be_sealed: bool = True) -> Callable[[], dict[str, Any]]:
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
