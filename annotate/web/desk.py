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

from annotate.domain import Project, Span, Ticks
from annotate.domain.rubric import MAX_TRAITS
from annotate.engine.grouping import SCREENFUL
from annotate.errors import AnnotateError
from annotate.services.reads.recording import MAX_COMMENT_CHARACTERS
from annotate.services.scoring import examples
from annotate.services.scoring.comment_bank import Bank
from annotate.services.scoring.desk import LEAVING_SECONDS, Desk, View, key_points_digest, rubric_digest
from annotate.services.scoring.group_desk import GroupDesk, GroupView
from annotate.web import places, sign_in, widgets
from annotate.web.server import store

SHARED = ("desk.css", "page.js", "calls.js", "keypad.js", "ticks.js", "proposal.js", "scorecard.js", "guide.js")
PARTS = ("marker.js", "comments.js", "drafts.js")
MAX_BODY_BYTES = 100_000
MAX_ID = 2**63 - 1

# Writes take turns anyway. With one thread they do so in order, and its connection keeps its cache.
_DESK_THREAD = ThreadPoolExecutor(1, "desk")
# Forming a group takes a moment, for which nobody who scores singly should wait.
_GROUPS_THREAD = ThreadPoolExecutor(1, "groups")


def show(project: Project, is_lead: bool, named_as: str = "project", in_groups: bool = False) -> None:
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
                "points": [{"id": each.id, "text": each.text, "worth": float(each.worth)} for each in trait.key_points],
                "totals": list(map(float, trait.rule[0])),
                "earns": [trait.scale.labels[point] for point in trait.rule[1]],
            }
            for trait in rubric.traits
        ],
        "keyPoints": key_points_digest(rubric),
        "answerKey": rubric.answer_key,
        "codes": rubric.codes,
        "anchors": [list(anchor) for anchor in examples.anchors(store(), project)],
        "marking": project.marking,
        "isLead": is_lead,
        "maxComment": MAX_COMMENT_CHARACTERS,
    }
    # A screen that finds its rubric out of date says so. That reruns the page, which is all that it needs.
    if in_groups:
        screen = widgets.component("groups", "groups.html", *SHARED, "groups.css", "groups.js")
        screen(data=data, key=f"groups-{project.id}", on_outdated_change=lambda: None)
        return
    screen = widgets.component("desk", "desk.html", *SHARED, *PARTS, "desk.js")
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
    ticks: Ticks | None = None
    trait: Annotated[int, Field(ge=0, lt=MAX_TRAITS)] = 0
    pulled: list[Annotated[int, Field(ge=0, lt=SCREENFUL)]] = []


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
        call.ticks,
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
    "propose": lambda desk, call: desk.propose(call.ticket or 0, call.trait, call.comment),
    "keep": lambda desk, call: desk.keep(call.ticket or 0),
    "leave": lambda desk, call: desk.keep(call.ticket or 0, LEAVING_SECONDS),
    "back": lambda desk, call: desk.revisit(call.ticket, earlier=True),
    "forward": lambda desk, call: desk.revisit(call.ticket, earlier=False),
}
GROUP_ACTIONS: dict[str, Callable[[GroupDesk, DeskCall], GroupView | None]] = {
    "group": lambda desk, _: desk.current(),
    "group-submit": lambda desk, call: desk.submit(
        call.ticket or 0, call.scores, call.pulled, call.code, call.ticks, call.rubric
    ),
    "group-undo": lambda desk, call: desk.undo(call.ticket or 0),
    "group-propose": lambda desk, call: desk.propose(call.ticket or 0, call.trait, call.comment),
    "group-alert": lambda desk, call: desk.alert(call.ticket or 0, min(call.pulled, default=0)),
}


async def answer(request: Request) -> Response:
    name = request.path_params["action"]
    # Another site can post a form here, but a browser lets it send JSON only with our leave.
    is_json = request.headers.get("content-type", "").startswith("application/json")
    if (
        name not in {*ACTIONS, *GROUP_ACTIONS}
        or not is_json
        or int(request.headers.get("content-length", MAX_BODY_BYTES)) >= MAX_BODY_BYTES
    ):
        return sign_in.refusal_text(AnnotateError("This is not a call of the scoring screen."))
    try:
        call = DeskCall.model_validate_json(await request.body())
        at = (store(), sign_in.token(request), min(request.path_params["project"], MAX_ID))
        if name == "current":
            await _POLLS.passed()
        view: View | Bank | GroupView | None
        if name in ACTIONS:
            view = await wrap_future(_DESK_THREAD.submit(ACTIONS[name], Desk(*at), call))
        else:
            view = await wrap_future(_GROUPS_THREAD.submit(GROUP_ACTIONS[name], GroupDesk(*at), call))
    except ValidationError:
        return sign_in.refusal_text(AnnotateError("That could not be read, so it was not saved."))
    except AnnotateError as error:
        return sign_in.refusal_text(error)
    return JSONResponse(view and asdict(view), headers=sign_in.PRIVATE)
