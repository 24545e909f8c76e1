"""From a file of essays to round 1."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import streamlit as st

from annotate.files.columns import Columns, guess_id_column, has_only_parts_of_names, text_candidates
from annotate.files.essays import EssayFile
from annotate.files.reading import read_export
from annotate.files.scores import ScoreFile
from annotate.files.table import Table
from annotate.project.intake import importing, settings
from annotate.project.overview import plan_text
from annotate.project.receipts import start_of
from annotate.rubric import Rubric
from annotate.web import outcomes, places, rounds_editor, rubric_editor, session, uploading, widgets
from annotate.web.forms import Form

KEY, NUMBERED, PREVIEW_ROWS = "new", -1, 4
form, rounds_form, rubric_form = Form(KEY), Form(f"{KEY}-rounds"), Form(f"{KEY}-rubric")


def confirm_columns(table: Table) -> Columns | None:
    if table.originals:
        return Columns(0, 1)
    headings = list(map(start_of, table.columns))
    widgets.table([headings, *(list(map(start_of, row.cells)) for row in islice(table.rows(), PREVIEW_ROWS))])
    names, own = dict(enumerate(headings)) | {NUMBERED: "None: number the essays"}, Form(uploading.identity(KEY))
    guess, candidates = guess_id_column(table), text_candidates(table)
    if guess is None and not has_only_parts_of_names(table):
        guess = NUMBERED
    with st.container(horizontal=True):
        ids = own.choice("id", "Id column", list(names), guess, format_func=names.get)
        only = candidates[0] if len(candidates) == 1 else None
        text = own.choice("text", "Essay column", range(len(table.columns)), only, format_func=names.get)
    st.caption("Other columns are kept for the export. Scorers see only the essay.")
    if text is None:
        unsure = f"The columns {table.listing(candidates)} could each be the essay. " if candidates else ""
        widgets.notice(f"{unsure}Choose the essay column to go on.", "warning")
        return None
    if ids is None:
        widgets.notice("No column is surely the id, as students can share a name. Choose one to go on.", "warning")
        return None
    return Columns(None if ids == NUMBERED else ids, text)


def earlier_scores(table: Table, file: EssayFile, rubric: Rubric) -> tuple[ScoreFile, str]:
    with st.container(horizontal=True):
        columns = uploading.score_columns(Form(uploading.identity(KEY)), rubric, table.columns)
        scorer = form.text("scorer", "Who gave them?", importing.EARLIER_SCORER, width=260)
    choices = (file.id_column, file.text_column, table.source.question, columns, rubric.traits, rubric.codes)
    return uploading.once(
        KEY, "scores", choices, lambda: importing.earlier_scores(file, table.source, rubric, columns, True)
    ), scorer


def signal_columns(file: EssayFile) -> list[str]:
    others = list(file.essays[0].other)
    if file.is_of_files or not others:
        return []
    if not form.switch("outside", "This file has a machine's scores, such as a vendor's, that may help the model"):
        return []
    return Form(uploading.identity(KEY)).several("signals", "Signal columns", others, width=420)


def create(draft: importing.Draft, is_named: bool) -> str:
    with st.spinner("Storing the essays"):
        session.show_project(session.workspace().create(draft, allow_same_essays=is_named).id)
    return f"Created {draft.name!r}. {draft.receipt.counts}"


def move_on() -> None:
    uploading.forget(KEY)
    rubric_editor.finish(rubric_form)
    form.reset()
    rounds_form.reset()
    places.go(places.PROGRESS)


def check_and_create(
    table: Table, file: EssayFile, name: str, rubric: Rubric, changes: Callable[[], dict[str, Any]]
) -> None:
    has_scores = not file.is_of_files and form.switch(
        "scored", "Some of these essays have scores already, in this file"
    )
    scores, scorer = earlier_scores(table, file, rubric) if has_scores else (None, "")
    signals, chosen = signal_columns(file), changes()
    basis = (
        file.id_column,
        file.text_column,
        table.source.question,
        settings.can_be_planned(chosen.get("model"), chosen.get("holdout")),
    )
    ranks = uploading.once(KEY, "ranks", basis, lambda: importing.draft(name, file, rubric, **chosen).ranks)
    draft = importing.draft(name, file, rubric, scores=scores, scorer=scorer, ranks=ranks, **chosen).with_signals(
        signals
    )
    uploading.show(draft.receipt)
    if draft.is_planned:
        widgets.aside(plan_text.before_reading(draft.distinct, settings.USUAL_GOAL))
    if st.button("Create project", type="primary"):
        outcomes.act(lambda: create(draft, name != Path(file.name).stem), then=move_on)


def describe(table: Table, columns: Columns) -> None:
    file = uploading.once(KEY, "essays", (columns, table.source.question), lambda: EssayFile.of(table, columns))
    if file.is_of_files:
        widgets.notice(widgets.in_page_terms(f"{file.columns} Students: {len(file.essays):,}."))
    st.subheader("2. Task and rubric", anchor=False)
    name = form.text("name", "Project name", Path(file.name).stem, width=420)
    rubric = rubric_editor.edit(None, rubric_form)
    with st.expander("How essays are picked and scored. The defaults suit most projects"):
        changes = rounds_editor.edit(settings.initial(len(file.essays)), True, rounds_form)
    st.subheader("3. Check and create", anchor=False)
    with widgets.showing_errors("info"):
        check_and_create(table, file, name, rubric(), changes)


session.lead()
session.top_line("New project")
st.subheader("1. Essays", anchor=False)
label = "A zip of submissions from Canvas, Moodle or the like, or a table with an essay in each row (CSV, Excel, JSON)"
with st.container():
    source = uploading.table(label, KEY, of_essays=True)
if source:
    with st.spinner("Reading the essays"):
        essay_table = uploading.once(KEY, "table", None, partial(read_export, source))
    if confirmed := confirm_columns(essay_table):
        describe(uploading.one_question(KEY, essay_table, confirmed), confirmed)
