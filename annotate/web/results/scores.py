"""The scores as they stand, and their downloads."""

import streamlit as st

from annotate.project.exam_handle import ExamHandle
from annotate.project.handle import Handle
from annotate.project.overview import status_text
from annotate.web import session, steps, widgets


def show(project: Handle) -> None:
    session.refreshed(3)(lambda: _state(project))()
    st.subheader("Download", anchor=False)
    st.write(
        "Every essay in its original order, with your other columns. The column “source” says whether a person or "
        "the machine gave the score."
    )
    with_text = st.checkbox("Include the essays' text")
    widgets.downloads(project, "scores-with-essays" if with_text else "scores", "Scores", primary=True)
    if session.progress(project).version:
        next_term(project)
    detector = project.detector()
    if project.project.marking or detector.attached or project.has_marks():
        st.subheader("Feedback", anchor=False)
        st.write("Every essay with its score and its errors: those that scorers marked, or else the detector's.")
        if detector.checking is not None:
            widgets.notice(f"The detector has been through {detector.checking:.0%} of the essays.", "warning")
        widgets.links({f"/download/{project.id}/feedback.html": "Feedback to print (HTML)"})
        widgets.downloads(project, "feedback", "Feedback")


def next_term(project: Handle | ExamHandle) -> None:
    st.subheader("Next term", anchor=False)
    st.write(
        "The model and its rubric as one file, with no student's id or essay in it. Give it as “Start from last term” "
        "when you set the same work again."
    )
    widgets.links({widgets.download_address(project, "saved.model"): "Saved model"})


def _state(project: Handle) -> None:
    now = session.progress(project)
    scored = now.counts.essays - now.pending.total
    widgets.headline(f"{scored:,} of {now.counts.essays:,} essays have a score.")
    steps.in_students(now)
    widgets.warnings(status_text.export_warnings(now))
    if now.scoring_all is not None:
        st.progress(now.scoring_all, "The newest model is scoring every essay.")
