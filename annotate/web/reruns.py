"""Two requests that a page makes, and that Streamlit must not get. No option turns either off.

One is a second press of a button whose first is still being answered: it would act again. The other is a timed refresh
that crosses a change of page: the browser would take its answer for a change back, and empty itself.
"""

import time
from dataclasses import dataclass, field

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

# The key of a button begins so if it changes nothing, and may well be pressed in quick succession.
REPEATABLE = "repeatable"
# A person's request has started its run by then, unless Streamlit has discarded it.
STARTING_SECONDS = 1.0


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
