"""Every project and test, with its state and its next step."""

import streamlit as st

from annotate.services.handle import Handle
from annotate.services.status import ExamStatus
from annotate.web import outcomes, places, session, steps, widgets


def card(assessment: Handle) -> None:
    status = assessment.status()
    step = status.next_step()
    with st.container(border=True):
        widgets.subheading(assessment.name, badge=step.state)
        widgets.aside(status.size())
        st.text(step.sentence)
        with st.container(horizontal=True):
            steps.button(assessment, status)
            if st.button(f"Open the {assessment.noun}", f"open-{assessment.key}"):
                places.go(places.PROGRESS, assessment=assessment)
        if isinstance(status, ExamStatus):
            steps.items_table(status)


workspace, assessments = session.workspace(), session.assessments()
session.top_line("Your projects")
if workspace.has_traces():
    widgets.notice("Text that was erased or deleted is not yet out of the workspace's files.", "warning")
    outcomes.button("Finish erasing", workspace.finish_erasing)
with st.container(horizontal=True):
    if st.button("New project", type="secondary" if assessments else "primary"):
        places.go(places.NEW_PROJECT)
    if st.button("New test", help="Several items with the same students, and a total for each student."):
        places.go(places.NEW_TEST)
    if st.button("Simulation", help="Replay essays that are already scored, to see how many reads a task needs."):
        places.go(places.SIMULATION)
if not assessments:
    widgets.notice("There is no project yet. Start one with a file of essays.")
for newest in reversed(assessments):
    card(newest)
