"""The goal, the budget, and how the next rounds are picked."""

import streamlit as st

from annotate.project.handle import Handle
from annotate.web import goal_editor, rounds_editor, session, steps, widgets
from annotate.web.forms import Form


def goal(project: Handle) -> None:
    stored, form = project.project, Form(f"goal-{project.id}")
    session.refreshed(3)(lambda: steps.in_students(session.progress(project)))()
    if stored.follows_total:
        widgets.notice(
            "The test's goal is on its total, so this item needs none. One that you give it must be met too."
        )
    aim = goal_editor.edit(form, goal_editor.OF_A_PROJECT if stored.is_planned else ["machine"], stored.aim)
    form.number("budget", "Budget of reads", stored.budget, empty=0, placeholder="No limit")
    st.caption("Rounds stop at the budget, which counts every read, also by hand. Leave it empty for no limit.")
    form.switch("all_by_hand", "Score every essay by hand", stored.all_by_hand)
    form.save("Save goal", lambda: project.set_goal(**goal_editor.changes(form, aim)))


def rounds(project: Handle) -> None:
    form = Form(f"settings-{project.id}")
    st.write("The open round stays as it is, and the next one uses these.")
    changes = rounds_editor.edit(project.project.settings, project.project.is_planned, form)
    form.save("Save settings", lambda: project.configure(**changes()))
