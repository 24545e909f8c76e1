"""Text with a Copy button.

`st.code` has one, but `client.disableDataExport` hides it.
"""

from functools import cache

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

from annotate.web.widgets import ASSETS


def copyable(text: str) -> None:
    """Copying does not rerun the page, so a link that is shown only once stays."""
    _component()(data={"text": text})


@cache
def _component() -> ComponentRenderer:
    html, css, js = ((ASSETS / f"copying.{suffix}").read_text("utf-8") for suffix in ("html", "css", "js"))
    return st.components.v2.component("copyable", html=html, css=css, js=js)
