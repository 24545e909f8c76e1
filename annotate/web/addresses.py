"""The part of an address after the `?`: the project or test, the item, the tab and the essay that a page shows."""

import secrets
from urllib.parse import urlencode

import streamlit as st

from annotate.project.handle import Handle
from annotate.web import widgets


def change(**named: object) -> None:
    """As one step in the browser's history. None takes a name out."""
    wanted = st.query_params.to_dict() | named
    st.query_params.from_dict({name: str(value) for name, value in wanted.items() if value is not None})


def of(place: str, assessment: Handle, **named: object) -> str:
    return f"/{place}?{urlencode({assessment.noun: assessment.id} | named)}"


def name(noun: str, number: int) -> None:
    """The menu's links name no project or test. If Streamlit added it, Back would need two presses for each page."""
    with st.container(key="address"):
        if st.query_params.get(noun) != str(number):
            data = {"noun": noun, "number": number, "run": secrets.token_hex(4)}
            widgets.component("address", "address.js")(data=data, key="naming-project")
