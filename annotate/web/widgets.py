"""Small pieces of pages.

Most of Streamlit's text is Markdown, which alters users' text and fetches the images that it names. So
anything that a user wrote goes through these functions, `st.text` or a table.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Literal

import pandas as pd
import streamlit as st

from annotate.errors import AnnotateError
from annotate.files.writing import Sheet
from annotate.rubric import Rubric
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


def warnings(texts: Sequence[str]) -> None:
    if texts:
        notice("\n".join(texts), "warning")


def alert_links(labels: dict[int, str]) -> None:
    anchors = (f'<a href="/alerts?project={each}" target="_self">{escape(text)}</a>' for each, text in labels.items())
    words = "<b>Essays that may disclose harm are waiting for you.</b>"
    st.html(f'<p class="annotate-notice annotate-banner error" role="alert">{words} {" · ".join(anchors)}</p>')


def essay(pieces: Iterable[tuple[str, bool]]) -> None:
    """Stretches of text, each with whether it is highlighted."""
    body = "".join(f"<mark>{escape(text)}</mark>" if marked else escape(text) for text, marked in pieces)
    st.html(f'<div class="annotate-essay" dir="auto">{body}</div>')


def table(rows: Sequence[Sequence[object]]) -> None:
    """A few rows, of which the first is the header."""

    def line(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows[1:])
    st.html(f'<div class="annotate-table" tabindex="0"><table>{line("th", rows[0])}{body}</table></div>')


def frame(data: pd.DataFrame) -> None:
    table([list(data.columns), *data.to_numpy().tolist()])


def sheet(data: Sheet, hidden: Collection[str] = ()) -> None:
    rows = (["" if cell is None else cell for cell in row] for row in data.rows)
    frame(pd.DataFrame(rows, columns=list(data.columns), dtype=object).drop(columns=list(hidden)))


def pick(label: str, names: Sequence[str], start: str | None = None) -> str:
    """With one name, nothing is asked."""
    return names[0] if len(names) == 1 else st.selectbox(label, names, names.index(start or names[0]), width=300)


def score_boxes(rubric: Rubric, key: str, start: Sequence[int] = (), placeholder: str = "") -> list[int | None]:
    """A point for each trait."""
    with st.container(horizontal=True):
        return [
            st.selectbox(
                as_label(trait.name) if len(rubric.traits) > 1 else "Score",
                range(len(trait.scale)),
                start[place] if start else None,
                trait.scale.labels.__getitem__,
                key=f"{key}-{place}",
                placeholder=placeholder,
                width=150,
            )
            for place, trait in enumerate(rubric.traits)
        ]


def as_label(text: str) -> str:
    """Users' text for a widget's label, where Markdown leaves only code alone."""
    return "`" + " ".join(text.replace("`", "'").split()) + "`"


@contextmanager
def showing_errors() -> Iterator[None]:
    try:
        yield
    except AnnotateError as error:
        notice(str(error), "error")


def done(action: str) -> None:
    """Draw the page again, and say what was done where it calls `show_done`."""
    st.session_state["done"] = action
    st.rerun()


def announce(*notes: str) -> None:
    """Go to the lead's first page, and show these at its top."""
    st.session_state["announced"], st.session_state["going_home"] = notes, True
    st.rerun()


def show_announced() -> None:
    for note in st.session_state.pop("announced", ()):
        notice(note, "warning")


def show_done() -> None:
    if "done" in st.session_state:
        notice(st.session_state.pop("done"), "success")


def links(labels: dict[str, str]) -> None:
    """Downloads from guarded routes, by address. The address behind `st.download_button` would answer anyone."""
    anchors = (
        f'<a class="annotate-download" href="{escape(url)}" download>{label}</a>' for url, label in labels.items()
    )
    st.html(f"<p>{''.join(anchors)}</p>")


def downloads(project: Project, name: str, label: str) -> None:
    url = f"/download/{project.id}/{name}"
    links({f"{url}.csv": f"{label} (CSV)", f"{url}.xlsx": f"{label} (Excel)"})
