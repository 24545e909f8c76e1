"""Every essay in a table to search, sort and filter. A row opens the essay."""

from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

import streamlit as st

from annotate.engine.screening import UNREADABLE
from annotate.services.delivery.freezing import LOWEST
from annotate.services.handle import Handle
from annotate.services.progress.essay_views import SHOWN, Found, Query
from annotate.services.progress.next_step import counted
from annotate.services.scoring.rescoring import MOST_ANSWERS
from annotate.web import judging, outcomes, places, session, widgets
from annotate.web.essays import single
from annotate.web.forms import Form
from annotate.web.outcomes import REPEATABLE

PAGE_ROWS = 25
SORTS = {"Essay": "id", "Score": "score", "Confidence": "confidence"}
SOURCES = {"human": "a person", "machine": "the machine", "pending": "nobody yet"}


def show(assessment: Handle) -> None:
    key, state = f"essays-{assessment.key}", st.session_state
    if name := st.query_params.get("essay"):
        single.show(assessment, name, state.get(f"{key}-answers", []))
        return
    form = Form(key)
    if (asked := st.query_params.pop("show", None)) in SHOWN:
        form.fill("show", asked, "all")
        form.fill("words", "", "")
    with st.container(horizontal=True):
        words = form.text("words", "Search", placeholder="An id, a name, or words of the essay", width=380)
        shown = form.choice("show", "Show", list(SHOWN), "all", format_func=SHOWN.__getitem__, width=240)
        comment, point = form.text("comment", "In a scorer's comment", width=220), _key_point_box(assessment, form)
    sort, descending = state.get(f"{key}-order", ("input", False))
    query = Query(words, shown, sort, descending, comment, point, _like())
    if state.get(f"{key}-query") != query:
        state[f"{key}-query"], state[f"{key}-start"] = query, 0
    start = state[f"{key}-start"]
    found = assessment.essays(query, start, start + PAGE_ROWS)
    owners = [item.id for item in found.items]
    state[f"{key}-answers"] = answers = list(zip_longest([row.essay_id for row in found.rows], owners))
    _unreadable(assessment, found.unreadable, shown == UNREADABLE)
    _blanks(assessment, found.blanks)
    if found.rows:
        _table(key, query, found, answers)
    else:
        widgets.notice("No essay matches. Try fewer words, or show all essays.")
    _pager(key, start, found.matches)
    if found.rows and (words.strip() or comment.strip() or point or query.like):
        _rescoring(assessment, query)


def _key_point_box(assessment: Handle, form: Form) -> int | None:
    first, *others = assessment.projects
    names = {number: point.text for number, point in enumerate(() if others else first.rubric.key_points, 1)}
    return (
        form.choice("point", "Has the key point", list(names), format_func=names.get, placeholder="Any", width=280)
        if names
        else None
    )


def _like() -> str | None:
    if name := st.query_params.get("like"):
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.notice(f"These are the answers that are like {name}'s, the likest first.")
            st.button("Show all", on_click=lambda: places.change_address(like=None))
    return name


def _rescoring(assessment: Handle, query: Query) -> None:
    with st.expander("Change your mind about all of these", key="rescoring"):
        project = session.pick_item(assessment)
        judging.rescore(project, query, [row.essay_id for row in project.essays(query, 0, MOST_ANSWERS).rows])


def _unreadable(assessment: Handle, count: int, is_shown: bool) -> None:
    if is_shown:
        widgets.downloads(assessment, "unreadable", "The files and their causes")
    elif count:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.text(f"{counted(count, 'submission')} could not be read in full. Open each, and score it yourself.")
            if st.button("Show them"):
                places.change_address(show=UNREADABLE)
                st.rerun()


def _blanks(assessment: Handle, count: int) -> None:
    if not count:
        return
    form, codes = Form(f"blanks-{assessment.key}"), assessment.projects[0].rubric.codes
    names = {LOWEST: "The lowest score"} | {code: f"The code “{code}”" for code in codes}
    with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
        label = f"{counted(count, 'blank essay')} with no score. Give each:"
        given = form.choice("given", label, list(names), LOWEST, format_func=names.__getitem__, width=300)
        outcomes.button("Score the blanks", lambda: assessment.score_blanks(given))


def _table(key: str, query: Query, found: Found, answers: Sequence[single.Answer]) -> None:
    titles = ["Essay", "Score", "Scored by", "Confidence", "Flags", "Begins"]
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
    if found.items:
        titles.insert(1, "Item")
        for cells, item in zip(rows, found.items, strict=True):
            cells.insert(1, item.short_name)
    orders: dict[str | None, str] = {query.sort: "descending" if query.descending else "ascending"}
    columns = [{"title": title, "sort": SORTS.get(title), "order": orders.get(SORTS.get(title))} for title in titles]
    table = widgets.component("rows", "rows.css", "page.js", "rows.js", html='<table aria-label="Essays"></table>')
    data = {"columns": columns, "rows": rows, "answers": answers}
    pressed = table(data=data, key=f"{key}-rows", on_open_change=lambda: None, on_sort_change=lambda: None)
    if pressed.open:
        single.open_answer(*pressed.open)
    if pressed.sort:
        turns = [(pressed.sort, False), (pressed.sort, True), ("input", False)]
        now = (query.sort, query.descending)
        st.session_state[f"{key}-order"] = turns[turns.index(now) + 1] if now in turns[:2] else turns[0]
        st.rerun()


def _pager(key: str, start: int, count: int) -> None:
    turn = partial(st.button, on_click=lambda by: st.session_state.update({f"{key}-start": start + by}))
    with st.container(horizontal=True, vertical_alignment="center"):
        if count > PAGE_ROWS or start:
            turn("Previous", f"{REPEATABLE}-earlier-rows", args=(-PAGE_ROWS,), disabled=start == 0)
            turn("Next", f"{REPEATABLE}-later-rows", args=(PAGE_ROWS,), disabled=start + PAGE_ROWS >= count)
        if count > start:
            st.caption(f"{start + 1:,} to {min(start + PAGE_ROWS, count):,} of {counted(count)}")
