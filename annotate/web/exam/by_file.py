"""A test's files: a batch of all its items, their scores, and students who came late."""

import streamlit as st

from annotate.files.source import Source
from annotate.project.exam_handle import ExamHandle
from annotate.web import by_file, session, uploading, widgets
from annotate.web.essays import adding


def show(exam: ExamHandle) -> None:
    st.subheader("Send a batch", anchor=False)
    session.refreshed(2)(lambda: _batch(exam))()
    st.subheader("Record its scores", anchor=False)
    with st.container(), widgets.showing_errors():
        key = f"test-scores-{exam.id}"
        if source := uploading.table(
            "The batch with its scores, or a table with a column of scores for each item", key
        ):
            _record(exam, source, key)
    st.subheader("Add late students", anchor=False)
    with st.container(), widgets.showing_errors():
        key = f"test-late-{exam.id}"
        if source := uploading.table("A table like the first", key):
            adding.confirm(key, None, "Add the students", lambda **how: exam.add(source, **how))
    st.caption("To undo an upload, open the item. Its scores are under Score, By file, and its answers under Essays.")


def _batch(exam: ExamHandle) -> None:
    now = exam.status().progress
    if now.to_read:
        st.write("Every item's answers that need a score. Ask the scorer to fill in the column “score”, or to add it.")
        blind = st.checkbox("Hide your students' ids from the scorer", value=True)
        widgets.downloads(exam, "batch-blind" if blind else "batch", "Batch")
    else:
        st.write("The next answers are being picked." if now.is_working else "No answer needs a score just now.")


def _record(exam: ExamHandle, source: Source, key: str) -> None:
    if not (scorer := by_file.choose_scorer(exam)):
        widgets.notice("Say who scored these, to see what will be stored.")
        return
    preview = uploading.once(
        key, "preview", scorer, lambda: exam.record(exam.read_scores(source), scorer, preview=True)
    )
    uploading.confirm(
        key, preview, "Record scores", lambda: exam.record(exam.read_scores(source), scorer, confirmed=True)
    )
