"""Download every essay's score."""

import streamlit as st

from annotate.project.checks import detecting
from annotate.project.outputs import history
from annotate.project.overview import status_text
from annotate.web import session, widgets

project = session.lead_project()


@session.refreshed(2)
def freshness() -> None:
    state = session.progress(project)
    widgets.notice(status_text.quality(state))
    widgets.warnings(status_text.export_warnings(state))
    if state.scoring_all is not None:
        st.progress(
            state.scoring_all,
            "The newest model is scoring every essay. Until then, exports use the one before.",
        )


st.subheader("Scores", anchor=False)
freshness()
st.write(
    "Every essay in its original order, with your other columns. `source` says whether the score is `human` "
    "or `machine`, or still `pending`."
)
with_text = st.checkbox("Include the essays' text")
widgets.downloads(project, "scores-with-essays" if with_text else "scores", "Scores")

detector = detecting.state(session.store(), project.id)
if project.marking or detector.attached:
    st.subheader("Feedback", anchor=False)
    st.write("Every essay with its score and its errors: those that a scorer marked, or else the detector's.")
    if detector.checking is not None:
        widgets.notice(f"The detector has been through {detector.checking:.0%} of the essays.", "warning")
    widgets.links({f"/download/{project.id}/feedback.html": "Feedback to print (HTML)"})
    widgets.downloads(project, "feedback", "Feedback")

st.subheader("History", anchor=False)
st.write("Every read: who gave which score and when, with comments and corrections.")
widgets.downloads(project, "reads", "Reads")
if history.log(session.store(), project).rows:
    widgets.downloads(project, "log", "Changes to rules, examples and scorers")

st.subheader("Backup", anchor=False)
st.write("Every project, person and model in one file, which `annotate restore` opens. People can go on scoring.")
widgets.links({"/backup": "Backup of the workspace"})
