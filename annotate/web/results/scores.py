"""The scores as they stand, and their downloads."""

import streamlit as st

from annotate.project.handle import Handle
from annotate.project.status import ProjectStatus
from annotate.web import session, steps, widgets

EXPORTS = {
    "project": "Every essay in its original order, with your other columns. The column “source” says whether a person "
    "or the machine gave the score.",
    "test": "A row for each student, with a column for each item, the total, and your other columns. The column "
    "“missing” names each answer that is blank, has a condition code or has no score yet.",
}


def show(assessment: Handle) -> None:
    session.refreshed(3)(lambda: _state(assessment))()
    st.subheader("Download", anchor=False)
    st.write(EXPORTS[assessment.noun])
    with_text = st.checkbox("Include the essays' text")
    widgets.downloads(assessment, "scores-with-essays" if with_text else "scores", "Scores", primary=True)
    if session.status(assessment).has_model():
        st.subheader("Next term", anchor=False)
        st.write(
            "The model and its rubric as one file, with no student's id or essay in it. Give it as “Start from last "
            "term” when you set the same work again."
        )
        widgets.documents(assessment, {"saved.model": "Saved model"})
    detectors = assessment.of_items(Handle.detector).values()
    is_marking = any(item.marking for item in assessment.projects) or any(state.attached for state in detectors)
    if is_marking or assessment.has_marks():
        st.subheader("Feedback", anchor=False)
        st.write("Every essay with its score and its errors: those that scorers marked, or else the detector's.")
        if shares := [state.checking for state in detectors if state.checking is not None]:
            widgets.notice(f"The detector has been through {min(shares):.0%} of the essays.", "warning")
        widgets.documents(assessment, {"feedback.html": "Feedback to print (HTML)"})
        widgets.downloads(assessment, "feedback", "Feedback")


def _state(assessment: Handle) -> None:
    status = session.status(assessment)
    widgets.headline(status.scored())
    steps.in_students(status, status.export_warnings())
    if isinstance(status, ProjectStatus) and status.progress.scoring_all is not None:
        st.progress(status.progress.scoring_all, "The newest model is scoring every essay.")
