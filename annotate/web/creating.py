"""The first step and the last, of a new project and of a new test."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import streamlit as st

from annotate.domain import Rubric
from annotate.files import Source, Table
from annotate.files.reading import read_export
from annotate.services.handle import Handle
from annotate.services.intake.earlier import Start
from annotate.services.receipts import Receipt
from annotate.services.training import saved_model
from annotate.web import outcomes, places, session, uploading, widgets
from annotate.web.forms import Form


def read(title: str, work: str, label: str, key: str, **kind: bool) -> Table | None:
    """The page's top, and the table that was uploaded there. `work` is what the students handed in."""
    session.lead()
    session.top_line(title)
    st.subheader(f"1. {work.capitalize()}", anchor=False)
    with st.container():
        source = uploading.table(label, key, **kind)
    if source is None:
        return None
    with st.spinner(f"Reading the {work}"):
        return uploading.once(key, "table", None, partial(read_export, source))


def button(label: str, key: str, receipt: Receipt, create: Callable[[], Handle]) -> None:
    """Once it is made, it opens, and the forms and uploads whose keys begin with `key` are empty again."""
    made: list[Handle] = []

    def store() -> str:
        with st.spinner("Storing the students' work"):
            made.append(create())
        return f"Created {made[0].name!r}. {receipt.counts}"

    def move_on() -> None:
        for part in ("", "-earlier", "-rounds", "-rubric"):
            uploading.clear(key + part)
        places.go(places.PROGRESS, assessment=made[0])

    outcomes.button(label, store, primary=True, then=move_on)


class StartFrom(NamedTuple):
    """A saved model brings its `rubric`. Call `start` with the project's, for the start or for an error."""

    rubric: Rubric | None = None
    start: Callable[[Rubric], Start | None] = lambda _: None


def ask_for_a_start(key: str) -> StartFrom:
    with st.expander("Start from last term"):
        source = uploading.file("A saved model, or a table of last term's essays with their scores", key)
        if source is None:
            return StartFrom()
        read = _model if saved_model.looks_like_one(source) else _table
        with widgets.showing_errors():
            return read(source, key, Form(uploading.identity(key)))

    def refuse(_: Rubric) -> None:
        raise source.error("it cannot be used. Mend it or take it away, under “Start from last term”")

    return StartFrom(start=refuse)


def _model(source: Source, key: str, form: Form) -> StartFrom:
    models = {each.about.name: each for each in uploading.once(key, "models", None, lambda: saved_model.read(source))}
    names = list(models)
    model = models[form.choice("item", "Item", names, names[0], width=260) if len(names) > 1 else names[0]]
    st.text(str(model))
    return StartFrom(model.rubric, lambda _: Start.of_model(source.name, model))


def _table(source: Source, key: str, form: Form) -> StartFrom:
    columns = uploading.once(key, "columns", None, lambda: read_export(source).columns)
    with st.container(horizontal=True):
        text = uploading.column(form, "text", "Earlier essay column", columns)
        scores = form.several(
            "scores", "Earlier score column, or one for each trait", columns, placeholder="Found by itself", width=320
        )

    def start(rubric: Rubric) -> Start:
        return uploading.once(
            key, "start", (text, scores, rubric), lambda: Start.of_table(source, rubric, text, scores)
        )

    return StartFrom(start=start)
