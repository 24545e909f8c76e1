"""The first step and the last, of a new project and of a new test."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from annotate.files.reading import read_export
from annotate.files.table import Table
from annotate.project.handle import Handle
from annotate.project.receipts import Receipt
from annotate.web import outcomes, places, session, uploading


def read(title: str, work: str, label: str, key: str, **kind: bool) -> Table | None:
    """The page's top, and the table that was uploaded there. `work` is what the students handed in."""
    session.lead()
    session.top_line(title)
    st.subheader(f"1. {work.capitalize()}", anchor=False)
    with st.container():
        source = uploading.table(label, key, **kind)
    if source is None:
        return None
    with st.spinner(f"Reading the {work}"):
        return uploading.once(key, "table", None, partial(read_export, source))


def button(label: str, key: str, receipt: Receipt, create: Callable[[], Handle]) -> None:
    """Once it is made, it opens, and the forms and uploads whose keys begin with `key` are empty again."""
    made: list[Handle] = []

    def store() -> str:
        with st.spinner("Storing the students' work"):
            made.append(create())
        return f"Created {made[0].name!r}. {receipt.counts}"

    def move_on() -> None:
        for part in ("", "-earlier", "-rounds", "-rubric"):
            uploading.clear(key + part)
        places.go(places.PROGRESS, assessment=made[0])

    outcomes.button(label, store, primary=True, then=move_on)
