"""One essay at a time, beside the rubric. A lead can also have essays scored by file."""

import streamlit as st

from annotate.services.handle import Handle
from annotate.web import by_file, desk, places, session, steps

WAYS = ["On screen", "By file"]


def choose_way() -> None:
    options = places.tab_options(places.SCORE, WAYS)
    st.segmented_control("Way to score", WAYS, required=True, label_visibility="collapsed", wrap=False, **options)


def on_screen(assessment: Handle) -> None:
    above = st.container(key="next-step")
    item = session.pick_item(assessment, session.with_work)
    desk.show(item.project, is_lead=True, named_as="item" if assessment.noun == "test" else "project")
    with above:
        session.refreshed(3)(lambda: steps.beyond_scoring(assessment))()


viewer = session.person()
if viewer and viewer.is_lead:
    show = by_file.show if st.query_params.get("tab") == WAYS[1] else on_screen
    show(session.assessment(beside=choose_way))
else:
    desk.show(session.scorers_project(), is_lead=False)
