"""From one table of answers to round 1 of every item."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import streamlit as st

from annotate.errors import AnnotateError, start_of
from annotate.files import Source, Table, answers
from annotate.files.answers import AnswerFile, Layout
from annotate.files.columns import NO_ID, guess_id_column, text_candidates
from annotate.services.exams import creating
from annotate.services.exams.creating import Total, draft, ranks_of, rubrics_of, starts_of
from annotate.services.intake.earlier import Start
from annotate.web import session, uploading, widgets
from annotate.web.creating import button, read
from annotate.web.forms import Form
from annotate.web.rubric_editor import SCALE_HINT

KEY, EARLIER = "new-test", "new-test-earlier"
BY_COLUMNS, BY_ROWS = "A column for each item", "A row for each answer"


def choose_layout(table: Table, form: Form, total: Total | None) -> Layout | None:
    uploading.first_rows(table)
    item_at = answers.item_column_of(table)
    likely = [table.columns[at] for at in (answers.likely_items if item_at is None else text_candidates)(table)]
    usual = BY_COLUMNS if item_at is None else BY_ROWS
    choose = partial(form.choice, choices=table.columns, format_func=start_of, width=260)
    if form.choice("shape", "The table has", [BY_COLUMNS, BY_ROWS], usual, width=260) == BY_ROWS:
        with st.container(horizontal=True):
            ids = choose("student", "Id column", placeholder="Found by itself")
            item = choose("item", "Item column", stored=None if item_at is None else table.columns[item_at])
            text = choose("text", "Essay column", stored=likely[0] if len(likely) == 1 else None)
        if not (item and text):
            return None
        at = table.column(item)
        named = uploading.once(
            KEY, "items", item, lambda: list(dict.fromkeys(row.cells[at].strip() for row in table.rows()))
        )
        others = [*named[: answers.MAX_ITEMS], *(each for each in table.columns if each not in (ids, item, text))]
        return Layout(ids, (text,), item, scored_elsewhere(form, others, total))
    guess = guess_id_column(table)
    ids = choose(
        "id", "Id column", choices=[*table.columns, NO_ID], stored=NO_ID if guess is None else table.columns[guess]
    )
    free = [each for each in table.columns if each != ids]
    texts = form.several("texts", "Columns with written answers", free, likely, format_func=start_of)
    if not texts:
        return None
    return Layout(ids, tuple(texts), None, scored_elsewhere(form, [each for each in free if each not in texts], total))


def scored_elsewhere(form: Form, choices: list[str], total: Total | None) -> tuple[str, ...]:
    label = "Items that were scored elsewhere, such as multiple choice, and count in the total"
    earlier = total.scored_among(choices) if total else []
    return tuple(form.several("scored", label, choices, earlier, format_func=start_of, placeholder="None"))


def earlier_file() -> tuple[Source | None, Total | None]:
    with st.expander("Start from last term"):
        source = uploading.file("The saved model of the same test", EARLIER)
    with suppress(AnnotateError):  # It is shown with the items.
        return source, creating.read_last_total(source)
    return source, None


def earlier_models(source: Source | None, file: AnswerFile) -> dict[str, Start] | None:
    """None for a file that cannot be used."""
    items = list(file.items)
    with widgets.showing_errors():
        creating.read_last_total(source)
        return uploading.once(EARLIER, "starts", items, lambda: starts_of(source, items)) if source else {}
    return None


def describe(file: AnswerFile, form: Form, source: Source | None, total: Total | None) -> None:
    st.subheader("2. Items", anchor=False)
    name, starts = form.text("name", "Test name", Path(file.name).stem, width=420), earlier_models(source, file)
    earlier = total.weights([*file.items, *file.scores]) if total else {}
    usual = form.text("scale", "Scale", placeholder="As last term" if starts else SCALE_HINT, width=420).strip()
    scales, weights = {}, {}
    with st.expander("Items with another scale or weight"):
        for item in (*file.items, *file.scores):
            label = widgets.as_label(answers.short_name(item))
            with st.container(horizontal=True):
                weights[item] = form.text(f"weight {item}", f"Weight of {label}", str(earlier.get(item, 1)), width=260)
                if item in file.items:
                    scales[item] = (
                        form.text(f"scale {item}", f"Scale of {label}", placeholder=usual, width=260).strip() or usual
                    )
    st.caption("Once the test is made, give each item's task and what earns each score under Settings, Rubric.")
    st.subheader("3. Check and create", anchor=False)
    with widgets.showing_errors("info"):
        if starts is None:
            raise AnnotateError("Mend the file under “Start from last term”, or take it away.")
        if not all(scale or item in starts for item, scale in scales.items()):
            raise AnnotateError(f"Give the scale, such as {SCALE_HINT.partition(',')[0]}.")
        rubrics = rubrics_of(list(file.items), starts, scale={item: scale for item, scale in scales.items() if scale})
        ranks = uploading.once(KEY, "ranks", file.layout, lambda: ranks_of(file, 0))
        test = draft(name, file, rubrics, weights, starts, ranks=ranks, earlier=total)
        uploading.show(test.receipt)
        button("Create test", KEY, test.receipt, lambda: session.workspace().create_exam(test))


label = "A table of all the students' answers (CSV, Excel, JSON)"
if answer_table := read("New test", "answers", label, KEY, has_attempts=True):
    choices = Form(uploading.identity(KEY))
    earlier_source, earlier_total = earlier_file()
    if layout := choose_layout(answer_table, choices, earlier_total):
        with st.spinner("Reading the answers"):
            answer_file = uploading.once(KEY, "answers", layout, partial(AnswerFile.of, answer_table, layout))
        describe(answer_file, Form(KEY), earlier_source, earlier_total)
    else:
        widgets.notice("Choose the columns with the answers to go on.", "warning")
