"""One essay, with its scores, their history and its errors."""

import streamlit as st

from annotate.project.intake import erasing
from annotate.project.modelling import explanations
from annotate.project.overview import essay_view
from annotate.screening import FLAGS
from annotate.web import adjudicating, session, widgets

project, store = session.lead_project(), session.store()
key = f"essay-{project.id}"


def step(earlier: bool) -> None:
    st.session_state[key] = essay_view.neighbour(store, project, st.session_state.get(key, ""), earlier)


def scores(view: essay_view.EssayView) -> None:
    reported = project.reported
    if view.delivered:
        sealed = view.delivered
        st.text(f"Delivered: {sealed.code or reported.describe(sealed.points)}, by {sealed.scored_by}")
    for flag in () if view.erased else view.flags:
        widgets.notice(f"Flag {flag}: {FLAGS[flag]}", "warning")
    if view.case:
        outcome = view.case.outcome
        given = outcome.code or reported.describe(outcome.points)
        st.text(f"Hand score: {given if view.case.is_final else 'pending, for a second read or adjudication'}")
    if view.machine:
        st.text(f"Machine score: {reported.describe([each.point for each in view.machine])}")
        st.text(f"Confidence: {', '.join(f'{each.confidence:.2f}' for each in view.machine)}")
    if view.awaited:
        widgets.notice("Someone is due to score this essay. What the models make of it shows once they have.")
    if view.essay.marked_by:
        st.caption(view.essay.caution)
    if view.case:
        with st.expander("Change the hand score"):
            adjudicating.form(project, view.case)


def erasure(name: str) -> None:
    with st.expander("Erase this essay"):
        st.write("Its text, your other columns, and comments and alerts on it go for good. Its id and score stay.")
        if st.button("Erase it for good", f"erase-{project.id}-{name}"):
            widgets.done(erasing.erase_essay(store, project.id, session.lead().name, name))


def reasons(why: explanations.Explanation) -> None:
    widgets.table(why.table)
    st.caption(explanations.METHOD)
    for each in why.neighbours:
        with st.expander(f"A near hand-scored essay: {widgets.as_label(f'{each.essay}, scored {each.score}')}"):
            widgets.essay([(each.text, False)])


if key not in st.session_state:
    step(earlier=False)
with st.container(horizontal=True, vertical_alignment="bottom"):
    name = st.text_input("Essay id", key=key, width=300)
    st.button("Previous", on_click=step, args=(True,))
    st.button("Next", on_click=step, args=(False,))

widgets.show_done()
with widgets.showing_errors():
    chosen = essay_view.view(store, project, name)
    left, right = st.columns([3, 2], gap="large")
    with left:
        if chosen.erased:
            widgets.notice("This essay was erased.")
        widgets.essay(chosen.essay.pieces)
    with right:
        scores(chosen)
        if chosen.machine and st.toggle("Why this machine score?", key="why"):
            reasons(explanations.why(store, project, name))
        if not chosen.erased:
            erasure(name)
    if chosen.history.rows:
        st.subheader("History", anchor=False)
        widgets.sheet(chosen.history, hidden=["essay_id"])
