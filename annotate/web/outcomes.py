"""What came of a press. It floats over the page, so that it is in view wherever the button was."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from html import escape

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

from annotate.errors import AnnotateError, Unconfirmed
from annotate.web import reruns, session, widgets

_LAST = "last outcome"
MAX_LISTED = 5000


@dataclass
class _Last:
    """Any use of `st.session_state` can end a run that the person has interrupted, and a use of this cannot."""

    text: str = ""
    kind: str = ""
    question: Unconfirmed | None = None
    then: Callable[[], object] = lambda: None


def act(change: Callable[[], object], then: Callable[[], object] = lambda: None) -> None:
    """Make a change, draw the page again, and say what was done or why not. `then` runs only if it was done.

    A second press does not get here: `presses.js` stops a double click, and `reruns` one that comes while this works.
    """
    last = _last()
    try:
        last.text, last.kind = str(change()), "success"
    except Unconfirmed as question:
        last.question, last.then = question, then
    except AnnotateError as error:
        last.text, last.kind = widgets.in_page_terms(str(error)), "error"
    else:
        then()
    st.rerun()


def say(text: str, kind: str = "success") -> None:
    """On the next page that is drawn."""
    st.session_state[_LAST] = _Last(text, kind)


def show_last() -> None:
    last = _last()
    text, kind = last.text, last.kind
    role = "alert" if kind == "error" else "status"
    message = f'<summary aria-label="Close">×</summary><p role="{role}">{escape(text)}</p>'
    with st.container(key="outcome"):
        _presses()(data={"repeatable": reruns.REPEATABLE}, key="presses")
        if text:  # The id differs each time, so that a message which was closed opens again.
            st.html(
                f'<details open id="said-{secrets.token_hex(4)}" class="annotate-outcome {kind}">{message}</details>'
            )
    last.text = ""
    if last.question:
        _ask(last.question, last.then)


def _forget_question() -> None:
    _last().question = None


@st.dialog("Before this is done", width="medium", on_dismiss=_forget_question)
def _ask(question: Unconfirmed, then: Callable[[], object]) -> None:
    st.html("<style>[data-testid=stPopoverBody] { display: none }</style>")  # It would lie over this.
    widgets.notice(question.question, "warning")
    with st.container(horizontal=True):
        if st.button("Leave things as they are", type="primary"):
            _forget_question()
            st.rerun()
        if st.button("Go ahead") and question.go_ahead:
            session.lead()
            _forget_question()
            act(question.go_ahead, then)
    if question.rows:
        widgets.table([["Id", "Has now", "Would get"], *question.rows[1 : MAX_LISTED + 1]])
    if len(question.rows) > MAX_LISTED + 1:
        st.caption(f"These are the first {MAX_LISTED:,}.")


def _last() -> _Last:
    return st.session_state.setdefault(_LAST, _Last())


@cache
def _presses() -> ComponentRenderer:
    return st.components.v2.component("presses", js=(widgets.ASSETS / "presses.js").read_text("utf-8"))
