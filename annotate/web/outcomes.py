"""What came of a press. It floats over the page, so that it is in view wherever the button was."""

import secrets
from collections.abc import Callable
from html import escape

import streamlit as st

from annotate.errors import AnnotateError
from annotate.web import widgets

_LAST = "last outcome"


def act(change: Callable[[], object], then: Callable[[], object] = lambda: None) -> None:
    """Make a change, draw the page again, and say what was done or why not. `then` runs only if it was done."""
    try:
        said = change()
    except AnnotateError as error:
        say(widgets.in_page_terms(str(error)), "error")
    else:
        say(str(said))
        then()
    st.rerun()


def say(text: str, kind: str = "success") -> None:
    """On the next page that is drawn."""
    st.session_state[_LAST] = text, kind


def show_last() -> None:
    text, kind = st.session_state.pop(_LAST, ("", ""))
    role = "alert" if kind == "error" else "status"
    message = f'<summary aria-label="Close">×</summary><p role="{role}">{escape(text)}</p>'
    with st.container(key="outcome"):
        if text:  # The id differs each time, so that a message which was closed opens again.
            st.html(
                f'<details open id="said-{secrets.token_hex(4)}" class="annotate-outcome {kind}">{message}</details>'
            )
