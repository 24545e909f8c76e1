"""The lead's places, their tabs and their addresses."""

import secrets
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NoReturn
from urllib.parse import urlencode

import streamlit as st

from annotate.services.handle import Handle
from annotate.web import widgets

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
    return {"key": key, "on_change": lambda: change_address(tab=st.session_state[key], essay=None)}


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


def change_address(**named: object) -> None:
    """As one step in the browser's history. None takes a name out."""
    wanted = st.query_params.to_dict() | named
    st.query_params.from_dict({name: str(value) for name, value in wanted.items() if value is not None})


def address_of(place: str, assessment: Handle, **named: object) -> str:
    return f"/{place}?{urlencode({assessment.noun: assessment.id} | named)}"


def put_in_address(noun: str, number: int) -> None:
    """The menu's links name no project or test. If Streamlit added it, Back would need two presses for each page."""
    with st.container(key="address"):
        if st.query_params.get(noun) != str(number):
            data = {"noun": noun, "number": number, "run": secrets.token_hex(4)}
            widgets.component("address", "address.js")(data=data, key="naming-project")
