"""The project's rubric."""

import streamlit as st

from annotate.project.handle import Handle
from annotate.web import outcomes, rubric_editor, widgets
from annotate.web.forms import Form


def show(project: Handle) -> None:
    form = Form(f"rubric-{project.id}")
    st.write("Traits and scales can change until the first essay is scored. All else can change at any time.")
    rubric = rubric_editor.edit(project.project.rubric, form)
    if st.button("Save rubric", type="primary"):
        outcomes.act(lambda: project.configure(rubric=rubric()), then=lambda: rubric_editor.finish(form))
    widgets.links({f"/download/{project.id}/rubric.toml": "The saved rubric (TOML)"})
