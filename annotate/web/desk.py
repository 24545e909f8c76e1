"""The scoring screen.

It is one component that calls the routes under /desk itself. A key press then costs one small request and
no rerun of the page, and a read that the server did not acknowledge is sent again.
"""

import time
from asyncio import sleep, wrap_future
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import Annotated

import streamlit as st
from pydantic import BaseModel, Field, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from annotate.domain import Project, Span
from annotate.errors import AnnotateError
from annotate.services.reads.recording import MAX_COMMENT_CHARACTERS
from annotate.services.scoring import examples
from annotate.services.scoring.comment_bank import Bank
from annotate.services.scoring.desk import LEAVING_SECONDS, Desk, View, rubric_digest
from annotate.web import places, sign_in, widgets
from annotate.web.server import store

PARTS = ("page.js", "keypad.js", "scorecard.js", "guide.js", "marker.js", "comments.js", "drafts.js")
MAX_BODY_BYTES = 100_000
MAX_ID = 2**63 - 1

# Writes take turns anyway. With one thread they do so in order, and its connection keeps its cache.
_DESK_THREAD = ThreadPoolExecutor(1, "desk")


def show(project: Project, is_lead: bool, named_as: str = "project") -> None:
    """`named_as` is the name in the address that takes the person on to another item."""
    rubric = project.rubric
    data = {
        "url": f"/desk/{project.id}",
        "digest": rubric_digest(rubric),
        "task": rubric.task,
        "source": rubric.source,
        "traits": [
            {
                "name": trait.name,
                "labels": trait.scale.labels,
                "descriptors": [trait.descriptors.get(label, "") for label in trait.scale.labels],
            }
            for trait in rubric.traits
        ],
        "codes": rubric.codes,
        "anchors": [list(anchor) for anchor in examples.anchors(store(), project)],
        "marking": project.marking,
        "isLead": is_lead,
        "maxComment": MAX_COMMENT_CHARACTERS,
    }
    # A screen that finds its rubric out of date says so. That reruns the page, which is all that it needs.
    screen = widgets.component("desk", "desk.html", "desk.css", *PARTS, "desk.js")
    told = screen(data=data, key=f"desk-{project.id}", on_outdated_change=lambda: None, on_move_change=lambda: None)
    if told.move:
        places.change_address(**{named_as: told.move})
        st.rerun()


class Turnstile:
    """Lets calls through no closer together than `seconds`."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._free_at = seconds, 0.0

    async def passed(self) -> None:
        now = time.monotonic()
        turn = max(self._free_at, now)
        self._free_at = turn + self._seconds
        await sleep(turn - now)


# A screen that waits for an essay asks less often as its answers slow down. So a crowd that waits for a round leaves
# the processor to the model, and does not all start, and then submit, in the same instant.
_POLLS = Turnstile(0.025)


class DeskCall(BaseModel):
    ticket: Annotated[int, Field(ge=1, le=MAX_ID)] | None = None
    scores: list[str] = []
    code: str | None = None
    comment: str = ""
    errors: list[Span] | None = None
    rubric: str | None = None
    student_comment: str | None = None
    read: int | None = None


def _submit(desk: Desk, call: DeskCall) -> View:
    return desk.submit(
        call.ticket or 0,
        call.scores,
        call.comment,
        call.errors,
        call.code,
        call.rubric,
        call.student_comment,
        call.read,
    )


def _submit_and_leave(desk: Desk, call: DeskCall) -> None:
    """A page that is closing has time for one call, and must not hold the essay that a submit serves."""
    served = _submit(desk, call)
    if served.not_saved:
        raise AnnotateError(served.not_saved)
    if served.ticket:
        desk.keep(served.ticket, LEAVING_SECONDS)


ACTIONS: dict[str, Callable[[Desk, DeskCall], View | Bank | None]] = {
    "comments": lambda desk, _: desk.earlier_comments(),
    "current": lambda desk, _: desk.current(),
    "submit": _submit,
    "submit-and-leave": _submit_and_leave,
    "skip": lambda desk, call: desk.skip(call.ticket or 0, call.comment),
    "alert": lambda desk, call: desk.alert(call.ticket or 0, call.comment),
    "keep": lambda desk, call: desk.keep(call.ticket or 0),
    "leave": lambda desk, call: desk.keep(call.ticket or 0, LEAVING_SECONDS),
    "back": lambda desk, call: desk.revisit(call.ticket, earlier=True),
    "forward": lambda desk, call: desk.revisit(call.ticket, earlier=False),
}


async def answer(request: Request) -> Response:
    action = ACTIONS.get(request.path_params["action"])
    # Another site can post a form here, but a browser lets it send JSON only with our leave.
    is_json = request.headers.get("content-type", "").startswith("application/json")
    if action is None or not is_json or int(request.headers.get("content-length", MAX_BODY_BYTES)) >= MAX_BODY_BYTES:
        return sign_in.refusal_text(AnnotateError("This is not a call of the scoring screen."))
    try:
        call = DeskCall.model_validate_json(await request.body())
        desk = Desk(store(), sign_in.token(request), min(request.path_params["project"], MAX_ID))
        if action is ACTIONS["current"]:
            await _POLLS.passed()
        view = await wrap_future(_DESK_THREAD.submit(action, desk, call))
    except ValidationError:
        return sign_in.refusal_text(AnnotateError("That could not be read, so it was not saved."))
    except AnnotateError as error:
        return sign_in.refusal_text(error)
    return JSONResponse(view and asdict(view), headers=sign_in.PRIVATE)
