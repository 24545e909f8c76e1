"""Essays that came late."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from annotate.files.columns import NO_ID
from annotate.files.source import Source
from annotate.project.handle import Handle
from annotate.project.intake.late_essays import Added
from annotate.store import uploads
from annotate.web import uploading, widgets
from annotate.web.essays import resubmitted
from annotate.web.forms import Form


def show(assessment: Handle) -> None:
    st.write("Late essays are checked and scored like the others, and never train the model.")
    key, is_test = f"late-{assessment.key}", assessment.noun == "test"
    with st.container(), widgets.showing_errors():
        label = "A file like the first, or a later download"
        source = uploading.table(label, key, of_essays=not is_test, has_attempts=True)
        if source and is_test:
            _confirm(key, None, "Add the students", partial(assessment.add, source))
        elif source:
            _add(assessment, source, key)
    uploading.earlier(assessment, uploads.ESSAYS)


def _add(project: Handle, source: Source, key: str) -> None:
    form = Form(f"{key}-{uploading.identity(key)}")
    with st.spinner("Reading the essays"):
        table = uploading.once(key, "table", None, lambda: project.read_table(source))
    id_column = text_column = None
    if not table.originals:
        with st.container(horizontal=True):
            id_column = uploading.column(form, "id", "Id column", [*table.columns, NO_ID])
            text_column = uploading.column(form, "text", "Essay column", table.columns)
    choices = (id_column, text_column)
    file = uploading.once(key, "reading", choices, lambda: project.essays_of(table, id_column, text_column))
    _confirm(key, choices, "Add the essays", partial(project.add_essays, file))


def _confirm(key: str, choices: object, label: str, add: Callable[..., Added]) -> None:
    """`add` takes `preview` and `resubmitted`, which is asked for only where some work has changed."""
    preview, taken = uploading.once(key, "preview", choices, lambda: add(preview=True)), None
    if preview.resubmitted:
        taken = resubmitted.choose(f"{key}-{uploading.identity(key)}-resubmitted", preview.resubmitted)
        if taken is None:
            return
        preview = uploading.once(key, "answered", (choices, taken), lambda: add(preview=True, resubmitted=taken))
    uploading.confirm(key, preview, label, lambda: add(resubmitted=taken))
