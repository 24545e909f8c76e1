"""Hand scores that need a second look: reads that are too far apart, and likely slips."""

from collections.abc import Sequence

import streamlit as st

from annotate.project.handle import Handle
from annotate.project.modelling import slips
from annotate.project.reads.cases import Case
from annotate.web import items, judging, outcomes, session, widgets

MAX_LISTED = 200


def show(assessment: Handle) -> None:
    looks = items.gathered(assessment, Handle.second_looks)
    st.subheader("Reads too far apart", anchor=False)
    if disputed := [(item, where, case) for item, where, look in looks for case in look.disputed]:
        _settle_one_of(disputed, f"Essays to settle: {len(disputed):,}", f"disputed-{assessment.key}")
    else:
        widgets.notice("Nothing waits to be settled. An essay appears here when two reads of it are too far apart.")
    st.subheader("Likely slips", anchor=False)
    st.caption("Training scores far from what all the other scores predict. The scorer may well be right.")
    suspects = {item.id: look.suspects or [] for item, _, look in looks}
    if unsearched := [item for item, _, look in looks if look.suspects is None]:
        session.refreshed(2)(lambda: _wait_for_search(unsearched, f"searching-{assessment.key}"))()
    elif not any(suspects.values()):
        widgets.notice(f"None stands out. The search needs {slips.MIN_SCORES} scores that have trained the model.")
    else:
        widgets.records(assessment.joined(lambda item: slips.sheet(suspects[item.id])))
        rereading = (item.reread(look.suspects) for item, _, look in looks if look.suspects)
        outcomes.button("Have another scorer read them", lambda: " ".join(rereading))
        cases = ((item, where, suspect.case) for item, where, _ in looks for suspect in suspects[item.id])
        if undisputed := [(item, where, case) for item, where, case in cases if not case.is_disputed]:
            with st.expander("Or settle them yourself"):
                _settle_one_of(undisputed, "Essay", f"suspect-{assessment.key}")


def _settle_one_of(cases: Sequence[tuple[Handle, str, Case]], label: str, key: str) -> None:
    by_name = {case.first.essay + where: (item, case) for item, where, case in cases[:MAX_LISTED]}
    item, case = by_name[st.selectbox(label, list(by_name), key=key, width=300)]
    with judging.beside_the_essay(item, case):
        judging.settle(item, case)
        judging.descriptors(item.project.rubric, expanded=True)


def _wait_for_search(unsearched: Sequence[Handle], key: str) -> None:
    """The first drawing asks for the search, and a later one finds it done."""
    if not st.session_state.get(key):
        for item in unsearched:
            item.search_for_slips()
        st.session_state[key] = True
    elif not any(item.is_searching_for_slips() for item in unsearched):
        del st.session_state[key]
        st.rerun()
    widgets.notice("Checking each training score against all the others.")
