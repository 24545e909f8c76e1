"""An essay's reads side by side, and the form that settles its score."""

import streamlit as st

from annotate.project.reads.cases import Case
from annotate.project.scoring import adjudication
from annotate.store.projects import Project
from annotate.web import session, widgets


def side_by_side(project: Project, case: Case) -> None:
    rows = [["", *(read.person for read in case.compared)]]
    for place, trait in enumerate(project.rubric.traits):
        scores = (read.code or trait.scale.labels[read.points[place]] for read in case.compared)
        rows.append([trait.name + " (far apart)" * (place in case.far_apart), *scores])
    if any(read.comment for read in case.compared):
        rows.append(["Comment", *(read.comment for read in case.compared)])
    widgets.table(rows)


def form(project: Project, case: Case) -> None:
    rubric, essay_id = project.rubric, case.first.essay_id
    with st.form(f"settle-{essay_id}", border=False):
        points = widgets.score_boxes(rubric, f"settle-{essay_id}", placeholder="As it stands")
        code = st.selectbox("Or a condition code", rubric.codes, None, placeholder="None") if rubric.codes else None
        comment = st.text_input("Why")
        if project.policy.resolution == "sum":
            st.caption("Your score takes the place of both reads, so it counts twice.")
        if st.form_submit_button("Settle", type="primary"):
            with widgets.showing_errors():
                adjudication.settle(session.store(), project.id, session.lead().id, essay_id, points, code, comment)
                st.rerun()
