"""Make anchors, qualification sets and validity papers from scored essays."""

import streamlit as st

from annotate.project.handle import Handle
from annotate.project.scoring.examples import Candidate, short_sets, suggested_points
from annotate.store.examples import Example
from annotate.web import judging, outcomes, widgets
from annotate.web.forms import Form

MAX_OFFERED = 500
USES = {
    "anchor": "Anchor: shown beside every essay",
    "qualification": "Qualification: about ten, for new scorers",
    "qualification-2": "Second qualification set, for those who fail the first",
    "validity": "Validity paper: mixed in unseen",
}


def show(project: Handle) -> None:
    rubric = project.project.rubric
    with st.container():
        if made := project.examples():
            _made(project, made)
    st.subheader("Add an example", anchor=False)
    candidates = {each.case.first.essay: each for each in project.example_candidates()[:MAX_OFFERED]}
    if not candidates:
        widgets.notice("Examples are made from scored training essays. Score some first.")
        return
    labels = {name: f"{name}: {rubric.describe(suggested_points(each.case))}" for name, each in candidates.items()}
    chosen = st.selectbox(
        "Scored essay", list(labels), format_func=labels.__getitem__, key=f"candidate-{project.id}", width=420
    )
    st.caption("Essays that measure the model are never offered. Those on which two scorers agreed come first.")
    with judging.beside_the_essay(project, candidates[chosen].case):
        _make(project, candidates[chosen])


def _made(project: Handle, made: list[Example]) -> None:
    st.subheader("Examples", anchor=False)
    widgets.records(project.table("examples"))
    widgets.warnings(short_sets(made))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = [example.essay for example in made]
        unwanted = st.selectbox("Example to remove", names, None, key=f"unwanted-{project.id}", width=300)
        if unwanted and st.button("Remove"):
            outcomes.act(lambda: project.remove_example(unwanted))


def _make(project: Handle, candidate: Candidate) -> None:
    rubric, case = project.project.rubric, candidate.case
    widgets.warnings([candidate.caution] if candidate.caution else [])
    form = Form(f"example-{case.first.essay_id}")
    use = form.choice("use", "Use", list(USES), "anchor", format_func=USES.__getitem__)
    labels = [label or "" for label in judging.score_boxes(form, rubric, suggested_points(case))]
    rationale = form.lines("rationale", "Rationale", placeholder="Why it has this score")
    form.save("Add example", lambda: project.add_example(case.first.essay, use, rationale, labels))
