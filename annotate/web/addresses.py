"""The part of an address after the `?`: the project, the tab and the essay that a page shows."""

import secrets
from functools import cache

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

from annotate.web.widgets import ASSETS


def change(**named: object) -> None:
    """As one step in the browser's history. None takes a name out."""
    wanted = st.query_params.to_dict() | named
    st.query_params.from_dict({name: str(value) for name, value in wanted.items() if value is not None})


def name_project(project_id: int) -> None:
    """The menu's links name no project. If Streamlit added it, Back would need two presses for each page."""
    with st.container(key="address"):
        if st.query_params.get("project") != str(project_id):
            _component()(data={"project": project_id, "run": secrets.token_hex(4)}, key="naming-project")


@cache
def _component() -> ComponentRenderer:
    return st.components.v2.component("address", js=(ASSETS / "address.js").read_text("utf-8"))
