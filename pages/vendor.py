"""Have a round scored outside Annotate: a batch goes out as a file, and scores come back as one."""

import streamlit as st

from annotate.files.reading import read_table
from annotate.files.scores import read_marks
from annotate.project.delivering import review_queue
from annotate.project.overview import status_text
from annotate.project.scoring import by_file
from annotate.web import forms, session, widgets

project = session.lead_project()


@session.refreshed(2)
def this_round() -> None:
    widgets.notice(status_text.round_summary(session.progress(project)))


this_round()
st.subheader("1. Send the batch", anchor=False)
to_do = "add a column named `score`" if len(project.trait_ids) == 1 else "fill in each trait's column"
st.write(f"The open round's unscored essays. Ask the scorer to {to_do}.")
blind = st.checkbox("Hide your essay ids behind opaque ones", value=True)
widgets.downloads(project, "batch-blind" if blind else "batch", "Batch")
if project.policy.second_share:
    st.write("These wait for a second read. Send them to someone who has not read them.")
    widgets.downloads(project, "second-reads-blind", "Second reads")

if review_queue.waiting(session.store(), project):
    st.write("These wait in the review queue.")
    widgets.downloads(project, "queue-blind", "Review queue")

st.subheader("2. Record the scores", anchor=False)
if source := forms.table_upload("A table with essay_id and the scores", f"scores-{project.id}"):
    with widgets.showing_errors():
        columns = read_table(source).columns
        name, ids = st.columns(2)
        scorer = name.text_input("Who scored these?")
        id_column = ids.selectbox("Id column", columns, None, placeholder="Found by itself")
        score_columns = forms.score_columns(project.rubric, columns, f"scores-{project.id}")
        if st.button("Record scores", type="primary"):
            marks = read_marks(source, project.rubric, id_column, score_columns)
            widgets.notice(str(by_file.record(session.store(), project, marks, scorer)), "success")
