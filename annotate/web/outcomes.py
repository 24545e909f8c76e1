"""What came of a press. It floats over the page, so that it is in view wherever the button was."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from annotate.errors import AnnotateError, Unconfirmed
from annotate.web import session, widgets

_LAST = "last outcome"
MAX_LISTED = 5000
Step = Callable[[], object]
# The key of a button begins so if it changes nothing, and may well be pressed in quick succession.
REPEATABLE = "repeatable"
# A person's request has started its run by then, unless Streamlit has discarded it.
STARTING_SECONDS = 1.0


@dataclass
class _Last:
    """Any use of `st.session_state` can end a run that the person has interrupted, and a use of this cannot."""

    text: str = ""
    kind: str = ""
    question: Unconfirmed | None = None
    then: Step = lambda: None


def act(change: Step, then: Step = lambda: None) -> None:
    """Make a change, draw the page again, and say what was done or why not. `then` runs only if it was done.

    A second press does not get here: `presses.js` stops a double click, and `Conversation` a later one.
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
        widgets.component("presses", "presses.js")(data={"repeatable": REPEATABLE}, key="presses")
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
        widgets.table(
            [["Id", "Has now", "Would get", "Answer"][: len(question.rows[0])], *question.rows[1 : MAX_LISTED + 1]]
        )
    if len(question.rows) > MAX_LISTED + 1:
        st.caption(f"These are the first {MAX_LISTED:,}.")


def _last() -> _Last:
    return st.session_state.setdefault(_LAST, _Last())


# Two requests that a page makes, and that Streamlit must not get. No option turns either off.
# One is a second press of a button whose first is still at work: it would act again. The other is a timed refresh
# that crosses a change of page: the browser would take its answer for a change back, and empty itself.


@dataclass
class Conversation:
    """What one tab has asked for and been told. Buttons are `waiting` until a run starts, and then `answering`."""

    page: str = ""
    is_running: bool = False
    quiet_until: float = 0.0
    waiting: set[str] = field(default_factory=set)
    answering: set[str] = field(default_factory=set)

    def admits(self, message: BackMsg, now: float) -> bool:
        if not message.HasField("rerun_script"):
            return True
        request = message.rerun_script
        triggered = [each.id for each in request.widget_states.widgets if each.trigger_value]
        if request.is_auto_rerun:
            # A refresh that falls due at a press has a copy of it, and the press's own request follows.
            is_quiet = not (triggered or self.is_running) and now >= self.quiet_until
            return is_quiet and self.page in ("", request.page_script_hash)
        pressed = {button for button in triggered if REPEATABLE not in button}
        if pressed & (self.waiting | self.answering):
            return False
        self.waiting |= pressed
        self.quiet_until = now + STARTING_SECONDS
        return True

    def note(self, message: ForwardMsg) -> None:
        kind = message.WhichOneof("type")
        if kind == "new_session":
            self.is_running, self.answering, self.waiting = True, self.answering | self.waiting, set()
        elif kind == "navigation":
            self.page = message.navigation.page_script_hash
        elif kind == "script_finished" and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            self.is_running, self.answering = False, set()


def only_timely(app: ASGIApp) -> ASGIApp:
    async def sifted(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            return await app(scope, receive, send)
        conversation = Conversation()

        async def receive_timely() -> Message:
            while True:
                message = await receive()
                content = message.get("bytes")
                if not content or conversation.admits(BackMsg.FromString(content), time.monotonic()):
                    return message

        async def note_and_send(message: Message) -> None:
            if message.get("bytes"):
                conversation.note(ForwardMsg.FromString(message["bytes"]))
            await send(message)

        return await app(scope, receive_timely, note_and_send)

    return sifted
