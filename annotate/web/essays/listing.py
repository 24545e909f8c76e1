"""Every essay in a table to search, sort and filter. A row opens the essay."""

from functools import cache

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

from annotate.project.delivering.regrading import LOWEST
from annotate.project.handle import Handle
from annotate.project.overview.essay_table import SHOWN, Found, Query
from annotate.project.overview.next_step import counted
from annotate.screening import UNREADABLE
from annotate.web import addresses, outcomes, widgets
from annotate.web.essays import single
from annotate.web.forms import Form
from annotate.web.reruns import REPEATABLE

PAGE_ROWS = 25
COLUMNS = {
    "Essay": "id",
    "Score": "score",
    "Scored by": None,
    "Confidence": "confidence",
    "Flags": None,
    "Begins": None,
}
SOURCES = {"human": "a person", "machine": "the machine", "pending": "nobody yet"}


def show(project: Handle) -> None:
    key, state = f"essays-{project.id}", st.session_state
    if name := st.query_params.get("essay"):
        single.show(project, name, state.get(f"{key}-ids", []))
        return
    form = Form(key)
    if (asked := st.query_params.pop("show", None)) in SHOWN:
        form.fill("show", asked, "all")
        form.fill("words", "", "")
    with st.container(horizontal=True):
        words = form.text("words", "Search", placeholder="An id, a name, or words of the essay", width=380)
        shown = form.choice("show", "Show", list(SHOWN), "all", format_func=SHOWN.__getitem__, width=240)
    query = Query(words, shown, *state.get(f"{key}-order", ("input", False)))
    if state.get(f"{key}-query") != query:
        state[f"{key}-query"], state[f"{key}-start"] = query, 0
    start = state[f"{key}-start"]
    found = project.essays(query, start, start + PAGE_ROWS)
    state[f"{key}-ids"] = [row.essay_id for row in found.rows]
    _unreadable(project, found.unreadable, shown == UNREADABLE)
    _blanks(project, found.blanks)
    if found.rows:
        _table(key, query, found)
    else:
        widgets.notice("No essay matches. Try fewer words, or show all essays.")
    _pager(key, start, found.matches)


def _unreadable(project: Handle, count: int, is_shown: bool) -> None:
    if is_shown:
        widgets.downloads(project, "unreadable", "The files and their causes")
    elif count:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.text(f"{counted(count, 'submission')} could not be read. Open each, and score it yourself.")
            if st.button("Show them"):
                addresses.change(show=UNREADABLE)
                st.rerun()


def _blanks(project: Handle, count: int) -> None:
    if not count:
        return
    form, codes = Form(f"blanks-{project.id}"), project.project.rubric.codes
    names = {LOWEST: "The lowest score"} | {code: f"The code “{code}”" for code in codes}
    with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
        label = f"{counted(count, 'blank essay')} with no score. Give each:"
        given = form.choice("given", label, list(names), LOWEST, format_func=names.__getitem__, width=300)
        if st.button("Score the blanks"):
            outcomes.act(lambda: project.score_blanks(given))


def _table(key: str, query: Query, found: Found) -> None:
    order = "descending" if query.descending else "ascending"
    columns = [
        {"title": title, "sort": sort, "order": order if sort == query.sort else None}
        for title, sort in COLUMNS.items()
    ]
    rows = [
        [
            row.essay_id,
            row.score or "–",
            "due to be read" if row.source == "machine" and not row.score else SOURCES[row.source],
            "" if row.confidence is None else f"{row.confidence:.0%}",
            ", ".join(filter(None, ["⚠ alert" if row.alert else "", *row.flags.split(";")])),
            row.starts,
        ]
        for row in found.rows
    ]
    pressed = _component()(
        data={"columns": columns, "rows": rows},
        key=f"{key}-rows",
        on_open_change=lambda: None,
        on_sort_change=lambda: None,
    )
    if pressed.open:
        single.open_essay(pressed.open)
    if pressed.sort:
        turns = [(pressed.sort, False), (pressed.sort, True), ("input", False)]
        now = (query.sort, query.descending)
        st.session_state[f"{key}-order"] = turns[turns.index(now) + 1] if now in turns[:2] else turns[0]
        st.rerun()


def _pager(key: str, start: int, count: int) -> None:
    def turn(by: int) -> None:
        st.session_state[f"{key}-start"] = start + by

    with st.container(horizontal=True, vertical_alignment="center"):
        if count > PAGE_ROWS or start:
            st.button("Previous", f"{REPEATABLE}-earlier-rows", on_click=turn, args=(-PAGE_ROWS,), disabled=start == 0)
            st.button(
                "Next",
                f"{REPEATABLE}-later-rows",
                on_click=turn,
                args=(PAGE_ROWS,),
                disabled=start + PAGE_ROWS >= count,
            )
        if count > start:
            st.caption(f"{start + 1:,} to {min(start + PAGE_ROWS, count):,} of {counted(count)}")


@cache
def _component() -> ComponentRenderer:
    css, js = ((widgets.ASSETS / name).read_text("utf-8") for name in ("rows.css", "rows.js"))
    return st.components.v2.component("rows", html='<table aria-label="Essays"></table>', css=css, js=js)
