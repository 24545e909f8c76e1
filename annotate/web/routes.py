"""Plain HTTP beside Streamlit: the downloads, the list of routes, and the requests that are turned away."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial, wraps
from urllib.parse import quote, urlsplit

import streamlit as st
from starlette.background import BackgroundTask
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import BaseRoute, Match, Route
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from annotate.errors import AnnotateError
from annotate.files import Sheet
from annotate.files.reading import read_gradebook
from annotate.files.rubrics import rubric_toml
from annotate.files.writing import csv_bytes, xlsx_bytes
from annotate.services.exam_handle import ExamHandle
from annotate.services.exports import formats
from annotate.services.handle import Handle
from annotate.services.intake import resubmissions
from annotate.store import backups, simulations
from annotate.web import desk, outcomes, sign_in, uploading
from annotate.web.desk import MAX_ID
from annotate.web.forms import parse_number
from annotate.web.server import store
from annotate.web.sign_in import PRIVATE

READING_METHODS = ("GET", "HEAD", "OPTIONS")
FORMATS = {
    "csv": (csv_bytes, "text/csv; charset=utf-8"),
    "xlsx": (xlsx_bytes, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}


def only_leads_send(app: ASGIApp, own_routes: Sequence[BaseRoute]) -> ASGIApp:
    """Streamlit would hold a large upload in memory for anyone who can open a page.

    Where it takes uploads is its own affair, so all is guarded but our routes, which check for themselves.
    """

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        target = app
        is_sending = scope["type"] == "http" and scope["method"] not in READING_METHODS
        if is_sending and not any(route.matches(scope)[0] == Match.FULL for route in own_routes):
            try:
                sign_in.require_lead(Request(scope))
            except AnnotateError as error:
                target = sign_in.refusal_text(error)
        await target(scope, receive, send)

    return guarded


def only_listed_origins(app: ASGIApp) -> ASGIApp:
    """Before Streamlit refuses a websocket's origin, it asks an outside service for this machine's address.

    No option turns that off, short of allowing every origin. So only origins that it accepts sooner may reach it.
    """

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_refused = scope["type"] == "websocket" and not _is_listed(Headers(scope=scope))
        target = WebSocketClose(WS_1008_POLICY_VIOLATION) if is_refused else app
        await target(scope, receive, send)

    return guarded


def _is_listed(headers: Headers) -> bool:
    origin, host = headers.get("origin"), headers.get("host")
    if origin in (None, f"http://{host}", f"https://{host}") or not st.get_option("server.enableCORS"):
        return True
    listed = ["localhost", "127.0.0.1", st.get_option("browser.serverAddress")]
    listed += st.get_option("server.corsAllowedOrigins")
    return _host_name(origin or "") in {_host_name(each) for each in listed} - {None}


def _host_name(address: str) -> str | None:
    try:
        return urlsplit(address if "://" in address else f"http://{address}").hostname
    except ValueError:
        return None


def for_leads(answer: Callable[[Request], Response]) -> Callable[[Request], Response]:
    @wraps(answer)
    def guarded(request: Request) -> Response:
        try:
            sign_in.require_lead(request)
            return answer(request)
        except AnnotateError as error:
            return sign_in.refusal_page(request, error)

    return guarded


@for_leads
def download(request: Request) -> Response:
    name, suffix, asked = request.path_params["name"], request.path_params["suffix"], request.query_params
    assessment, groups = _assessment(request), asked.getlist("group")
    tables: dict[str, Callable[[], Sheet]] = {table: partial(assessment.table, table) for table in formats.TABLES}
    tables["results"] = lambda: assessment.results(*map(asked.get, ("pass_mark", "group", "trait"))).sheet
    documents: dict[str, Callable[[], bytes]] = {
        **{document: partial(assessment.document, document, groups) for document in formats.DOCUMENTS},
        "report.html": lambda: assessment.report(groups).html(),
        "feedback.zip": partial(_pages, assessment, False, asked.get("since")),
        "feedback.html": partial(_pages, assessment, True, asked.get("since")),
        "saved.model": assessment.saved_model,
        "rubric.toml": lambda: rubric_toml(assessment.project.rubric).encode(),
    }
    if (name, suffix) == ("page", "html"):
        return HTMLResponse(assessment.page_of(asked.get("student", "")), headers=PRIVATE | sign_in.NO_SCRIPTS)
    if name in tables and suffix in FORMATS:
        encode, media_type = FORMATS[suffix]
        return _attachment(f"{assessment.name} {name}.{suffix}", encode(tables[name]()), media_type)
    if make := documents.get(f"{name}.{suffix}"):
        return _attachment(f"{assessment.name} {name}.{suffix}", make())
    raise sign_in.NotFoundError("There is no such download.")


def _pages(assessment: Handle, as_one: bool, since: str | None) -> bytes:
    content, pages = assessment.feedback_pages(as_one, _time(since))
    assessment.note_handed_back(pages)
    return content


def _time(since: str | None) -> float | None:
    """A link to what has changed names the time at which it was drawn, so a second click gives the same file."""
    return None if since is None else parse_number(since, "since", whole=False)


def _assessment(request: Request) -> Handle:
    if "test" in request.path_params:
        return ExamHandle(store(), _number(request, "test"), "Download")
    return Handle(store(), _number(request, "project"), "Download")


@for_leads
def gradebook(request: Request) -> Response:
    file = uploading.waiting_file(request.path_params["ticket"])
    if file is None:
        raise sign_in.NotFoundError("That gradebook is no longer here. Upload it again, under Results, Gradebook.")
    filled = file.assessment.gradebook(
        read_gradebook(file.source), file.choices, file.members, _time(request.query_params.get("since"))
    )
    file.assessment.note_handed_back(filled.contents, filled.given)
    return _attachment(f"{file.assessment.name} gradebook.csv", filled.content, FORMATS["csv"][1])


def _attachment(name: str, content: bytes, media_type: str = "application/octet-stream") -> Response:
    """The plain name is for programs that cannot read the encoded one."""
    plain = re.sub(r"[^A-Za-z0-9.-]", "_", name)
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, headers={**PRIVATE, "Content-Disposition": disposition}, media_type=media_type)


@for_leads
def original(request: Request) -> Response:
    """Always as a download: a student's HTML must not run as one of our pages."""
    file = _assessment(request).original(_number(request, "number"))
    if file is None or file.content is None:
        raise sign_in.NotFoundError("There is no such file. Its essay may have been erased or replaced.")
    return _attachment(resubmissions.file_name(file), file.content)


