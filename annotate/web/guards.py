"""Requests that are turned away before Streamlit sees them."""

from collections.abc import Sequence
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.routing import BaseRoute, Match
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from annotate.errors import AnnotateError
from annotate.web import sign_in

READING_METHODS = ("GET", "HEAD", "OPTIONS")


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
