"""Small pieces of pages.

Most of Streamlit's text is Markdown, which alters users' text and fetches the images that it names. So
anything that a user wrote goes through these functions, `st.text` or a table.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from itertools import chain, repeat, zip_longest
from pathlib import Path
from typing import Literal
from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from annotate.errors import AnnotateError
from annotate.files.wording import start_of
from annotate.files.writing import Sheet
from annotate.project.exam_handle import ExamHandle
from annotate.project.handle import Handle

ASSETS = Path(__file__).parent / "assets"
MAX_UNWRAPPED = 24
# About so many characters fit across a phone, where the gap between two columns takes as much as so many.
PHONE_CHARACTERS, GAP_CHARACTERS = 46, 3
QWK = "QWK measures agreement with your scorers: 1 is perfect, and 0 is no better than chance."

# Messages name the command line's options. On a page, these controls do the same.
CONTROLS = {
    "--id-column": "“Id column”",
    "--item-column": "“Item column”",
    "--task-column": "“Prompt column”",
    "--earlier-text-column": "“Earlier essay column”",
    "--earlier-score-column": "“Earlier score column”",
    "--start-from": "“Start from last term”",
    "--test": "“New test”, on Home",
    "--text-column": "“Essay column”",
    "--score-column": "“Score column”",
    "--add": "“Signal column”",
    "--trait": "“Score”",
    "--use-replies": "“Use the scores so far”",
    "--assignment": "“Assignment”",
    "--out-of": "“Out of”",
    "--grade": "“Choose the grade for each score”",
    "--complete-from": "“Lowest score that completes it”",
    "--with-comments": "“Fill in the feedback comments too”",
    "--scale": "“Scale”",
    "--encoding": "“Encoding”, under File options",
    "--sheet": "“Sheet”, under File options",
    "--one-per file": "“One student has”, under File options,",
    "--one-per folder": "“One student has”, under File options,",
    "--attempts": "“Attempt to keep”, under File options,",
    "--question": "“Question”",
    "--open-alerts": "the box above the button",
    "`annotate unreadable`": "The Essays page",
    "--adjudicate": "“These scores settle disputes”",
    "--returning": "the box under the name",
    "--lead": "a tick at “As a lead”",
}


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
    st.html(f'<p class="annotate-aside">{escape(text)}</p>')


def way_back(url: str, label: str) -> None:
    st.html(f'<p class="annotate-aside"><a href="{escape(url)}" target="_self">← {escape(label)}</a></p>')


def figure(value: str, about: str) -> None:
    st.html(f'<p class="annotate-figure"><b>{escape(value)}</b>{escape(about)}</p>')


def signed_in_as(name: str) -> None:
    st.html(
        f'<p class="annotate-who"><span>{escape(name)} · </span><a href="/sign-out" target="_self">Sign out</a></p>',
        width="content",
    )


def notice(text: str, kind: Literal["info", "success", "warning", "error"] = "info") -> None:
    role = "alert" if kind == "error" else "status"
    st.html(f'<p class="annotate-notice {kind}" role="{role}">{escape(text)}</p>')


def warnings(texts: Sequence[str]) -> None:
    if texts:
        notice("\n".join(texts), "warning")


def alert_links(labels: dict[int, str]) -> None:
    anchors = (
        f'<a href="/essays?project={each}&amp;tab=Alerts" target="_self">{escape(text)}</a>'
        for each, text in labels.items()
    )
    words = "<b>Essays that may disclose harm are waiting for you.</b>"
    st.html(f'<p class="annotate-notice annotate-banner error" role="alert">{words} {" · ".join(anchors)}</p>')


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


def sheet(data: Sheet, urls: Sequence[str] = ()) -> None:
    table([data.columns, *(["" if cell is None else cell for cell in row] for row in data.rows)], urls)


def records(data: Sheet, hidden: Collection[str] = ()) -> None:
    """One of our own downloads, as a person would write it: plain headings and times, and no empty columns."""
    cells = pd.DataFrame(data.rows, columns=list(data.columns), dtype=object)
    cells = cells.where(cells.notna(), "").drop(columns=list(hidden))
    if "time" in cells:
        cells["time"] = cells["time"].map(to_the_minute)
    headings = {"essay_id": "Essay", "time": "Time (UTC)"}
    filled = cells.loc[:, (cells != "").any()]
    frame(filled.rename(columns=lambda name: headings.get(name, name[:1].upper() + name[1:].replace("_", " "))))


def to_the_minute(time: str) -> str:
    return time[:16].replace("T", " ")


def pick(label: str, names: Sequence[str], start: str | None = None) -> str:
    """With one name, nothing is asked."""
    return names[0] if len(names) == 1 else st.selectbox(label, names, names.index(start or names[0]), width=300)


def as_label(text: str) -> str:
    """Users' text for a widget's label, where Markdown leaves only code alone."""
    line = " ".join(text.replace("`", "'").split())
    return line if line.replace(" ", "").isalnum() else f"`{line}`"


def in_page_terms(message: str) -> str:
    return re.sub("|".join(CONTROLS), lambda option: CONTROLS[option[0]], message)


@contextmanager
def showing_errors(kind: Literal["info", "error"] = "error") -> Iterator[None]:
    try:
        yield
    except AnnotateError as error:
        notice(in_page_terms(str(error)), kind)


def links(labels: dict[str, str], primary: bool = False) -> None:
    """Downloads from guarded routes, by address. The address behind `st.download_button` would answer anyone."""
    anchors = (
        f'<a class="annotate-download" href="{escape(url)}">{escape(label)}</a>' for url, label in labels.items()
    )
    st.html(f'<p class="annotate-downloads{" primary" if primary else ""}">{"".join(anchors)}</p>')


def download_address(project: Handle | ExamHandle, name: str) -> str:
    return f"/download/{'test/' * (project.noun == 'test')}{project.id}/{name}"


def downloads(
    project: Handle | ExamHandle,
    name: str,
    label: str,
    choices: Mapping[str, str | None] | None = None,
    primary: bool = False,
) -> None:
    chosen = {key: value for key, value in (choices or {}).items() if value}
    url, query = download_address(project, name), f"?{urlencode(chosen)}" if chosen else ""
    links({f"{url}.csv{query}": f"{label} (CSV)", f"{url}.xlsx{query}": f"{label} (Excel)"}, primary)
