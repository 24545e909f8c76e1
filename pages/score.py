"""One essay at a time, beside the rubric. A lead can also have essays scored by file."""

import streamlit as st

from annotate.web import by_file, desk, places, session

WAYS = ["On screen", "By file"]


def choose_way() -> None:
    key = places.chosen_tab(places.SCORE, WAYS)
    st.segmented_control("Way to score", WAYS, required=True, key=key, label_visibility="collapsed", wrap=False)


viewer = session.person()
is_lead = bool(viewer and viewer.is_lead)
project = session.project(beside=choose_way if is_lead else None)
is_by_file = is_lead and st.session_state[f"tab-{places.SCORE}"] == WAYS[1]
places.keep_in_address("tab", WAYS[1] if is_by_file else None)
if is_by_file:
    by_file.show(session.workspace().handle(project.id))
else:
    desk.show(project)
