"""Make anchors, qualification sets and validity papers from scored essays."""

import streamlit as st

from annotate.project.overview import essay_view
from annotate.project.reads.cases import Case
from annotate.project.scoring import examples
from annotate.web import adjudicating, session, widgets

USES = {
    "anchor": "Anchor: shown beside every essay",
    "qualification": "Qualification: about ten, for new scorers",
    "qualification-2": "Second qualification set, for those who fail the first",
    "validity": "Validity paper: mixed in unseen",
}

project, store = session.lead_project(), session.store()
rubric = project.rubric


def make_example(case: Case) -> None:
    name = case.first.essay
    adjudicating.side_by_side(project, case)
    with st.form(f"example-{case.first.essay_id}", border=False):
        use = st.radio("Use", list(USES), format_func=USES.__getitem__)
        points = widgets.score_boxes(rubric, f"example-{case.first.essay_id}", examples.suggested_points(case))
        rationale = st.text_area("Rationale", placeholder="Why it has this score")
        if st.form_submit_button("Add example", type="primary"):
            with widgets.showing_errors():
                labels = rubric.labels([point or 0 for point in points])
                examples.add(store, project.id, session.lead().name, name, use, rationale, labels)
                st.rerun()


if made := examples.listing(store, project):
    st.subheader("Examples", anchor=False)
    widgets.sheet(examples.sheet(project, made))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = [example.essay for example in made]
        unwanted = st.selectbox("Example to remove", names, None, key=f"unwanted-{project.id}", width=300)
        removing = st.button("Remove", disabled=unwanted is None)
    if removing and unwanted:
        with widgets.showing_errors():
            examples.remove(store, project.id, session.lead().name, unwanted)
            st.rerun()

st.subheader("Add an example", anchor=False)
if candidates := {case.first.essay: case for case in examples.candidates(store, project)}:
    chosen = st.selectbox(
        "Scored essay",
        list(candidates),
        format_func=lambda name: f"{name}: {rubric.describe(examples.suggested_points(candidates[name]))}",
        key=f"candidate-{project.id}",
    )
    st.caption("Holdout essays are never offered. Those on which two scorers agreed come first.")
    left, right = st.columns([3, 2], gap="large")
    with left:
        widgets.essay([(essay_view.text_of(store, candidates[chosen].first.essay_id), False)])
    with right:
        make_example(candidates[chosen])
else:
    widgets.notice("Examples are made from scored training essays. Score some first.")
