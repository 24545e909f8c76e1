"""Plain HTTP beside Streamlit: sign-in, the scoring screen's calls, and downloads. Each checks the cookie itself."""

from asyncio import wrap_future
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from datetime import date
from functools import partial, wraps
from typing import Annotated
from urllib.parse import quote

from pydantic import BaseModel, Field, ValidationError
from starlette.background import BackgroundTask
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from annotate.errors import AnnotateError
from annotate.files.rubrics import rubric_toml
from annotate.files.writing import Sheet, csv_bytes, xlsx_bytes
from annotate.marks import Span
from annotate.project.checks import alerts
from annotate.project.delivering import review_queue
from annotate.project.outputs import feedback, grades, history, reporting, rsmeval
from annotate.project.scoring import access, by_file
from annotate.project.scoring.desk import LEAVING_SECONDS, Desk, View
from annotate.store import backups, projects, simulations
from annotate.store.database import StorageError, Store
from annotate.store.projects import Project
from annotate.web.server import cookie_name, store

COOKIE_SECONDS = 365 * 86_400
MAX_BODY_BYTES = 100_000
MAX_ID = 2**63 - 1
PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}

# Writes take turns anyway. With one thread they do so in order, and its connection keeps its cache.
_DESK_THREAD = ThreadPoolExecutor(1, "desk")

