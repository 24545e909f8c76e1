"""One essay, with its scores and its errors."""

import streamlit as st

from annotate.project import viewing
from annotate.web import session, widgets

project, store = session.lead_project(), session.store()
key = f"essay-{project.id}"


def step(earlier: bool) -> None:
    st.session_state[key] = viewing.neighbour(store, project, st.session_state.get(key, ""), earlier)


if key not in st.session_state:
    step(earlier=False)
with st.container(horizontal=True, vertical_alignment="bottom"):
    name = st.text_input("Essay id", key=key, width=300)
    st.button("Previous", on_click=step, args=(True,))
    st.button("Next", on_click=step, args=(False,))

with widgets.showing_errors():
    view, labels = viewing.view(store, project, name), project.rubric.scale.labels
    text, scores = st.columns([3, 2], gap="large")
    with text:
        widgets.essay(view.essay.pieces)
    with scores:
        if view.being_scored:
            widgets.notice("This essay is in the open round. What the models make of it shows once it is scored.")
        if view.essay.marked_by:
            st.caption(view.essay.caution)
        if view.machine:
            st.text(f"Machine score: {labels[view.machine.point]}, with confidence {view.machine.confidence:.2f}")
        for read in view.reads:
            st.text(f"{read.person}: {labels[read.point]}. {read.comment}")
