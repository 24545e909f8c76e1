"""One essay at a time, beside the rubric. A lead can also have essays scored by file."""

import streamlit as st

from annotate.web import by_file, desk, places, session, steps

WAYS = ["On screen", "By file"]


def choose_way() -> None:
    options = places.tab_options(places.SCORE, WAYS)
    st.segmented_control("Way to score", WAYS, required=True, label_visibility="collapsed", wrap=False, **options)


viewer = session.person()
is_lead = bool(viewer and viewer.is_lead)
project = session.project(beside=choose_way if is_lead else None)
if is_lead and st.query_params.get("tab") == WAYS[1]:
    by_file.show(session.workspace().handle(project.id))
else:
    above = st.container(key="next-step")
    desk.show(project)
    if is_lead:
        with above:
            session.refreshed(3)(lambda: steps.beyond_scoring(session.workspace().handle(project.id)))()
