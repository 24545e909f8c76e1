"""Small pieces of pages.

Most of Streamlit's text is Markdown, which alters users' text and fetches the images that it names. So
anything that a user wrote goes through these functions, `st.text` or a table.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from html import escape
from itertools import chain, repeat, zip_longest
from pathlib import Path
from typing import Literal
from urllib.parse import urlencode

import pandas as pd
import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

from annotate.errors import AnnotateError, start_of
from annotate.files import Sheet
from annotate.services.handle import Handle

ASSETS = Path(__file__).parent / "assets"
MAX_UNWRAPPED = 24
# About so many characters fit across a phone, where the gap between two columns takes as much as so many.
PHONE_CHARACTERS, GAP_CHARACTERS = 46, 3
QWK = "QWK measures agreement with your scorers: 1 is perfect, and 0 is no better than chance."

_COMMAND = re.compile("`(annotate [^`]*)`")


@cache
def component(name: str, *files: str, html: str | None = None) -> ComponentRenderer:
    """From files in assets/. A component has one script, so its parts are joined."""

    def joined(suffix: str) -> str | None:
        return "\n".join((ASSETS / file).read_text("utf-8") for file in files if file.endswith(suffix)) or None

    return st.components.v2.component(name, html=html or joined(".html"), css=joined(".css"), js=joined(".js"))


def as_html(message: str) -> str:
    """Exactly as it is written, but for the backticks around a command."""
    return _COMMAND.sub(r"<code>\1</code>", escape(message))


def apply_style() -> None:
    st.html(ASSETS / "app.css")


def heading(text: str) -> None:
    st.html(f'<h1 class="annotate-heading">{escape(text)}</h1>')


def subheading(text: str, badge: str = "") -> None:
    beside = f'<span class="annotate-badge">{escape(badge)}</span>' if badge else ""
    st.html(f'<h2 class="annotate-subheading">{escape(text)}{beside}</h2>')


def headline(sentence: str) -> None:
    st.html(f'<p class="annotate-headline" role="status">{escape(sentence)}</p>')


def aside(text: str) -> None:
    st.html(f'<p class="annotate-aside">{as_html(text)}</p>')


def figure(value: str, about: str) -> None:
    st.html(f'<p class="annotate-figure"><b>{escape(value)}</b>{escape(about)}</p>')


def signed_in_as(name: str) -> None:
    st.html(
        f'<p class="annotate-who"><span>{escape(name)} · </span><a href="/sign-out" target="_self">Sign out</a></p>',
        width="content",
    )


def notice(text: str, kind: Literal["info", "success", "warning", "error"] = "info") -> None:
    role = "alert" if kind == "error" else "status"
    st.html(f'<p class="annotate-notice {kind}" role="{role}">{as_html(text)}</p>')


def warnings(texts: Sequence[str]) -> None:
    if texts:
        notice("\n".join(texts), "warning")


def banner(words: str, labels: Mapping[str, str]) -> None:
    """`labels` has the text of each link, by its address."""
    anchors = " · ".join(f'<a href="{escape(url)}" target="_self">{escape(text)}</a>' for url, text in labels.items())
    st.html(f'<p class="annotate-notice annotate-banner error" role="alert"><b>{escape(words)}</b> {anchors}</p>')


def copyable(text: str) -> None:
    """`client.disableDataExport` hides the button of `st.code`. Ours reruns nothing, so what is shown once stays."""
    component("copyable", "copying.html", "copying.css", "copying.js")(data={"text": text})


def essay(pieces: Iterable[tuple[str, bool]]) -> None:
    """Stretches of text, each with whether it is highlighted."""
    body = "".join(f"<mark>{escape(text)}</mark>" if marked else escape(text) for text, marked in pieces)
    st.html(f'<div class="annotate-essay" dir="auto">{body}</div>')


def table(rows: Sequence[Sequence[object]], urls: Sequence[str] = ()) -> None:
    """A few rows, of which the first is the header. The first cells of the others link to any `urls`."""

    def cell(tag: str, heading: object, text: str, url: str | None) -> str:
        kind = "long" if len(text) > MAX_UNWRAPPED else "short"
        content = f'<a href="{escape(url)}" target="_self">{escape(text)}</a>' if url else escape(text)
        return f'<{tag} class="{kind}" data-heading="{escape(start_of(str(heading)))}">{content}</{tag}>'

    def line(tag: str, cells: Sequence[object], url: str | None = None) -> str:
        headed = enumerate(zip(chain(rows[0], repeat("")), cells, strict=False))
        return f"<tr>{''.join(cell(tag, top, str(each), None if at else url) for at, (top, each) in headed)}</tr>"

    body = "".join(line("td", row, url) for row, url in zip_longest(rows[1:], urls))
    kind = "annotate-table" if _fits_a_phone(rows) else "annotate-table stacked"
    st.html(f'<div class="{kind}" tabindex="0"><table>{line("th", rows[0])}{body}</table></div>')


def _fits_a_phone(rows: Sequence[Sequence[object]]) -> bool:
    """A heading wraps between its words, and a cell only if it is long."""
    width = 0
    for heading, *cells in zip_longest(*rows, fillvalue=""):
        longest = max(map(len, [*str(heading).split(), *map(str, cells)]), default=0)
        width += min(longest, MAX_UNWRAPPED) + GAP_CHARACTERS
    return width <= PHONE_CHARACTERS


def frame(data: pd.DataFrame) -> None:
    table([list(data.columns), *data.to_numpy().tolist()])


def sheet(data: Sheet) -> None:
    table([data.columns, *(["" if cell is None else cell for cell in row] for row in data.rows)])


def records(data: Sheet, hidden: Collection[str] = ()) -> None:
    """One of our own downloads, as a person would write it: plain headings and times, and no empty columns."""
    cells = pd.DataFrame(data.rows, columns=list(data.columns), dtype=object)
    cells = cells.where(cells.notna(), "").drop(columns=list(hidden))
    if "time" in cells:
        cells["time"] = cells["time"].str[:16].str.replace("T", " ")
    headings = {"essay_id": "Essay", "time": "Time (UTC)"}
    filled = cells.loc[:, (cells != "").any()]
    frame(filled.rename(columns=lambda name: headings.get(name, name[:1].upper() + name[1:].replace("_", " "))))


def pick(label: str, names: Sequence[str], start: str | None = None) -> str:
    """With one name, nothing is asked."""
    return names[0] if len(names) == 1 else st.selectbox(label, names, names.index(start or names[0]), width=300)


def as_label(text: str) -> str:
    """Users' text for a widget's label, where Markdown leaves only code alone."""
    line = " ".join(text.replace("`", "'").split())
    return line if line.replace(" ", "").isalnum() else f"`{line}`"


@contextmanager
def showing_errors(kind: Literal["info", "error"] = "error") -> Iterator[None]:
    try:
        yield
    except AnnotateError as error:
        notice(str(error), kind)


def links(labels: dict[str, str], primary: bool = False) -> None:
    """Downloads from guarded routes, by address. The address behind `st.download_button` would answer anyone."""
    anchors = (
        f'<a class="annotate-download" href="{escape(url)}">{escape(label)}</a>' for url, label in labels.items()
    )
    st.html(f'<p class="annotate-downloads{" primary" if primary else ""}">{"".join(anchors)}</p>')


def download_address(assessment: Handle, name: str, **choices: str | Sequence[str] | None) -> str:
    query = urlencode({name: value for name, value in choices.items() if value}, doseq=True)
    return f"/download/{'test/' * (assessment.noun == 'test')}{assessment.id}/{name}{query and '?'}{query}"


def documents(assessment: Handle, labels: Mapping[str, str], groups: Sequence[str] = ()) -> None:
    links({download_address(assessment, name, group=groups): label for name, label in labels.items()})


def page_link(assessment: Handle, student: str) -> None:
    address = escape(download_address(assessment, "page.html", student=student))
    link = f'<a class="annotate-download" href="{address}" target="_blank">Open the page of {escape(student)}</a>'
    st.html(f'<p class="annotate-downloads">{link}</p>')


def downloads(assessment: Handle, name: str, label: str, *, primary: bool = False, **choices: str | None) -> None:
    """A table, in both formats."""
    labels = {f"{name}.csv": f"{label} (CSV)", f"{name}.xlsx": f"{label} (Excel)"}
    links({download_address(assessment, file, **choices): text for file, text in labels.items()}, primary)
