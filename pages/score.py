"""One essay at a time, or short answers in groups, beside the rubric. A lead can also have essays scored by file."""

from contextlib import nullcontext

import streamlit as st

from annotate.domain import Project
from annotate.services.handle import Handle
from annotate.services.reads import evidence
from annotate.web import by_file, desk, places, session, steps
from annotate.web.server import store

WAYS = ["On screen", "By file"]


def choose_way() -> None:
    options = places.tab_options(places.SCORE, WAYS)
    st.segmented_control("Way to score", WAYS, required=True, label_visibility="collapsed", wrap=False, **options)


def in_groups(project: Project) -> bool:
    """Asked only of short answers. The address has the choice."""
    with store().reading() as db:
        if not evidence.are_short_answers(db, project):
            return False
    st.session_state["groups"] = "groups" in st.query_params
    return st.toggle(
        "In groups",
        key="groups",
        on_change=lambda: places.change_address(groups=1 if st.session_state["groups"] else None),
    )


def on_screen(assessment: Handle) -> None:
    above = st.container(key="next-step")
    row = st.container(horizontal=True, wrap=False, vertical_alignment="center") if assessment.noun == "test" else None
    with row or nullcontext():
        project = session.pick_item(assessment, session.with_work).project
        is_grouping = in_groups(project)
    desk.show(project, is_lead=True, named_as="item" if row else "project", in_groups=is_grouping)
    with above:
        session.refreshed(3)(lambda: steps.beyond_scoring(assessment))()


viewer = session.person()
if viewer and viewer.is_lead:
    show = by_file.show if st.query_params.get("tab") == WAYS[1] else on_screen
    show(session.assessment(beside=choose_way))
else:
    chosen = session.scorers_project()
    desk.show(chosen, is_lead=False, in_groups=in_groups(chosen))
