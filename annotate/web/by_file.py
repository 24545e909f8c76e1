"""Have essays scored outside Annotate: a batch goes out as a file, and scores come back as one."""

import streamlit as st

from annotate.files import Source
from annotate.files.reading import read_export
from annotate.services.handle import Handle
from annotate.store import uploads
from annotate.web import session, uploading, widgets
from annotate.web.forms import Form

TABLES = {
    "project": "A table with the essays' ids and their scores",
    "test": "The batch with its scores, or a table with a column of scores for each item",
}


def show(assessment: Handle) -> None:
    st.subheader("1. Send the batch", anchor=False)
    session.refreshed(2)(lambda: _downloads(assessment))()
    st.subheader("2. Record the scores", anchor=False)
    key = f"scores-{assessment.key}"
    with st.container(), widgets.showing_errors():
        if source := uploading.table(TABLES[assessment.noun], key):
            _record(assessment, source, key)
    uploading.earlier(assessment, uploads.SCORES)


def _downloads(assessment: Handle) -> None:
    unread = session.status(assessment).unread()
    widgets.notice(unread.summary)
    if unread.in_round:
        blind = st.checkbox("Hide your students' ids from the scorer", value=True)
        st.write("Ask the scorer to fill in the scores. If there is no column for them, they add one named “score”.")
        widgets.downloads(assessment, "batch-blind" if blind else "batch", "Batch")
        if all(item.are_short_answers() for item in assessment.items().values()):
            st.write("Short answers can go out in groups of like ones too. Each row still needs its score.")
            widgets.downloads(assessment, "groups-blind" if blind else "groups", "Groups")
    if unread.second_reads:
        st.write("These wait for a second read. Send them to someone who has not read them.")
        widgets.downloads(assessment, "second-reads-blind", "Second reads")
    if unread.queued:
        st.write("These wait in the review queue.")
        widgets.downloads(assessment, "queue-blind", "Review queue")


def _record(assessment: Handle, source: Source, key: str) -> None:
    items, form = assessment.projects, Form(f"{key}-{uploading.identity(key)}")
    headings = [heading for item in items for heading in (*item.rubric.columns, item.short_name if item.item else None)]
    columns = uploading.once(key, "columns", None, lambda: read_export(source, headings).columns)
    people = [member.person.name for member in assessment.roster() if not member.person.removed]
    with st.container(horizontal=True):
        hint = "Choose, or type a new name"
        scorer = st.selectbox("Who scored these?", people, None, placeholder=hint, accept_new_options=True, width=280)
        id_column = uploading.column(form, "id", "Id column", columns)
        has_one_set = len({tuple(item.rubric.columns) for item in items}) == 1
        score_columns = uploading.score_columns(form, items[0].rubric, columns) if has_one_set else []
    choices = (id_column, score_columns, form.switch("settling", "These scores settle disputes"))
    basis = (choices, [item.rubric for item in items])
    file = uploading.once(key, "reading", basis, lambda: assessment.read_scores(source, *choices))
    if not scorer:
        widgets.notice("Say who scored these, to see what will be stored.")
        return
    preview = uploading.once(key, "preview", (basis, scorer), lambda: assessment.record(file, scorer, preview=True))
    uploading.confirm(key, preview, "Record scores", lambda: assessment.record(file, scorer, confirmed=True))
