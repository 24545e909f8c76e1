"""What came of a press. It floats over the page, so that it is in view wherever the button was."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from annotate.errors import AnnotateError, Unconfirmed
from annotate.web import reruns, session, widgets

_LAST = "last outcome"
MAX_LISTED = 5000
Step = Callable[[], object]


@dataclass
class _Last:
    """Any use of `st.session_state` can end a run that the person has interrupted, and a use of this cannot."""

    text: str = ""
    kind: str = ""
    question: Unconfirmed | None = None
    then: Step = lambda: None


def act(change: Step, then: Step = lambda: None) -> None:
    """Make a change, draw the page again, and say what was done or why not. `then` runs only if it was done.

    A second press does not get here: `presses.js` stops a double click, and `reruns` one that comes while this works.
    """
    last = _last()
    try:
        last.text, last.kind = str(change()), "success"
    except Unconfirmed as question:
        last.question, last.then = question, then
    except AnnotateError as error:
        last.text, last.kind = str(error), "error"
    else:
        then()
    st.rerun()


def button(
    label: str, change: Step, key: str | None = None, *, primary: bool = False, then: Step = lambda: None
) -> None:
    if st.button(label, key, type="primary" if primary else "secondary"):
        act(change, then)


def toggle(label: str, is_on: bool, key: str, change: Callable[[bool], object]) -> None:
    """It shows what is stored, also after a change that was refused."""
    if st.toggle(label, is_on, key=f"{key}-{is_on}") != is_on:
        act(lambda: change(not is_on))


def show_last() -> None:
    last = _last()
    text, kind = last.text, last.kind
    role = "alert" if kind == "error" else "status"
    message = f'<summary aria-label="Close">×</summary><p role="{role}">{widgets.as_html(text)}</p>'
    with st.container(key="outcome"):
        widgets.component("presses", "presses.js")(data={"repeatable": reruns.REPEATABLE}, key="presses")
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
def _ask(question: Unconfirmed, then: Step) -> None:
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
