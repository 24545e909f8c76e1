"""The lead's places, their tabs and their addresses."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NoReturn

import streamlit as st

from annotate.project.handle import Handle

HOME, NEW_PROJECT, SIMULATION = "home", "new_project", "simulation"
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
    pages = [
        st.Page(partial(_enter, projects), title="Annotate", url_path="enter", default=True, visibility="hidden"),
        page(HOME),
        page(NEW_PROJECT, hidden=True),
        page(SIMULATION, hidden=True),
    ]
    moved = [
        st.Page(partial(_forward, *target), title=target[1], url_path=address, visibility="hidden")
        for address, target in MOVED.items()
    ]
    return [*pages, *map(page, IN_A_PROJECT), *moved] if projects else pages


def go(place: str, tab: str | None = None, **address: object) -> NoReturn:
    if tab:
        st.session_state[f"going-{place}"] = tab
    st.switch_page(page(place), query_params={name: str(value) for name, value in address.items()})


def chosen_tab(place: str, names: list[str]) -> str:
    """Prepare the state of a place's tabs, and return its key. An address can name the first to open."""
    key = f"tab-{place}"
    asked = st.session_state.pop(f"going-{place}", None)
    if asked is None and key not in st.session_state:
        asked = st.query_params.get("tab")
    if asked in names or key not in st.session_state:
        st.session_state[key] = asked if asked in names else names[0]
    return key


def keep_in_address(name: str, value: str | None) -> None:
    """So that a refresh comes back here. Setting it adds to the browser's history, so only a change does."""
    if value is None:
        st.query_params.pop(name, None)
    elif st.query_params.get(name) != value:
        st.query_params[name] = value


def tabs(place: str, project: Handle, parts: Mapping[str, Callable[[Handle], None]]) -> None:
    """Only the open tab is drawn."""
    names = list(parts)
    for name, tab in zip(names, st.tabs(names, key=chosen_tab(place, names), on_change="rerun"), strict=True):
        if tab.open:
            keep_in_address("tab", None if name == names[0] else name)
            with tab:
                parts[name](project)


def _enter(projects: int) -> None:
    """The bare address opens the one project that it can mean, or else Home."""
    if not projects:
        go(NEW_PROJECT)
    _forward(PROGRESS if projects == 1 or "project" in st.query_params else HOME)


def _forward(place: str, tab: str | None = None) -> None:
    go(place, tab, **{name: value for name, value in st.query_params.items() if name == "project"})
