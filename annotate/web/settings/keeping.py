"""Back up the workspace, or delete a project or a test."""

import streamlit as st

from annotate.errors import AnnotateError
from annotate.project.handle import Handle
from annotate.web import outcomes, places, widgets
from annotate.web.essays import alerts


def show(assessment: Handle) -> None:
    noun = assessment.noun
    st.subheader("Backup", anchor=False)
    st.write("Every project, person and model in one file, which `annotate restore` opens. People can go on scoring.")
    widgets.links({"/backup": "Backup of the workspace"})
    st.subheader(f"Delete this {noun}", anchor=False)
    st.write("Its essays, scores and models go for good. Take a backup first.")
    confirmed_alerts = alerts.confirm_loss(assessment.open_alerts())
    typed = st.text_input(f"Type the {noun}'s name to confirm", key=f"deleting-{assessment.key}", width=420)
    names = [assessment.name, assessment.project.title] if noun == "project" else [assessment.name]

    def delete() -> str:
        if typed.casefold().split() not in [name.casefold().split() for name in names]:
            raise AnnotateError(f"That is not the {noun}'s name, so nothing was deleted.")
        return assessment.delete(confirmed_alerts)

    outcomes.button(f"Delete the {noun} for good", delete, then=lambda: places.go(places.HOME))
