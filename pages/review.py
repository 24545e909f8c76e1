"""Hand scores that need a second look: reads that are too far apart, and likely slips."""

import streamlit as st

from annotate.project.modelling import slips
from annotate.project.overview import essay_view
from annotate.project.reads.cases import Case
from annotate.project.scoring import adjudication
from annotate.web import adjudicating, session, widgets

project, store = session.lead_project(), session.store()


def settle_one_of(cases: list[Case], label: str, key: str) -> None:
    by_name = {case.first.essay: case for case in cases}
    case = by_name[st.selectbox(label, list(by_name), key=f"{key}-{project.id}", width=300)]
    left, right = st.columns([3, 2], gap="large")
    with left:
        widgets.essay([(essay_view.text_of(store, case.first.essay_id), False)])
    with right:
        adjudicating.side_by_side(project, case)
        adjudicating.form(project, case)


@session.refreshed(1)
def wait_for_search() -> None:
    if slips.offered(store, project) is not None:
        st.rerun()
    slips.request_search(store, project.id)
    widgets.notice("Checking each training score against all the others.")


st.subheader("Reads too far apart", anchor=False)
if queue := adjudication.queue(store, project):
    settle_one_of(queue, f"Essays to adjudicate: {len(queue):,}", "disputed")
else:
    widgets.notice("Nothing waits for adjudication. An essay appears here when two reads of it are too far apart.")

st.subheader("Likely slips", anchor=False)
st.caption("Training scores far from what all the other scores predict. The scorer may well be right.")
if (suspects := slips.offered(store, project)) is None:
    wait_for_search()
elif not suspects:
    widgets.notice(f"None stands out. The search needs {slips.MIN_SCORES} training scores, and leaves out the holdout.")
else:
    widgets.sheet(slips.sheet(suspects))
    if st.button("Have another scorer read them"):
        slips.reread(store, project.id, session.lead().name, suspects)
        st.rerun()
    with st.expander("Or settle them yourself"):
        settle_one_of([suspect.case for suspect in suspects], "Essay", "suspect")
