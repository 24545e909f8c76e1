"""Hand scores that need a second look: reads that are too far apart, and likely slips."""

import streamlit as st

from annotate.project.handle import Handle
from annotate.project.modelling import slips
from annotate.project.reads.cases import Case
from annotate.web import judging, outcomes, session, widgets

MAX_LISTED = 200


def show(project: Handle) -> None:
    disputed, suspects = project.second_looks()
    st.subheader("Reads too far apart", anchor=False)
    if disputed:
        _settle_one_of(project, disputed, f"Essays to settle: {len(disputed):,}", "disputed")
    else:
        widgets.notice("Nothing waits to be settled. An essay appears here when two reads of it are too far apart.")
    st.subheader("Likely slips", anchor=False)
    st.caption("Training scores far from what all the other scores predict. The scorer may well be right.")
    if suspects is None:
        session.refreshed(2)(lambda: _wait_for_search(project))()
    elif not suspects:
        widgets.notice(
            f"None stands out. The search needs {slips.MIN_SCORES} training scores, and leaves out a sealed holdout."
        )
    else:
        widgets.records(slips.sheet(suspects))
        if st.button("Have another scorer read them"):
            outcomes.act(lambda: project.reread(suspects))
        if undisputed := [each.case for each in suspects if not each.case.is_disputed]:
            with st.expander("Or settle them yourself"):
                _settle_one_of(project, undisputed, "Essay", "suspect")


def _settle_one_of(project: Handle, cases: list[Case], label: str, key: str) -> None:
    by_name, rubric = {case.first.essay: case for case in cases[:MAX_LISTED]}, project.project.rubric
    case = by_name[st.selectbox(label, list(by_name), key=f"{key}-{project.id}", width=300)]
    left, right = st.columns([3, 2], gap="large")
    with left:
        widgets.essay([(project.text_of(case.first.essay_id), False)])
    with right:
        judging.side_by_side(rubric, case)
        judging.settle(project, case)
        judging.descriptors(rubric, expanded=True)


def _wait_for_search(project: Handle) -> None:
    """The first drawing asks for the search, and a later one finds it done."""
    key = f"searching-{project.id}"
    if not st.session_state.get(key):
        project.search_for_slips()
        st.session_state[key] = True
    elif not project.is_searching_for_slips():
        del st.session_state[key]
        st.rerun()
    widgets.notice("Checking each training score against all the others.")
