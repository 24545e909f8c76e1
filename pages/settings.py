"""Change how the next rounds are picked, and what scorers see."""

from dataclasses import asdict

import streamlit as st

from annotate.project import settings
from annotate.web import forms, session, widgets

project = session.lead_project()

st.subheader("Next rounds", anchor=False)
chosen = forms.settings(project.settings, project.barred, f"settings-{project.id}")
if st.button("Save settings", type="primary"):
    with widgets.showing_errors():
        settings.change(session.store(), project.id, **asdict(chosen))
        widgets.notice("Saved. The open round stays as it is, and the next one uses these.", "success")

st.subheader("What scorers see", anchor=False)
st.text(f"Scale: {project.rubric.scale}")
rubric = forms.rubric_wording(project.rubric, f"rubric-{project.id}")
if st.button("Save wording"):
    with widgets.showing_errors():
        settings.change(session.store(), project.id, rubric=rubric)
        widgets.notice("Saved. Scorers see it when they next load the page.", "success")
