"""Essays that came late."""

import streamlit as st

from annotate.files.essays import NO_ID
from annotate.files.reading import read_table
from annotate.files.source import Source
from annotate.project.handle import Handle
from annotate.store import uploads
from annotate.web import uploading, widgets
from annotate.web.forms import Form


def show(project: Handle) -> None:
    st.write("Late essays are checked and scored like the others, and never train the model.")
    key = f"late-{project.id}"
    with st.container(), widgets.showing_errors():
        if source := uploading.table("A file like the first", key):
            _add(project, source, key)
    uploading.earlier(project, uploads.ESSAYS)


def _add(project: Handle, source: Source, key: str) -> None:
    form = Form(f"{key}-{uploading.identity(key)}")
    columns = uploading.once(key, "columns", None, lambda: read_table(source).columns)
    with st.container(horizontal=True):
        id_column = uploading.column(form, "id", "Id column", [*columns, NO_ID])
        text_column = uploading.column(form, "text", "Essay column", columns)
    choices = (id_column, text_column)
    file = uploading.once(key, "reading", choices, lambda: project.read_essays(source, id_column, text_column))
    preview = uploading.once(key, "preview", choices, lambda: project.add_essays(file, preview=True))
    uploading.confirm(key, preview, "Add the essays", lambda: project.add_essays(file))
