"""Every project and test, with its state and its next step."""

import streamlit as st

from annotate.project.handle import Handle
from annotate.project.overview.next_step import counted, next_step
from annotate.web import outcomes, places, session, steps, widgets
from annotate.web.exam import progress


def card(project: Handle) -> None:
    now = project.progress()
    step = next_step(now)
    with st.container(border=True):
        widgets.subheading(now.project.name, badge=step.state)
        widgets.aside(f"{counted(now.counts.essays)} · {counted(now.outlook.made, 'read')} so far")
        st.text(step.sentence)
        with st.container(horizontal=True):
            steps.button(project, now, step)
            if st.button("Open the project", f"open-{project.id}"):
                places.go(places.PROGRESS, project=project.id)


workspace = session.workspace()
session.top_line("Your projects")
if workspace.has_traces():
    widgets.notice("Text that was erased or deleted is not yet out of the workspace's files.", "warning")
    if st.button("Finish erasing"):
        outcomes.act(workspace.finish_erasing)
projects, exams = workspace.projects(), workspace.exams()
with st.container(horizontal=True):
    if st.button("New project", type="secondary" if projects else "primary"):
        places.go(places.NEW_PROJECT)
    if st.button("New test", help="Several items with the same students, and a total for each student."):
        places.go(places.NEW_TEST)
    if st.button("Simulation", help="Replay essays that are already scored, to see how many reads a task needs."):
        places.go(places.SIMULATION)
if not projects:
    widgets.notice("There is no project yet. Start one with a file of essays.")
by_first_item = {exam.project_ids[0]: exam for exam in exams}
items = {project_id for exam in exams for project_id in exam.project_ids}
for each in reversed(projects):
    if each.id in by_first_item:
        progress.card(by_first_item[each.id])
    elif each.id not in items:
        card(each)