DOWNLOADS: dict[str, Callable[[Store, Project], Sheet]] = {
    "scores": grades.scores,
    "scores-with-essays": partial(grades.scores, with_text=True),
    "reads": history.all_reads,
    "log": history.log,
    "feedback": feedback.sheet,
    "batch": by_file.batch,
    "second-reads-blind": partial(by_file.batch, blind=True, second_reader=""),
    "queue-blind": partial(by_file.batch, blind=True, review=True),
    "flags": lambda store, project: review_queue.sheet(review_queue.listing(store, project)),
    "alerts": lambda store, project: alerts.sheet(alerts.listing(store, project.id)),
    "batch-blind": partial(by_file.batch, blind=True),
}
DOCUMENTS: dict[str, Callable[[Store, Project], bytes]] = {
    "feedback.html": feedback.page,
    "marks.json": feedback.marks_file,
    "rubric.toml": lambda _, project: rubric_toml(project.rubric).encode(),
}
BY_GROUP = {"report.html": reporting.page, "rsmeval.zip": rsmeval.archive}
FORMATS = {
    "csv": (csv_bytes, "text/csv; charset=utf-8"),
    "xlsx": (xlsx_bytes, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}


class DeskCall(BaseModel):
    ticket: Annotated[int, Field(ge=1, le=MAX_ID)] | None = None
    scores: list[str] = []
    code: str | None = None
    comment: str = ""
    errors: list[Span] | None = None


DESK_ACTIONS: dict[str, Callable[[Desk, DeskCall], View | None]] = {
    "current": lambda desk, _: desk.current(),
    "submit": lambda desk, call: desk.submit(call.ticket or 0, call.scores, call.comment, call.errors, call.code),
    "skip": lambda desk, call: desk.skip(call.ticket or 0, call.comment),
    "alert": lambda desk, call: desk.alert(call.ticket or 0, call.comment),
    "keep": lambda desk, call: desk.keep(call.ticket or 0),
    "leave": lambda desk, call: desk.keep(call.ticket or 0, LEAVING_SECONDS),
    "back": lambda desk, call: desk.revisit(call.ticket, earlier=True),
    "forward": lambda desk, call: desk.revisit(call.ticket, earlier=False),
}


def for_leads(answer: Callable[[Request], Response]) -> Callable[[Request], Response]:
    @wraps(answer)
    def guarded(request: Request) -> Response:
        try:
            _require_lead(request)
            return answer(request)
        except AnnotateError as error:
            return _refusal(error)

    return guarded


def join(request: Request) -> Response:
    token = request.path_params["token"]
    with store().reading() as db:
        if access.signed_in(db, token) is None:
            return PlainTextResponse("This link does not work any more. Ask your lead for a new one.", 403, PRIVATE)
    response = RedirectResponse("/", 303, PRIVATE)
    secure = request.headers.get("x-forwarded-proto", request.url.scheme) == "https"
    response.set_cookie(cookie_name(), token, COOKIE_SECONDS, httponly=True, samesite="lax", secure=secure)
    return response


def sign_out(_: Request) -> Response:
    response = RedirectResponse("/", 303, PRIVATE)
    response.delete_cookie(cookie_name())
    return response


async def desk(request: Request) -> Response:
    action = DESK_ACTIONS.get(request.path_params["action"])
    # Another site can post a form here, but a browser lets it send JSON only with our leave.
    is_json = request.headers.get("content-type", "").startswith("application/json")
    if action is None or not is_json or int(request.headers.get("content-length", MAX_BODY_BYTES)) >= MAX_BODY_BYTES:
        return _refusal(AnnotateError("This is not a call of the scoring screen."))
    try:
        call = DeskCall.model_validate_json(await request.body())
        own = Desk(store(), _token(request), _project_id(request))
        view = await wrap_future(_DESK_THREAD.submit(action, own, call))
    except ValidationError:
        return _refusal(AnnotateError("That could not be read, so it was not saved."))
    except AnnotateError as error:
        return _refusal(error)
    return JSONResponse(view and asdict(view), headers=PRIVATE)


@for_leads
def download(request: Request) -> Response:
    name, suffix, media_type = request.path_params["name"], request.path_params["suffix"], "application/octet-stream"
    with store().reading() as db:
        project = projects.get(db, _project_id(request))
    if name in DOWNLOADS and suffix in FORMATS:
        encode, media_type = FORMATS[suffix]
        content = encode(DOWNLOADS[name](store(), project))
    elif document := DOCUMENTS.get(f"{name}.{suffix}"):
        content = document(store(), project)
    elif grouped := BY_GROUP.get(f"{name}.{suffix}"):
        content = grouped(store(), project, request.query_params.getlist("group"))
    else:
        return PlainTextResponse("There is no such download.", 404)
    file_name = quote(f"{project.name} {name}.{suffix}", safe="")
    disposition = f"attachment; filename=\"{name}.{suffix}\"; filename*=UTF-8''{file_name}"
    return Response(content, headers={**PRIVATE, "Content-Disposition": disposition}, media_type=media_type)


@for_leads
def simulation_file(request: Request) -> Response:
    name = request.path_params["name"]
    with store().reading() as db:
        content = simulations.file(db, min(request.path_params["simulation"], MAX_ID), name)
    if content is None:
        return PlainTextResponse("There is no such download.", 404)
    headers = {**PRIVATE, "Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type="application/octet-stream")


@for_leads
def backup(_: Request) -> Response:
    path, name = backups.for_download(store()), f"annotate-backup-{date.today()}.db"
    return FileResponse(path, headers=PRIVATE, filename=name, background=BackgroundTask(path.unlink, missing_ok=True))


def leads_only_upload(app: ASGIApp) -> ASGIApp:
    """Streamlit would hold a large upload in memory for anyone who can open a page."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        target = app
        if scope["type"] == "http" and "/_stcore/upload_file" in scope["path"]:
            try:
                _require_lead(Request(scope))
            except AnnotateError as error:
                target = _refusal(error)
        await target(scope, receive, send)

    return guarded


def _require_lead(request: Request) -> None:
    with store().reading() as db:
        access.require_lead(db, _token(request))


def _token(request: Request) -> str | None:
    return request.cookies.get(cookie_name())


def _project_id(request: Request) -> int:
    return min(request.path_params["project"], MAX_ID)


def _refusal(error: AnnotateError) -> Response:
    status = 403 if isinstance(error, access.AccessError) else 503 if isinstance(error, StorageError) else 400
    return PlainTextResponse(str(error), status, PRIVATE)


ROUTES = [
    Route("/join/{token}", join),
    Route("/sign-out", sign_out),
    Route("/desk/{project:int}/{action}", desk, methods=["POST"]),
    Route("/download/{project:int}/{name}.{suffix}", download),
    Route("/backup", backup),
    Route("/simulations/{simulation:int}/{name}", simulation_file),
]
MIDDLEWARE = [Middleware(leads_only_upload)]
