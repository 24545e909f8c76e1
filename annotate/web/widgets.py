"""Small pieces of pages.

Most of Streamlit's text is Markdown, which alters users' text and fetches the images that it names. So
anything that a user wrote goes through these functions, `st.text` or a table.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Literal

import streamlit as st

from annotate.errors import AnnotateError
from annotate.store.projects import Project

ASSETS = Path(__file__).parent / "assets"


def apply_style() -> None:
    st.html(ASSETS / "app.css")


def heading(text: str) -> None:
    st.html(f'<h1 class="annotate-heading">{escape(text)}</h1>')


def signed_in_as(name: str) -> None:
    st.html(f'<p class="annotate-who">{escape(name)} · <a href="/sign-out" target="_self">Sign out</a></p>')


def notice(text: str, kind: Literal["info", "success", "warning", "error"] = "info") -> None:
    role = "alert" if kind == "error" else "status"
    st.html(f'<p class="annotate-notice {kind}" role="{role}">{escape(text)}</p>')


def essay(pieces: Iterable[tuple[str, bool]]) -> None:
    """Stretches of text, each with whether it is highlighted."""
    body = "".join(f"<mark>{escape(text)}</mark>" if marked else escape(text) for text, marked in pieces)
    st.html(f'<div class="annotate-essay" dir="auto">{body}</div>')


def as_label(text: str) -> str:
    """Users' text for a widget's label, where Markdown leaves only code alone."""
    return "`" + " ".join(text.replace("`", "'").split()) + "`"


@contextmanager
def showing_errors() -> Iterator[None]:
    try:
        yield
    except AnnotateError as error:
        notice(str(error), "error")


def links(labels: dict[str, str]) -> None:
    """Downloads from guarded routes, by address. The address behind `st.download_button` would answer anyone."""
    anchors = (f'<a class="annotate-download" href="{url}" download>{label}</a>' for url, label in labels.items())
    st.html(f"<p>{''.join(anchors)}</p>")


def downloads(project: Project, name: str, label: str) -> None:
    url = f"/download/{project.id}/{name}"
    links({f"{url}.csv": f"{label} (CSV)", f"{url}.xlsx": f"{label} (Excel)"})
