"""Back up the workspace, or delete the project."""

import streamlit as st

from annotate.errors import AnnotateError
from annotate.project.exam_handle import ExamHandle
from annotate.project.handle import Handle
from annotate.web import outcomes, places, widgets
from annotate.web.essays import alerts


def show(project: Handle) -> None:
    st.subheader("Backup", anchor=False)
    st.write("Every project, person and model in one file, which `annotate restore` opens. People can go on scoring.")
    widgets.links({"/backup": "Backup of the workspace"})
    deleting(project, "project")


def deleting(subject: Handle | ExamHandle, noun: str) -> None:
    st.subheader(f"Delete this {noun}", anchor=False)
    st.write("Its essays, scores and models go for good. Take a backup first.")
    confirmed_alerts = alerts.confirm_loss(subject.open_alerts())
    typed = st.text_input(f"Type the {noun}'s name to confirm", key=f"deleting-{noun}-{subject.id}", width=420)
    names = [subject.name, subject.project.title] if noun == "project" else [subject.name]

    def delete() -> str:
        if typed.casefold().split() not in [name.casefold().split() for name in names]:
            raise AnnotateError(f"That is not the {noun}'s name, so nothing was deleted.")
        return subject.delete(confirmed_alerts)

    if st.button(f"Delete the {noun} for good"):
        outcomes.act(delete, then=lambda: places.go(places.HOME))
