"""From a file of essays to round 1."""

from dataclasses import asdict
from itertools import islice
from pathlib import Path

import pandas as pd
import streamlit as st

from annotate.files.essays import NO_ID as NO_ID_COLUMN
from annotate.files.essays import Columns, all_essays, guess_id_column, text_candidates
from annotate.files.reading import read_table
from annotate.files.scores import Mark, read_marks
from annotate.files.table import Table
from annotate.project.intake import importing, settings
from annotate.rubric import Rubric
from annotate.web import forms, rubric_editor, session, widgets

NO_ID = -1
PREVIEW_ROWS = 5


def confirm_columns(table: Table) -> Columns | None:
    rows = [row.cells for row in islice(table.rows(), PREVIEW_ROWS)]
    st.dataframe(pd.DataFrame(rows, columns=table.columns), hide_index=True)
    names = dict(enumerate(table.columns)) | {NO_ID: "None: number the essays"}
    guess, candidates = guess_id_column(table), text_candidates(table)
    left, right = st.columns(2)
    ids = left.selectbox("Id column", list(names), len(table.columns) if guess is None else guess, names.__getitem__)
    text = right.selectbox(
        "Essay column",
        range(len(table.columns)),
        candidates[0] if len(candidates) == 1 else None,
        names.__getitem__,
    )
    st.caption("Other columns are kept for the export. Scorers see only the essay.")
    if text is None:
        unsure = f"The columns {table.listing(candidates)} could each be the essay. " if candidates else ""
        widgets.notice(f"{unsure}Choose the essay column to go on.", "warning")
        return None
    return Columns(None if ids == NO_ID else ids, text)


def earlier_scores(table: Table, columns: Columns, rubric: Rubric) -> tuple[list[Mark], str]:
    if not st.toggle("Some of these essays have scores already, in this file"):
        return [], ""
    names = forms.score_columns(rubric, table.columns, "earlier")
    scorer = st.text_input("Who gave them?", importing.EARLIER_SCORER, width=320)
    return read_marks(
        table.source, rubric, NO_ID_COLUMN if columns.id is None else table.columns[columns.id], names
    ), scorer


def describe_and_create(table: Table, columns: Columns, file_key: str) -> None:
    # A large file takes seconds to read, and the page runs again at every edit.
    if st.session_state.get("essays", [None])[0] != (file_key, columns):
        st.session_state["essays"] = (file_key, columns), all_essays(table, columns)
    essays = st.session_state["essays"][1]

    st.subheader("2. Task and rubric", anchor=False)
    default_name = Path(table.source.name).stem
    name = st.columns(2)[0].text_input("Project name", default_name)
    if (rubric := rubric_editor.edit(None, "new")) is None:
        widgets.notice(f"Found {len(essays):,} essays. Give the scale, lowest score first, to go on.")
        return
    marks, scorer = earlier_scores(table, columns, rubric)

    st.subheader("3. Rounds", anchor=False)
    st.write("The defaults suit most projects, and you can change them between rounds.")
    chosen = forms.settings(settings.initial(len(essays)), len(essays) - 1, f"new-{len(essays)}")
    if st.button("Create project", type="primary"):
        with st.spinner("Storing the essays"):
            draft = importing.draft(name, essays, rubric, **asdict(chosen))
            project = importing.create_project(
                session.store(), draft, allow_same_essays=name != default_name, scores=marks, scorer=scorer
            )
        del st.session_state["essays"]
        session.show_project(project.id)
        widgets.announce(*importing.import_notes(session.store(), project))


session.lead()
widgets.heading("New project")
st.subheader("1. Essays", anchor=False)
label = "A table with an essay in each row (CSV, TSV, Excel, JSON Lines), or a zip of .txt or .docx files"
if source := forms.table_upload(label, "essay-file"):
    with widgets.showing_errors():
        essay_table = read_table(source)
        if confirmed := confirm_columns(essay_table):
            key = f"{st.session_state['essay-file'].file_id} {source.encoding} {source.sheet}"
            describe_and_create(essay_table, confirmed, key)
