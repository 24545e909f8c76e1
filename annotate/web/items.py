"""What a tab needs in order to work on any number of items. With one item, none of it shows."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from annotate.errors import some
from annotate.services.handle import Handle
from annotate.store.projects import Project
from annotate.web import places, session, widgets

Value = TypeVar("Value")


def pick(assessment: Handle, usual: Callable[[Project], Project] = lambda first: first) -> Handle:
    """Ask which item. The address has the answer, and where it has none, the last one holds."""
    by_id, key = {project.id: project for project in assessment.projects}, f"item-of-{assessment.key}"
    if len(by_id) == 1:
        return session.workspace().handle(*by_id)
    chosen = next((number for number in by_id if str(number) == st.query_params.get("item")), st.session_state.get(key))
    if chosen not in by_id:
        chosen = usual(by_id[min(by_id)]).id
    st.session_state[key] = st.session_state["item"] = chosen
    st.selectbox(
        "Item",
        list(by_id),
        format_func=lambda number: f"Item: {by_id[number].short_name}",
        key="item",
        on_change=lambda: places.change_address(item=st.session_state["item"]),
        label_visibility="collapsed",
        width=300,
    )
    return session.workspace().handle(chosen)


def one(show: Callable[[Handle], None]) -> Callable[[Handle], None]:
    """For a tab that is about one rubric."""
    return lambda assessment: show(pick(assessment))


def gathered(assessment: Handle, ask: Callable[[Handle], Value]) -> list[tuple[Handle, str, Value]]:
    """Each item with what it answers, and with what follows a student's id to say which of their answers is meant."""
    by_name = assessment.items()
    return [(item, f" ({name})" * (len(by_name) > 1), ask(item)) for name, item in by_name.items()]


def note_differences(assessment: Handle, read: Callable[[Project], object]) -> None:
    """Above a form that shows the first item's settings."""
    first, *others = assessment.projects
    if differing := [item.short_name for item in others if read(item) != read(first)]:
        widgets.notice(
            f"These are the settings of {first.short_name}, and they differ in {some(differing)}. What you change here "
            "is set for every item. To see or change one alone, choose it at the top."
        )
