"""Who did what, and when."""

import streamlit as st

from annotate.files.writing import Sheet
from annotate.project.handle import Handle
from annotate.web import widgets

MAX_SHOWN = 200


def show(project: Handle) -> None:
    st.subheader("Reads", anchor=False)
    st.write("Every read: who gave which score and when, with comments, corrections and regrades.")
    widgets.downloads(project, "reads", "Reads")
    st.subheader("Changes", anchor=False)
    log = project.table("log")
    if newest_first := list(log.rows)[::-1]:
        widgets.records(Sheet(log.columns, newest_first[:MAX_SHOWN]))
        widgets.downloads(project, "log", "All changes")
    else:
        widgets.notice("Nothing has been changed yet. Settings, uploads, regrades and changes to the team appear here.")