@for_leads
def simulation_file(request: Request) -> Response:
    name = request.path_params["name"]
    with store().reading() as db:
        content = simulations.file(db, _number(request, "simulation"), name)
    if content is None:
        raise sign_in.NotFoundError("There is no such download.")
    return _attachment(name, content)


@for_leads
def backup(_: Request) -> Response:
    path, name = backups.for_download(store()), f"annotate-backup-{date.today()}.db"
    return FileResponse(path, headers=PRIVATE, filename=name, background=BackgroundTask(path.unlink, missing_ok=True))


def _number(request: Request, name: str) -> int:
    return min(request.path_params[name], MAX_ID)


ROUTES = [
    Route("/join/{token}", sign_in.join, methods=["GET", "POST"]),
    Route("/sign-out", sign_in.sign_out),
    Route("/desk/{project:int}/{action}", desk.answer, methods=["POST"]),
    Route("/download/{project:int}/{name}.{suffix}", download),
    Route("/download/test/{test:int}/{name}.{suffix}", download),
    Route("/gradebook/{ticket}", gradebook),
    Route("/original/{project:int}/{number:int}", original),
    Route("/backup", backup),
    Route("/simulations/{simulation:int}/{name}", simulation_file),
]
MIDDLEWARE = [
    Middleware(only_listed_origins),
    Middleware(only_leads_send, own_routes=ROUTES),
    Middleware(sign_in.name_visits),
    Middleware(outcomes.only_timely),
]
