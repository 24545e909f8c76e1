"""Start the server, with its workspace and its workers."""

import gc
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import streamlit as st
from streamlit.web import cli

from annotate.errors import AnnotateError, name_fields_by
from annotate.services import demo, field_labels, lanes
from annotate.services.exports import demo_label
from annotate.services.intake import erasing, leftovers
from annotate.services.reads import masking
from annotate.services.scoring import access
from annotate.services.workspace import Workspace
from annotate.store import Store

WORKSPACE_VARIABLE = "ANNOTATE_WORKSPACE"
URL_VARIABLE = "ANNOTATE_URL"
LOOPBACK = ("127.0.0.1", "localhost", "::1")
EVERY_INTERFACE = ("0.0.0.0", "::")
MINUTES = 30


@cache
def store() -> Store:
    return Store(os.environ.get(WORKSPACE_VARIABLE) or demo.FOLDER, create=True)


def cookie_name() -> str:
    """Browsers share cookies between ports, so each workspace has a name of its own."""
    return f"annotate_{store().id}"


def serve(workspace: Path, host: str, port: int, url: str | None) -> None:
    """Run until interrupted."""
    options = ["--server.address", host, "--server.port", str(port)]
    names = [*LOOPBACK[:2], "*" if host in EVERY_INTERFACE and not url else host]
    if url:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
            raise AnnotateError("--url must be a whole address with no path, such as https://scoring.example.org.")
        os.environ[URL_VARIABLE] = url
        names.append(parts.hostname)
        options += ["--server.corsAllowedOrigins", url.rstrip("/")]
    for name in names:
        options += ["--server.allowedHosts", name]
    os.environ[WORKSPACE_VARIABLE] = str(workspace)
    store()
    cli.main(["run", str(demo.APP_FOLDER / "app.py"), *options], standalone_mode=False, windows_expand_args=False)


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    if not os.environ.get(WORKSPACE_VARIABLE):
        # In a process of its own, since the web process fits nothing.
        subprocess.run([sys.executable, "-m", "annotate", "demo", "--no-serve"], check=True)
    name_fields_by(field_labels.on_a_page)
    # A scorer's call gives up the interpreter at every query, and must not wait 5 ms each time for a lead's page.
    sys.setswitchinterval(0.0002)
    masking.warm_up(store())
    gc.freeze()  # Else every full collection goes through all the libraries, while scorers wait.
    leftovers.finish_if_possible(store())
    erasing.finish_restoring(store())
    _announce()
    with lanes.workers(store()):
        yield


def _announce() -> None:
    access.remember_url(store(), os.environ.get(URL_VARIABLE) or _own_url())
    _print_the_leads_link()
    workspace = Workspace(store(), access.SERVER)
    if demos := [each.id for each in workspace.projects() if demo_label.is_demo(each.project.title)]:
        link = workspace.invite("Demo scorer", *demos, returning=True)
        print(f"Scorer's link (open it in a private window): {link}", flush=True)
    print("Keep links private: whoever has one is signed in. Ctrl+C stops the server.", file=sys.stderr, flush=True)


def _print_the_leads_link() -> None:
    token, may_be_logged = access.lead_token(store()), not sys.stdout.isatty()
    printed = stand_in_for(token) if may_be_logged else token
    print(f"Lead's link: {access.link(store(), printed)}", flush=True)
    if may_be_logged:
        ending = f"This may be a log, so that link ends in {MINUTES} minutes, or when the server stops."
        print(f"{ending} `annotate invite` with --lead makes one that lasts.", flush=True)


def _own_url() -> str:
    host = st.get_option("server.address") or EVERY_INTERFACE[0]
    name = "localhost" if host in LOOPBACK else socket.gethostname() if host in EVERY_INTERFACE else host
    return f"http://{f'[{name}]' if ':' in name else name}:{st.get_option('server.port')}"


# The lead's link that a server prints as it starts.
# Printed anywhere but in a terminal, it may be kept in a log. It is then a stand-in that only this process knows, so
# it dies with the server, or sooner. A browser that opens it gets the lasting token, which was never printed.


class _StandIn(NamedTuple):
    token: str
    ends_at: float


_stand_ins: dict[str, _StandIn] = {}


def stand_in_for(token: str) -> str:
    printed = secrets.token_urlsafe(24)
    _stand_ins[printed] = _StandIn(token, time.time() + 60 * MINUTES)
    return printed


def token_behind(offered: str) -> str:
    """Any other token stays as it is."""
    stand_in = _stand_ins.get(offered)
    return stand_in.token if stand_in and time.time() < stand_in.ends_at else offered
