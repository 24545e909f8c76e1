"""Signing in and out, and what a route answers when it has no file to give.

One cookie holds the personal link's token. A route gets it afresh with each request, but an open page keeps the
cookies that its websocket began with. So a second cookie names the browser's visit, and signing out records that
this visit has ended.
"""

import secrets
from collections.abc import Mapping
from html import escape

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from annotate.domain import Person
from annotate.errors import AnnotateError
from annotate.services.scoring import access
from annotate.services.scoring.access import AccessError
from annotate.services.scoring.desk import RubricChangedError
from annotate.store import StorageError
from annotate.store.database import get_value, set_value
from annotate.web import server
from annotate.web.server import cookie_name, store
from annotate.web.widgets import ASSETS

COOKIE_SECONDS = 365 * 86_400
PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
NO_SCRIPTS = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"}


def token(request: Request) -> str | None:
    return request.cookies.get(cookie_name())


def require_lead(request: Request) -> None:
    with store().reading() as db:
        access.require_lead(db, token(request))


def person_on_page(cookies: Mapping[str, str]) -> Person | None:
    """Who opened a page with these cookies, unless their browser has signed out since."""
    with store().reading() as db:
        person = access.signed_in(db, cookies.get(cookie_name()))
        if person is None or get_value(db, _ending(person, cookies.get(_visit_cookie()))):
            return None
    return person


def join(request: Request) -> Response:
    """Someone who is signed in as another person is asked first, and their answer is a POST."""
    offered = server.token_behind(request.path_params["token"])
    try:
        owner, current = _owner(offered), _owner(token(request))
        if owner is None:
            raise access.AccessError("This link does not work any more. Ask your lead for a new one.")
        if current is None and request.method == "POST":
            # Another site's form comes with no cookies, so it cannot be taken for an answer.
            return RedirectResponse(request.url.path, 303, PRIVATE)
        response = RedirectResponse("/", 303, PRIVATE)
        if current and current.id != owner.id:
            if request.method != "POST":
                return _ask_before_switching(current, owner)
            _end_visit(request, response)
    except AnnotateError as error:
        return refusal_page(request, error)
    _set_cookie(request, response, cookie_name(), offered)
    return response


def sign_out(request: Request) -> Response:
    response: Response = RedirectResponse("/", 303, PRIVATE)
    try:
        _end_visit(request, response)
    except StorageError as error:
        warning = f"You are signed out here, but other open tabs of Annotate are not, so close them. {error}"
        response = refusal_page(request, StorageError(warning))
    response.delete_cookie(cookie_name())
    return response


def name_visits(app: ASGIApp) -> ASGIApp:
    """A browser gets its visit's name with its first page, and so before that page opens a websocket."""

    async def naming(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_name(message: Message) -> None:
            if message["type"] == "http.response.start" and _starts_visit(Request(scope)):
                carrier = Response()
                _set_cookie(Request(scope), carrier, _visit_cookie(), secrets.token_urlsafe(16))
                MutableHeaders(scope=message).append("set-cookie", carrier.headers["set-cookie"])
            await send(message)

        await app(scope, receive, send_with_name if scope["type"] == "http" else send)

    return naming


def _starts_visit(request: Request) -> bool:
    """A request from another site may come without the cookies that the browser has, and must not replace them."""
    is_page = "text/html" in request.headers.get("accept", "")
    return is_page and token(request) is not None and _visit_cookie() not in request.cookies


def _end_visit(request: Request, response: Response) -> None:
    person, visit = _owner(token(request)), request.cookies.get(_visit_cookie())
    if person and visit:
        with store().writing() as db:
            set_value(db, _ending(person, visit), "yes")
    response.delete_cookie(_visit_cookie())


def _ending(person: Person, visit: str | None) -> str:
    return f"signed out {person.id} {visit}"


def _ask_before_switching(current: Person, owner: Person) -> Response:
    message = (
        f"This link signs in {owner.name}, and it works. If you switch, {current.name} is signed out in every tab of "
        f"this browser, and what you score counts as {owner.name}'s. To come back you will need your own link. "
        "To look without switching, open this link in a private window."
    )
    choices = link(f"Stay signed in as {current.name}", "/") + button(f"Switch to {owner.name}")
    return page(f"You are signed in as {current.name}", message, choices)


def _owner(token: str | None) -> Person | None:
    with store().reading() as db:
        return access.signed_in(db, token)


def _visit_cookie() -> str:
    return f"visit_{store().id}"


def _set_cookie(request: Request, response: Response, name: str, value: str) -> None:
    secure = request.headers.get("x-forwarded-proto", request.url.scheme) == "https"
    response.set_cookie(name, value, COOKIE_SECONDS, httponly=True, samesite="lax", secure=secure)


class NotFoundError(AnnotateError):
    """The address names nothing."""


_STATUSES = {AccessError: 403, NotFoundError: 404, RubricChangedError: 409, StorageError: 503}


def page(title: str, message: str, choices: str, status: int = 200) -> Response:
    """`choices` is HTML, made with `link` and `button`."""
    template = (ASSETS / "notice.html").read_text("utf-8")
    style = (ASSETS / "notice.css").read_text("utf-8")
    html = template.format(style=style, title=escape(title), message=escape(message), choices=choices)
    return HTMLResponse(html, status, PRIVATE | NO_SCRIPTS)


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
