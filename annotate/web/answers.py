"""What the routes answer when they have no file to give: plain text to a script, and a small page to a person."""

from html import escape

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from annotate.errors import AnnotateError
from annotate.project.scoring.access import AccessError
from annotate.project.scoring.desk import RubricChangedError
from annotate.store.database import StorageError
from annotate.web.widgets import ASSETS

PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_NO_SCRIPTS = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"}


class NotFoundError(AnnotateError):
    """The address names nothing."""


_STATUSES = {AccessError: 403, NotFoundError: 404, RubricChangedError: 409, StorageError: 503}


def page(title: str, message: str, choices: str, status: int = 200) -> Response:
    """`choices` is HTML, made with `link` and `button`."""
    template = (ASSETS / "notice.html").read_text("utf-8")
    style = (ASSETS / "notice.css").read_text("utf-8")
    html = template.format(style=style, title=escape(title), message=escape(message), choices=choices)
    return HTMLResponse(html, status, PRIVATE | _NO_SCRIPTS)


def link(label: str, address: str) -> str:
    return f'<a href="{escape(address)}">{escape(label)}</a>'


def button(label: str) -> str:
    """It posts to the page's own address."""
    return f'<form method="post"><button>{escape(label)}</button></form>'


def refusal_text(error: AnnotateError) -> Response:
    return PlainTextResponse(str(error), _status(error), PRIVATE)


def refusal_page(request: Request, error: AnnotateError) -> Response:
    return page("That did not work", str(error), link("Back to Annotate", _way_back(request)), _status(error))


def _status(error: AnnotateError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)


def _way_back(request: Request) -> str:
    """The page that the person came from, if it is one of ours."""
    came_from, host = request.headers.get("referer", ""), request.headers.get("host")
    return came_from if came_from.startswith((f"http://{host}/", f"https://{host}/")) else "/"
