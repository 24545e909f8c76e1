"""Ask what a new project starts from: a saved model, or a table of essays that were scored before."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from annotate.files.reading import read_export
from annotate.files.source import Source
from annotate.project.intake.earlier import Start
from annotate.project.modelling import saved
from annotate.rubric import Rubric
from annotate.web import uploading, widgets
from annotate.web.forms import Form


class Answer(NamedTuple):
    """A saved model brings its `rubric`. Call `start` with the project's, for the start or for an error."""

    rubric: Rubric | None = None
    start: Callable[[Rubric], Start | None] = lambda _: None


def ask(key: str) -> Answer:
    with st.expander("Start from last term"):
        source = uploading.file("A saved model, or a table of last term's essays with their scores", key)
        if source is None:
            return Answer()
        read = _model if saved.looks_like_one(source) else _table
        with widgets.showing_errors():
            return read(source, key, Form(uploading.identity(key)))

    def refuse(_: Rubric) -> None:
        raise source.error("it cannot be used. Mend it or take it away, under “Start from last term”")

    return Answer(start=refuse)


def _model(source: Source, key: str, form: Form) -> Answer:
    models = {each.about.name: each for each in uploading.once(key, "models", None, lambda: saved.read(source))}
    names = list(models)
    model = models[form.choice("item", "Item", names, names[0], width=260) if len(names) > 1 else names[0]]
    st.text(str(model))
    return Answer(model.rubric, lambda _: Start.of_model(source.name, model))


def _table(source: Source, key: str, form: Form) -> Answer:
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

    return Answer(start=start)
