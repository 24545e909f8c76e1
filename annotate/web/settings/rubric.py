"""The project's rubric."""

from functools import partial

import streamlit as st

from annotate.project.handle import Handle
from annotate.web import outcomes, rubric_editor, uploading, widgets
from annotate.web.forms import Form


def show(project: Handle) -> None:
    form = Form(f"rubric-{project.id}")
    st.write("Traits and scales can change until the first essay is scored. All else can change at any time.")
    rubric = rubric_editor.edit(project.project.rubric, form)
    finish = partial(uploading.clear, form.key)
    outcomes.button("Save rubric", lambda: project.configure(rubric=rubric()), primary=True, then=finish)
    widgets.documents(project, {"rubric.toml": "The saved rubric (TOML)"})
