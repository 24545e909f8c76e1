"""From a file of essays to round 1."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from annotate.domain import STANDARD, Rubric
from annotate.errors import AnnotateError, start_of
from annotate.files import Table
from annotate.files.columns import Columns, guess_id_column, has_only_parts_of_names, question_column, text_candidates
from annotate.files.essay_file import EssayFile
from annotate.files.scores import ScoreFile
from annotate.services.intake import importing, settings
from annotate.services.intake.earlier import Start
from annotate.services.progress import advice
from annotate.web import creating, editors, places, rubric_editor, session, uploading, widgets
from annotate.web.forms import Form

KEY, EARLIER, NUMBERED = "new", "new-earlier", -1
form, rounds_form, rubric_form = Form(KEY), Form(f"{KEY}-rounds"), Form(f"{KEY}-rubric")


def offer_a_test() -> None:
    if st.button("They are the items of a test"):
        uploading.hand_over(KEY, "new-test")
        places.go(places.NEW_TEST)


def confirm_columns(table: Table) -> Columns | None:
    if table.originals:
        return Columns(0, 1)
    headings = list(map(start_of, table.columns))
    uploading.first_rows(table)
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
        if len(candidates) > 1:
            offer_a_test()
        return None
    if ids is None:
        widgets.notice("No column is surely the id, as students can share a name. Choose one to go on.", "warning")
        return None
    return Columns(None if ids == NUMBERED else ids, text)


def with_prompts(table: Table, columns: Columns) -> Table:
    others = [name for at, name in enumerate(table.columns) if at not in (columns.id, columns.text)]
    own = Form(uploading.identity(KEY))
    if table.originals or not others or not own.switch("chose", "The students chose among several prompts"):
        return table
    at = question_column(table, columns.text)
    column = own.choice(
        "prompts", "Prompt column", others, None if at is None or at == columns.id else table.columns[at], width=260
    )
    return replace(table, source=replace(table.source, task_column=column))


def earlier_scores(table: Table, file: EssayFile, rubric: Rubric) -> tuple[ScoreFile, str]:
    with st.container(horizontal=True):
        columns = uploading.score_columns(Form(uploading.identity(KEY)), rubric, table.columns)
        scorer = form.text("scorer", "Who gave them?", importing.EARLIER_SCORER, width=260)
    choices = (file.id_column, file.text_column, table.source.question, columns, rubric.traits, rubric.codes)
    read = partial(importing.earlier_scores, file, table.source, rubric, columns, True)
    return uploading.once(KEY, "scores", choices, read), scorer


def signal_columns(file: EssayFile) -> list[str]:
    others = list(file.essays[0].other)
    if file.is_of_files or not others:
        return []
    if not form.switch("outside", "This file has a machine's scores, such as a vendor's, that may help the model"):
        return []
    return Form(uploading.identity(KEY)).several("signals", "Signal columns", others, width=420)


def check_and_create(
    table: Table, file: EssayFile, name: str, rubric: Rubric, start: Start | None, changes: Callable[[], dict[str, Any]]
) -> None:
    has_scores = not file.is_of_files and form.switch(
        "scored", "Some of these essays have scores already, in this file"
    )
    scores, scorer = earlier_scores(table, file, rubric) if has_scores else (None, "")
    usual: dict[str, Any] = {"model": start.recipe} if start else {}
    signals, chosen = signal_columns(file), usual | changes()
    is_planned = settings.can_be_planned(chosen.get("model"), chosen.get("holdout"))
    basis = (file.id_column, file.text_column, table.source.question, is_planned)
    drafted = partial(importing.draft, name, file, rubric, **chosen)
    ranks = uploading.once(KEY, "ranks", basis, lambda: drafted().ranks)
    draft = drafted(scores=scores, scorer=scorer, ranks=ranks).with_signals(signals).starting_from(start)
    uploading.show(draft.receipt)
    if draft.is_planned and not start:
        widgets.aside(advice.before_reading(draft.distinct, STANDARD, draft.are_short_answers))
    is_named = name != Path(file.name).stem
    creating.button(
        "Create project", KEY, draft.receipt, lambda: session.workspace().create(draft, allow_same_essays=is_named)
    )


def describe(table: Table, columns: Columns) -> None:
    choices = (columns, table.source.question, table.source.task_column)
    try:
        file = uploading.once(KEY, "essays", choices, lambda: EssayFile.of(table, columns))
    except AnnotateError as error:
        if error.field != "question":
            raise
        widgets.notice(str(error), "warning")
        offer_a_test()
        return
    if file.is_of_files:
        widgets.notice(f"{file.columns} Students: {len(file.essays):,}.")
    st.subheader("2. Task and rubric", anchor=False)
    name = form.text("name", "Project name", Path(file.name).stem, width=420)
    earlier = creating.ask_for_a_start(EARLIER)
    rubric = rubric_editor.edit(earlier.rubric, rubric_form)
    with st.expander("Advanced: how essays are picked and scored"):
        changes = editors.edit_rounds(settings.initial(len(file.essays)), True, rounds_form)
    st.subheader("3. Check and create", anchor=False)
    with widgets.showing_errors("info"):
        check_and_create(table, file, name, rubric(), earlier.start(rubric()), changes)


label = "A zip of submissions from Canvas, Moodle or the like, or a table with an essay in each row (CSV, Excel, JSON)"
essays = creating.read("New project", "essays", label, KEY, of_essays=True)
if essays and (confirmed := confirm_columns(essays)):
    essays = with_prompts(essays, confirmed)
    describe(essays if essays.source.task_column else uploading.one_question(KEY, essays, confirmed), confirmed)
