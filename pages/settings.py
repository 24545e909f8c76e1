"""Change how the next rounds are picked, and the rubric."""

from dataclasses import asdict

import streamlit as st

from annotate.project.intake import erasing, settings
from annotate.project.overview import goal
from annotate.web import forms, rubric_editor, session, widgets

project = session.lead_project()

st.subheader("Goal", anchor=False)
with st.container(horizontal=True, vertical_alignment="bottom"):
    qwk = st.number_input("QWK to show", 0.0, 1.0, project.goal, 0.01, key=f"goal-{project.id}", width=200)
    budget = st.number_input(
        "Budget of reads",
        1,
        goal.MAX_BUDGET,
        project.budget,
        50,
        key=f"budget-{project.id}",
        placeholder="No limit",
        width=200,
    )
    unlimited = st.checkbox("No limit", key=f"unlimited-{project.id}") if project.budget else False
    saving = st.button("Save goal")
if saving:
    with widgets.showing_errors():
        goal.change(session.store(), project.id, session.lead().name, round(qwk, 4), 0 if unlimited else budget)
        widgets.notice("Saved. No training round opens past the budget, which counts every read.", "success")

st.subheader("Next rounds", anchor=False)
chosen = forms.settings(project.settings, project.barred, f"settings-{project.id}")
if st.button("Save settings", type="primary"):
    with widgets.showing_errors():
        settings.change(session.store(), project.id, **asdict(chosen))
        widgets.notice("Saved. The open round stays as it is, and the next one uses these.", "success")

st.subheader("Rubric", anchor=False)
st.caption("Traits and scales can change until the first essay is scored. All else can change at any time.")
with widgets.showing_errors():
    rubric = rubric_editor.edit(project.rubric, f"rubric-{project.id}")
    if st.button("Save rubric", disabled=rubric is None):
        settings.change(session.store(), project.id, rubric=rubric, actor=session.lead().name)
        widgets.notice("Saved. Scorers see it when they next load the page.", "success")
widgets.links({f"/download/{project.id}/rubric.toml": "The saved rubric (TOML)"})

st.subheader("Delete", anchor=False)
with st.expander("Delete this project"):
    st.write("Its essays, scores and models go for good. Take a backup first, under **Export**.")
    typed = st.text_input("Type the project's name to confirm", key=f"deleting-{project.id}", width=420)
    if st.button("Delete the project for good"):
        if typed.casefold().split() == project.name.casefold().split():
            widgets.announce(erasing.delete_project(session.store(), project.id))
        widgets.notice("That is not the project's name, so nothing was deleted.", "error")
