"""Who did what, and when."""

import streamlit as st

from annotate.files.writing import Cell, Sheet
from annotate.project.handle import Handle
from annotate.web import widgets

MAX_SHOWN = 200


def show(assessment: Handle) -> None:
    st.subheader("Reads", anchor=False)
    st.write("Every read: who gave which score and when, with comments, corrections and regrades.")
    widgets.downloads(assessment, "reads", "Reads")
    st.subheader("Changes", anchor=False)
    logs = assessment.of_items(lambda item: item.table("log"))
    items_of: dict[tuple[Cell, ...], list[str]] = {}
    for name, log in logs.items():
        for change in log.rows:
            items_of.setdefault(tuple(change), []).append(name)
    if not items_of:
        widgets.notice("Nothing has been changed yet. Settings, uploads, regrades and changes to the team appear here.")
        return
    newest = sorted(items_of, key=lambda change: str(change[0]))[::-1][:MAX_SHOWN]
    rows = [[*change, ", ".join(items_of[change]) if len(items_of[change]) < len(logs) else ""] for change in newest]
    widgets.records(Sheet([*log.columns, "only_in"], rows))
    widgets.downloads(assessment, "log", "All changes")
