"""Who is looking at a page, and at which project."""

import time
from collections.abc import Callable
from functools import wraps

import streamlit as st

from annotate.project.checks import alerts
from annotate.project.overview.progress import Progress
from annotate.project.overview.progress import progress as current_progress
from annotate.project.scoring import access
from annotate.store.people import Person
from annotate.store.projects import Project
from annotate.web import sign_in, widgets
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


def project() -> Project:
    """Draw the page's top line, and return the chosen project. The address keeps the choice through a refresh."""
    viewer, choices = person(), {each.id: each for each in projects()}
    if viewer is None or not choices:
        widgets.notice("You are not on any project yet. Your lead can add you to one.")
        st.stop()
    asked = next((each for each in choices if str(each) == st.query_params.get("project")), max(choices))
    if st.session_state.get("project") not in choices:
        show_project(asked)
    left, right = st.columns([3, 2], vertical_alignment="center")
    with left:
        if len(choices) > 1:
            st.session_state["project_box"] = st.session_state["project"]
            st.selectbox(
                "Project",
                list(choices),
                format_func=lambda each: choices[each].name,
                key="project_box",
                on_change=lambda: show_project(st.session_state["project_box"]),
                label_visibility="collapsed",
                width=420,
            )
        else:
            widgets.heading(choices[st.session_state["project"]].name)
    with right:
        widgets.signed_in_as(viewer.name)
    st.query_params["project"] = str(st.session_state["project"])
    return choices[st.session_state["project"]]


def lead_project() -> Project:
    lead()
    return project()


def progress(project: Project) -> Progress:
    """A page that is only being watched keeps its last, so that it takes a small share of the scorers' server."""
    state, good_until = st.session_state.get(_PROGRESS, (None, 0))
    if state is None or state.project.id != project.id or time.monotonic() > good_until:
        began = time.thread_time()
        state = current_progress(store(), project.id)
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
    if waiting := alerts.waiting(store()):
        widgets.alert_links(
            {each.id: f"{each.name}: {waiting[each.id]:,}" for each in projects() if each.id in waiting}
        )
