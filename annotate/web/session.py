"""Who is looking at a page, and at which project, test or item."""

import time
from collections.abc import Callable
from functools import partial, wraps
from typing import NamedTuple, TypeVar

import streamlit as st

from annotate.domain import Person, Project
from annotate.errors import some
from annotate.services.handle import Handle
from annotate.services.scoring import access, next_essay
from annotate.services.status import Status
from annotate.services.workspace import Workspace
from annotate.web import places, sign_in, widgets
from annotate.web.server import store

WATCHING_SHARE = 0.05
_CHOSEN, _STATUS = "chosen", "status"
Value = TypeVar("Value")


class Choice(NamedTuple):
    """A project, an item or a whole test, as an address names it."""

    noun: str
    id: int

    @classmethod
    def around(cls, project: Project) -> "Choice":
        """An item's test, or else the project."""
        return cls("test", project.item.exam_id) if project.item else cls("project", project.id)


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


def assessments() -> list[Handle]:
    """For a lead: the projects and the whole tests, oldest first."""
    return list(map(partial(_handle, workspace()), dict.fromkeys(map(Choice.around, projects()))))


def top_line(title: str | Callable[[], None], beside: Callable[[], None] | None = None) -> None:
    viewer = person()
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", key="top-line"):
        with st.container():
            widgets.heading(title) if isinstance(title, str) else title()
        if beside:
            beside()
        widgets.signed_in_as(viewer.name if viewer else "")


def workspace() -> Workspace:
    """For a lead. Work that a change sets off is left to the server's workers."""
    return Workspace(store(), lead().name)


def assessment(beside: Callable[[], None] | None = None) -> Handle:
    """For a lead. Draw the page's top line, and return what is chosen there."""
    opened, titles, every = workspace(), {}, projects()
    for project in every:
        if project.item:
            titles[Choice.around(project)] = f"{project.item.exam} (all items)"
        titles[Choice("project", project.id)] = project.title
    return _handle(opened, _choose(titles, lambda: Choice.around(every[-1]), beside))


def scorers_project() -> Project:
    """The same for a scorer, who works on one item at a time."""
    by_id = {project.id: project for project in projects()}
    titles = {Choice("project", project.id): project.title for project in by_id.values()}
    return by_id[_choose(titles, lambda: Choice("project", with_work(by_id[max(by_id)]).id)).id]


def with_work(project: Project) -> Project:
    """In a test, a person begins with an item that has work for them."""
    viewer = person()
    with store().reading() as db:
        return (viewer and next_essay.item_with_work(db, project, viewer, time.time())) or project


def _handle(opened: Workspace, choice: Choice) -> Handle:
    return opened.exam_handle(choice.id) if choice.noun == "test" else opened.handle(choice.id)


def _choose(titles: dict[Choice, str], usual: Callable[[], Choice], beside: Callable[[], None] | None = None) -> Choice:
    """The address has the choice, so Back undoes it. Where it has none, the last one holds."""
    if not titles:
        widgets.notice("You are not on any project yet. Your lead can add you to one.")
        st.stop()
    asked = next((choice for choice in titles if st.query_params.get(choice.noun) == str(choice.id)), None)
    if asked is None and "test" in st.query_params and (viewer := person()) and viewer.is_lead:
        top_line("Test")
        widgets.notice("There is no such test. Home lists those that there are.")
        st.stop()
    chosen = asked or st.session_state.get(_CHOSEN)
    st.session_state[_CHOSEN] = chosen = chosen if chosen in titles else usual()
    if len(titles) > 1:
        places.put_in_address(*chosen)
    top_line(partial(_box, titles, chosen) if len(titles) > 1 else titles[chosen], beside)
    return chosen


def _box(titles: dict[Choice, str], chosen: Choice) -> None:
    def switch() -> None:
        noun, number = st.session_state["box"]
        places.change_address(
            **{"project": None, "test": None, "item": None, "essay": None, "like": None, noun: number}
        )

    st.session_state["box"] = chosen
    st.selectbox(
        "Project", list(titles), 0, titles.__getitem__, "box", on_change=switch, label_visibility="collapsed", width=420
    )


def status(of: Handle) -> Status:
    """A page that is only being watched keeps its last, so that it takes a small share of the scorers' server."""
    key, last, good_until = st.session_state.get(_STATUS, (None, None, 0))
    if key != of.key or time.monotonic() > good_until:
        began, last = time.thread_time(), of.status()
        st.session_state[_STATUS] = of.key, last, time.monotonic() + (time.thread_time() - began) / WATCHING_SHARE
    return last


def forget_status() -> None:
    st.session_state.pop(_STATUS, None)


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
        alerted = {f"/essays?project={item.id}&tab=Alerts": item for item in projects() if item.id in waiting}
        labels = {url: f"{item.title}: {waiting[item.id]:,}" for url, item in alerted.items()}
        widgets.banner("Essays that may disclose harm are waiting for you.", labels)


def pick_item(assessment: Handle, usual: Callable[[Project], Project] = lambda first: first) -> Handle:
    """Ask which item. The address has the answer, and where it has none, the last one holds."""
    by_id, key = {project.id: project for project in assessment.projects}, f"item-of-{assessment.key}"
    if len(by_id) == 1:
        return workspace().handle(*by_id)
    chosen = next((number for number in by_id if str(number) == st.query_params.get("item")), st.session_state.get(key))
    if chosen not in by_id:
        chosen = usual(by_id[min(by_id)]).id
    st.session_state[key] = st.session_state["item"] = chosen
    st.selectbox(
        "Item",
        list(by_id),
        format_func=lambda number: f"Item: {by_id[number].short_name}",
        key="item",
        on_change=lambda: places.change_address(item=st.session_state["item"]),
        label_visibility="collapsed",
        width=300,
    )
    return workspace().handle(chosen)


def for_one_item(show: Callable[[Handle], None]) -> Callable[[Handle], None]:
    """For a tab that is about one rubric."""
    return lambda assessment: show(pick_item(assessment))


def gathered(assessment: Handle, ask: Callable[[Handle], Value]) -> list[tuple[Handle, str, Value]]:
    """Each item with what it answers, and with what follows a student's id to say which of their answers is meant."""
    by_name = assessment.items()
    return [(item, f" ({name})" * (len(by_name) > 1), ask(item)) for name, item in by_name.items()]


def note_differences(assessment: Handle, read: Callable[[Project], object]) -> None:
    """Above a form that shows the first item's settings."""
    first, *others = assessment.projects
    if differing := [item.short_name for item in others if read(item) != read(first)]:
        widgets.notice(
            f"These are the settings of {first.short_name}, and they differ in {some(differing)}. What you change here "
            "is set for every item. To see or change one alone, choose it at the top."
        )
