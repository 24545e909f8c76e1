"""Plain HTTP beside Streamlit: the downloads, and the list of all routes. Each checks the cookie itself."""

from collections.abc import Callable
from datetime import date
from functools import partial, wraps
from urllib.parse import quote

from starlette.background import BackgroundTask
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from annotate.errors import AnnotateError
from annotate.files.rubrics import rubric_toml
from annotate.files.writing import Sheet, csv_bytes, xlsx_bytes
from annotate.project.checks import alerts
from annotate.project.delivering import review_queue
from annotate.project.outputs import feedback, grades, history, reporting, rsmeval
from annotate.project.scoring import by_file
from annotate.store import backups, projects, simulations
from annotate.store.database import Store
from annotate.store.projects import Project
from annotate.web import answers, desk_calls, guards, sign_in
from annotate.web.answers import PRIVATE
from annotate.web.desk_calls import MAX_ID
from annotate.web.server import store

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


def for_leads(answer: Callable[[Request], Response]) -> Callable[[Request], Response]:
    @wraps(answer)
    def guarded(request: Request) -> Response:
        try:
            sign_in.require_lead(request)
            return answer(request)
        except AnnotateError as error:
            return answers.refusal_page(request, error)

    return guarded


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
        raise answers.NotFoundError("There is no such download.")
    headers = {**PRIVATE, "Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type="application/octet-stream")


@for_leads
def backup(_: Request) -> Response:
    path, name = backups.for_download(store()), f"annotate-backup-{date.today()}.db"
    return FileResponse(path, headers=PRIVATE, filename=name, background=BackgroundTask(path.unlink, missing_ok=True))


def _project_id(request: Request) -> int:
    return min(request.path_params["project"], MAX_ID)


ROUTES = [
    Route("/join/{token}", sign_in.join, methods=["GET", "POST"]),
    Route("/sign-out", sign_in.sign_out),
    Route("/desk/{project:int}/{action}", desk_calls.answer, methods=["POST"]),
    Route("/download/{project:int}/{name}.{suffix}", download),
    Route("/backup", backup),
    Route("/simulations/{simulation:int}/{name}", simulation_file),
]
MIDDLEWARE = [
    Middleware(guards.only_listed_origins),
    Middleware(guards.only_leads_send, own_routes=ROUTES),
    Middleware(sign_in.name_visits),
]
