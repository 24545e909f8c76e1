"""Start the server, with its workspace and its workers."""

import gc
import os
import socket
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st
from streamlit.web import cli

from annotate.errors import AnnotateError, name_fields_by
from annotate.project import demo, field_labels
from annotate.project.intake import leftovers, restoring
from annotate.project.jobs import supervisor
from annotate.project.outputs import demo_label
from annotate.project.reads import masking
from annotate.project.scoring import access
from annotate.project.workspace import Workspace
from annotate.store.database import Store
from annotate.web import start_link

WORKSPACE_VARIABLE = "ANNOTATE_WORKSPACE"
URL_VARIABLE = "ANNOTATE_URL"
LOOPBACK = ("127.0.0.1", "localhost", "::1")
EVERY_INTERFACE = ("0.0.0.0", "::")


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
    restoring.finish(store())
    _announce()
    with supervisor.workers(store()):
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
    printed = start_link.stand_in_for(token) if may_be_logged else token
    print(f"Lead's link: {access.link(store(), printed)}", flush=True)
    if may_be_logged:
        ending = f"This may be a log, so that link ends in {start_link.MINUTES} minutes, or when the server stops."
        print(f"{ending} `annotate invite` with --lead makes one that lasts.", flush=True)


def _own_url() -> str:
    host = st.get_option("server.address") or EVERY_INTERFACE[0]
    name = "localhost" if host in LOOPBACK else socket.gethostname() if host in EVERY_INTERFACE else host
    return f"http://{f'[{name}]' if ':' in name else name}:{st.get_option('server.port')}"
