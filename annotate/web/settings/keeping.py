"""Back up the workspace, or delete the project."""

import streamlit as st

from annotate.errors import AnnotateError
from annotate.project.handle import Handle
from annotate.web import outcomes, places, widgets


def show(project: Handle) -> None:
    st.subheader("Backup", anchor=False)
    st.write("Every project, person and model in one file, which `annotate restore` opens. People can go on scoring.")
    widgets.links({"/backup": "Backup of the workspace"})
    st.subheader("Delete this project", anchor=False)
    st.write("Its essays, scores and models go for good. Take a backup first.")
    typed = st.text_input("Type the project's name to confirm", key=f"deleting-{project.id}", width=420)

    def delete() -> str:
        if typed.casefold().split() != project.project.name.casefold().split():
            raise AnnotateError("That is not the project's name, so nothing was deleted.")
        return project.delete()

    if st.button("Delete the project for good"):
        outcomes.act(delete, then=lambda: places.go(places.HOME))
