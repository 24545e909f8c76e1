"""Who is looking at a page, and at which project."""

import time
from collections.abc import Callable
from functools import partial, wraps

import streamlit as st

from annotate.project.exam_handle import ExamHandle
from annotate.project.handle import Handle
from annotate.project.overview.progress import Progress
from annotate.project.scoring import access, next_essay
from annotate.project.workspace import Workspace
from annotate.store.people import Person
from annotate.store.projects import Project
from annotate.web import addresses, sign_in, widgets
from annotate.web.server import store

__all__ = ["store"]  # Pages take it from here, with all that is defined below.

WATCHING_SHARE = 0.05
_PROGRESS = "progress"


def person() -> Person | None:
    return sign_in.person_on_page(st.context.cookies)


def lead() -> Person:
    """Stops the page for anyone else."""
    viewer = person()
    if viewer is None or not viewer.is_lead:
        widgets.notice("Only a lead may see this. Open your personal link to sign in.", "error")
        st.stop()
    return viewer


def projects() -> list[Project]:
    viewer = person()
    with store().reading() as db:
        return access.visible_projects(db, viewer) if viewer else []


def show_project(project_id: int) -> None:
    """Make this the chosen project on the next page."""
    st.session_state["project"] = project_id


def top_line(title: str | Callable[[], None], beside: Callable[[], None] | None = None) -> None:
    viewer = person()
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", key="top-line"):
        with st.container():
            widgets.heading(title) if isinstance(title, str) else title()
        if beside:
            beside()
        widgets.signed_in_as(viewer.name if viewer else "")


def project(beside: Callable[[], None] | None = None) -> Project:
    """Draw the page's top line, and return the chosen project. The address has the choice, so Back undoes it."""
    choices = {each.id: each for each in projects()}
    if not choices:
        widgets.notice("You are not on any project yet. Your lead can add you to one.")
        st.stop()
    asked = next((each for each in choices if str(each) == st.query_params.get("project")), None)
    chosen = asked or st.session_state.get("project")
    show_project(chosen := chosen if chosen in choices else _first_choice(choices[max(choices)]))
    if len(choices) > 1:
        addresses.name_project(chosen)
    top_line(partial(_project_box, choices, chosen) if len(choices) > 1 else choices[chosen].title, beside)
    return choices[chosen]


def _first_choice(newest: Project) -> int:
    """In a test, a person begins with an item that has work for them."""
    viewer = person()
    with store().reading() as db:
        item = next_essay.item_with_work(db, newest, viewer, time.time()) if viewer else None
    return (item or newest).id


def _project_box(choices: dict[int, Project], chosen: int) -> None:
    def switch() -> None:
        addresses.change(project=st.session_state["project_box"], essay=None)

    st.session_state["project_box"] = chosen
    names = {each: own.title for each, own in choices.items()}
    st.selectbox(
        "Project",
        list(names),
        format_func=names.__getitem__,
        key="project_box",
        on_change=switch,
        label_visibility="collapsed",
        width=420,
    )


def workspace() -> Workspace:
    """For a lead. Work that a change sets off is left to the server's workers."""
    return Workspace(store(), lead().name)


def lead_project() -> Handle:
    chosen = project()
    if chosen.item:
        widgets.way_back(f"/test?test={chosen.item.exam_id}", f"All items of {chosen.item.exam}")
    return workspace().handle(chosen.id)


def lead_exam() -> ExamHandle:
    """Draw the page's top line, and return the test that the address names, or else the last one opened."""
    every = {each.id: each for each in workspace().exams()}
    asked = next((each for each in every if str(each) == st.query_params.get("test")), st.session_state.get("test"))
    if asked not in every and (not every or "test" in st.query_params):
        top_line("Test")
        widgets.notice("There is no such test. Home lists those that there are.")
        st.stop()
    chosen = every[asked if asked in every else max(every)]
    st.session_state["test"], items = chosen.id, chosen.project_ids
    if st.session_state.get("project") not in items:
        show_project(items[0])
    top_line(chosen.name)
    return chosen


def progress(project: Handle) -> Progress:
    """A page that is only being watched keeps its last, so that it takes a small share of the scorers' server."""
    state, good_until = st.session_state.get(_PROGRESS, (None, 0))
    if state is None or state.project.id != project.id or time.monotonic() > good_until:
        began = time.thread_time()
        state = project.progress()
        st.session_state[_PROGRESS] = state, time.monotonic() + (time.thread_time() - began) / WATCHING_SHARE
    return state


def forget_progress() -> None:
    st.session_state.pop(_PROGRESS, None)


def refreshed(seconds: float) -> Callable[[Callable[[], None]], Callable[[], None]]:
    """Draw a part of a lead's page so often. It then runs without `app.py`, so it needs the same guards."""

    def decorate(draw: Callable[[], None]) -> Callable[[], None]:
        @st.fragment(run_every=seconds)
        @wraps(draw)
        def guarded() -> None:
            with widgets.showing_errors():
                lead()
                draw()

        return guarded

    return decorate


@refreshed(5)
def alert_banner() -> None:
    """On every page of a lead, for every project."""
    if waiting := workspace().open_alerts():
        widgets.alert_links(
            {each.id: f"{each.title}: {waiting[each.id]:,}" for each in projects() if each.id in waiting}
        )
