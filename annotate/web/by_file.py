"""Have essays scored outside Annotate: a batch goes out as a file, and scores come back as one."""

import streamlit as st

from annotate.files.reading import read_export
from annotate.files.source import Source
from annotate.project.exam_handle import ExamHandle
from annotate.project.handle import Handle
from annotate.project.overview import status_text
from annotate.store import uploads
from annotate.web import session, uploading, widgets
from annotate.web.forms import Form


def show(project: Handle) -> None:
    st.subheader("1. Send the batch", anchor=False)
    session.refreshed(2)(lambda: _downloads(project))()
    st.subheader("2. Record the scores", anchor=False)
    key = f"scores-{project.id}"
    with st.container(), widgets.showing_errors():
        if source := uploading.table("A table with the essays' ids and their scores", key):
            _record(project, source, key)
    uploading.earlier(project, uploads.SCORES)


def _downloads(project: Handle) -> None:
    now = session.progress(project)
    widgets.notice(status_text.round_summary(now))
    if now.round.unread:
        blind = st.checkbox("Hide your essay ids from the scorer", value=True)
        st.write("Ask the scorer to fill in the scores. If there is no column for them, they add one named “score”.")
        widgets.downloads(project, "batch-blind" if blind else "batch", "Batch")
    if now.rereads:
        st.write("These wait for a second read. Send them to someone who has not read them.")
        widgets.downloads(project, "second-reads-blind", "Second reads")
    if now.queued:
        st.write("These wait in the review queue.")
        widgets.downloads(project, "queue-blind", "Review queue")


def choose_scorer(project: Handle | ExamHandle) -> str | None:
    known = [member.person.name for member in project.roster() if not member.person.removed]
    hint = "Choose, or type a new name"
    return st.selectbox("Who scored these?", known, None, placeholder=hint, accept_new_options=True, width=280)


def _record(project: Handle, source: Source, key: str) -> None:
    rubric, form = project.project.rubric, Form(f"{key}-{uploading.identity(key)}")
    columns = uploading.once(key, "columns", None, lambda: read_export(source, rubric.columns).columns)
    with st.container(horizontal=True):
        scorer = choose_scorer(project)
        id_column = uploading.column(form, "id", "Id column", columns)
        score_columns = uploading.score_columns(form, rubric, columns)
    settling = form.switch("settling", "These scores settle disputes")
    choices = (id_column, score_columns, settling, rubric)
    file = uploading.once(
        key, "reading", choices, lambda: project.read_scores(source, id_column, score_columns, settling)
    )
    if not scorer:
        widgets.notice("Say who scored these, to see what will be stored.")
        return
    preview = uploading.once(key, "preview", (choices, scorer), lambda: project.record(file, scorer, preview=True))
    uploading.confirm(key, preview, "Record scores", lambda: project.record(file, scorer, confirmed=True))
