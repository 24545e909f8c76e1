"""Groups of inputs that several pages ask for."""

from collections.abc import Mapping, Sequence

import streamlit as st

from annotate.files.essays import text_candidates
from annotate.files.reading import SUFFIXES, read_table
from annotate.files.source import Source
from annotate.learner import MAX_BATCH_SIZE
from annotate.models import MODELS, Recipe
from annotate.neural.settings import DEFAULT_ENCODER
from annotate.rubric import Rubric
from annotate.selection import STRATEGIES
from annotate.store.projects import Settings
from annotate.web import widgets


def table_upload(label: str, key: str) -> Source | None:
    upload = st.file_uploader(label, [suffix.lstrip(".") for suffix in SUFFIXES], key=key)
    if upload is None:
        return None
    with st.expander("File options"):
        left, right = st.columns(2)
        encoding = left.text_input(
            "Encoding", key=f"{key}-encoding", placeholder="Found by itself; or cp1250, cp932, …"
        )
        sheet = right.text_input("Sheet", key=f"{key}-sheet", placeholder="For a workbook with several")
    return Source(upload.name, upload.getvalue(), encoding.strip() or None, sheet.strip() or None)


def text_column(source: Source) -> str | None:
    """Asks for the essay column only where it is in doubt."""
    table = read_table(source)
    return None if len(text_candidates(table)) == 1 else st.selectbox("Essay column", table.columns, None)


def score_columns(rubric: Rubric, columns: Sequence[str], key: str) -> list[str | None]:
    """Where a table has each trait's score."""
    names = ["Score column"] if len(rubric.traits) == 1 else map(widgets.as_label, rubric.columns)
    with st.container(horizontal=True):
        return [
            st.selectbox(name, columns, None, placeholder="Found by itself", key=f"{key}-column-{place}", width=220)
            for place, name in enumerate(names)
        ]


def settings(current: Settings, max_holdout: int, key: str) -> Settings:
    left, right = st.columns(2, gap="large")
    with left:
        strategy = _choice("Strategy", {name: kind.summary for name, kind in STRATEGIES.items()}, current.strategy, key)
        batch_size = st.number_input("Batch size", 1, MAX_BATCH_SIZE, current.batch_size, key=f"{key}-batch")
        st.caption("Training essays in each round: small rounds let the model steer sooner.")
    with right:
        recipe = Recipe.parse(current.model)
        model = _choice("Model", {name: kind.summary for name, kind in MODELS.items()}, recipe.name, key)
        if MODELS[model].takes_encoder:
            label = "Encoder: a model's name on huggingface.co, or a folder"
            encoder = st.text_input(label, recipe.encoder or "", placeholder=DEFAULT_ENCODER, key=f"{key}-encoder")
            model = str(Recipe(model, encoder.strip() or None))
        holdout = st.number_input("Holdout size", 0, max_holdout, current.holdout, key=f"{key}-holdout")
        st.caption(
            "Random essays that are hand-scored only to measure the model: 100 give QWK to about ±0.10, 200 to ±0.07."
        )
    return Settings(strategy, model, batch_size, holdout)


def _choice(label: str, summaries: Mapping[str, str], current: str, key: str) -> str:
    chosen = st.selectbox(label, list(summaries), list(summaries).index(current), key=f"{key}-{label}")
    st.caption(summaries[chosen])
    return chosen
