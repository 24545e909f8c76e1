"""Plain HTTP beside Streamlit: the downloads, and the list of all routes. Each checks the cookie itself."""

import re
from collections.abc import Callable
from datetime import date
from functools import partial, wraps
from urllib.parse import quote

from starlette.background import BackgroundTask
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from annotate.errors import AnnotateError
from annotate.files.gradebook import read_gradebook
from annotate.files.rubrics import rubric_toml
from annotate.files.writing import Sheet, csv_bytes, xlsx_bytes
from annotate.services.exam_handle import ExamHandle
from annotate.services.exports import formats
from annotate.services.handle import Handle
from annotate.services.intake import submitted
from annotate.store import backups, simulations
from annotate.web import desk_calls, guards, outcomes, sign_in, waiting_files
from annotate.web.desk_calls import MAX_ID
from annotate.web.server import store
from annotate.web.sign_in import PRIVATE

FORMATS = {
    "csv": (csv_bytes, "text/csv; charset=utf-8"),
    "xlsx": (xlsx_bytes, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}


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
        "feedback.zip": assessment.feedback_pages,
        "saved.model": assessment.saved_model,
        "rubric.toml": lambda: rubric_toml(assessment.project.rubric).encode(),
    }
    if name in tables and suffix in FORMATS:
        encode, media_type = FORMATS[suffix]
        return _attachment(f"{assessment.name} {name}.{suffix}", encode(tables[name]()), media_type)
    if make := documents.get(f"{name}.{suffix}"):
        return _attachment(f"{assessment.name} {name}.{suffix}", make())
    raise sign_in.NotFoundError("There is no such download.")


def _assessment(request: Request) -> Handle:
    if "test" in request.path_params:
        return ExamHandle(store(), _number(request, "test"), "Download")
    return Handle(store(), _number(request, "project"), "Download")


@for_leads
def gradebook(request: Request) -> Response:
    file = waiting_files.find(request.path_params["ticket"])
    if file is None:
        raise sign_in.NotFoundError("That gradebook is no longer here. Upload it again, under Results, Gradebook.")
    filled = file.assessment.gradebook(read_gradebook(file.source), file.choices)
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
    return _attachment(submitted.file_name(file), file.content)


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
    Route("/desk/{project:int}/{action}", desk_calls.answer, methods=["POST"]),
    Route("/download/{project:int}/{name}.{suffix}", download),
    Route("/download/test/{test:int}/{name}.{suffix}", download),
    Route("/gradebook/{ticket}", gradebook),
    Route("/original/{project:int}/{number:int}", original),
    Route("/backup", backup),
    Route("/simulations/{simulation:int}/{name}", simulation_file),
]
MIDDLEWARE = [
    Middleware(guards.only_listed_origins),
    Middleware(guards.only_leads_send, own_routes=ROUTES),
    Middleware(sign_in.name_visits),
    Middleware(outcomes.only_timely),
]
