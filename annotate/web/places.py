"""The lead's places, their tabs and their addresses."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NoReturn, TypeVar

import streamlit as st

from annotate.web import addresses

Subject = TypeVar("Subject")

HOME, NEW_PROJECT, SIMULATION = "home", "new_project", "simulation"
NEW_TEST, TEST = "new_test", "test"
PROGRESS, SCORE, ESSAYS, TEAM, RESULTS, SETTINGS = "progress", "score", "essays", "team", "results", "settings"
IN_A_PROJECT = (PROGRESS, SCORE, ESSAYS, TEAM, RESULTS, SETTINGS)

# Addresses that earlier releases had, with the place and the tab that each opens.
MOVED = {
    "vendor": (SCORE, "By file"),
    "review_queue": (ESSAYS, "Flags"),
    "alerts": (ESSAYS, "Alerts"),
    "people": (TEAM, "People"),
    "scorers": (TEAM, "Scorers"),
    "review": (TEAM, "Disputes"),
    "examples": (TEAM, "Examples"),
    "rules": (TEAM, "Rules"),
    "export": (RESULTS, "Scores"),
    "deliver": (RESULTS, "Finish"),
    "errors": (SETTINGS, "Errors"),
}


def page(place: str, hidden: bool = False) -> st.Page:
    title = place.replace("_", " ").capitalize()
    return st.Page(f"pages/{place}.py", title=title, visibility="hidden" if hidden else "visible")


def for_a_lead(projects: int) -> list[st.Page]:
    """With no project, the menu has the pages that need none. Streamlit would hide a menu of Home alone."""
    pages = [
        st.Page(partial(_enter, projects), title="Annotate", url_path="enter", default=True, visibility="hidden"),
        page(HOME),
        page(NEW_PROJECT, hidden=bool(projects)),
        page(NEW_TEST, hidden=bool(projects)),
        page(SIMULATION, hidden=bool(projects)),
    ]
    moved = [
        st.Page(partial(_forward, *target), title=target[1], url_path=address, visibility="hidden")
        for address, target in MOVED.items()
    ]
    return [*pages, page(TEST, hidden=True), *map(page, IN_A_PROJECT), *moved] if projects else pages


def go(place: str, tab: str | None = None, **address: object) -> NoReturn:
    named = {name: str(value) for name, value in (address | {"tab": tab}).items() if value}
    st.switch_page(page(place), query_params=named)


def tab_options(place: str, names: list[str]) -> dict[str, Any]:
    """For the control that chooses a tab. The address has the choice, so a refresh keeps it and Back undoes it."""
    key, asked = f"tab-{place}", st.query_params.get("tab")
    st.session_state[key] = asked if asked in names else names[0]
    return {"key": key, "on_change": lambda: addresses.change(tab=st.session_state[key], essay=None)}


def tabs(place: str, project: Subject, parts: Mapping[str, Callable[[Subject], None]]) -> None:
    """Only the open tab is drawn."""
    names = list(parts)
    for name, tab in zip(names, st.tabs(names, **tab_options(place, names)), strict=True):
        if tab.open:
            with tab:
                parts[name](project)


def _enter(projects: int) -> None:
    """The bare address opens the one project that it can mean, or else Home."""
    if not projects:
        go(NEW_PROJECT)
    _forward(PROGRESS if projects == 1 or "project" in st.query_params else HOME)


def _forward(place: str, tab: str | None = None) -> None:
    go(place, tab, **{name: value for name, value in st.query_params.items() if name == "project"})
