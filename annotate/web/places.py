"""The lead's places, their tabs and their addresses."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NoReturn

import streamlit as st

from annotate.project.handle import Handle
from annotate.web import addresses

Tabs = Mapping[str, Callable[[Handle], None]]

HOME, NEW_PROJECT, NEW_TEST, SIMULATION = "home", "new_project", "new_test", "simulation"
PROGRESS, SCORE, ESSAYS, TEAM, RESULTS, SETTINGS = "progress", "score", "essays", "team", "results", "settings"
IN_A_PROJECT = (PROGRESS, SCORE, ESSAYS, TEAM, RESULTS, SETTINGS)
ADVANCED = "Advanced"


def page(place: str, hidden: bool = False) -> st.Page:
    title = place.replace("_", " ").capitalize()
    return st.Page(f"pages/{place}.py", title=title, visibility="hidden" if hidden else "visible")


def for_a_lead(assessments: int) -> list[st.Page]:
    """With no project or test, the menu has the pages that need none. Streamlit would hide a menu of Home alone."""
    enter = partial(st.Page, partial(_enter, assessments), title="Annotate", visibility="hidden")
    starts = [page(place, hidden=bool(assessments)) for place in (NEW_PROJECT, NEW_TEST, SIMULATION)]
    pages = [enter(url_path="enter", default=True), enter(url_path="test"), page(HOME), *starts]
    return [*pages, *map(page, IN_A_PROJECT)] if assessments else pages


def go(place: str, tab: str | None = None, assessment: Handle | None = None, **address: object) -> NoReturn:
    """With no assessment, to the one that is chosen."""
    address |= {assessment.noun: assessment.id} if assessment else {}
    named = {name: str(value) for name, value in (address | {"tab": tab}).items() if value}
    st.switch_page(page(place), query_params=named)


def tab_options(key: str, names: list[str], usual: str | None = None) -> dict[str, Any]:
    """For the control that chooses a tab. The address has the choice, so a refresh keeps it and Back undoes it."""
    key, asked = f"tab-{key}", st.query_params.get("tab")
    st.session_state[key] = asked if asked in names else usual or names[0]
    return {"key": key, "on_change": lambda: addresses.change(tab=st.session_state[key], essay=None)}


def tabs(place: str, assessment: Handle, parts: Tabs, advanced: Tabs | None = None) -> None:
    """Only the open tab is drawn. Those that are `advanced` lie within the last."""
    usual = None
    if advanced:
        parts = {**parts, ADVANCED: lambda _: tabs(f"{place}-advanced", assessment, advanced)}
        usual = ADVANCED if st.query_params.get("tab") in advanced else None
    names = list(parts)
    for name, tab in zip(names, st.tabs(names, **tab_options(place, names, usual)), strict=True):
        if tab.open:
            with tab:
                parts[name](assessment)


def _enter(assessments: int) -> None:
    """The bare address, and /test, open the one project or test that they can mean, or else Home."""
    named: dict[str, Any] = {noun: st.query_params[noun] for noun in ("project", "test") if noun in st.query_params}
    if not assessments:
        go(NEW_PROJECT)
    go(PROGRESS if assessments == 1 or named else HOME, **named)
