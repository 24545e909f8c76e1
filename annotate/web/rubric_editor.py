"""Edit a rubric, starting from nothing, from the project's, or from a file."""

import zlib
from dataclasses import replace
from decimal import Decimal

import streamlit as st

from annotate.files.rubrics import read_rubric
from annotate.files.source import Source
from annotate.rubric import MAX_TRAITS, MAX_WEIGHT, TOTALS, USUAL_CODES, Rubric, Scale, Trait, spelled, usual_total
from annotate.web import widgets

MAX_DESCRIPTOR_BOXES = 31
SCALE_HINT = "0-4, or 1,1.5,2, or A1,A2,B1"


def edit(start: Rubric | None, key: str) -> Rubric | None:
    """None until every trait has a scale."""
    with st.expander("Load a rubric file"):
        if upload := st.file_uploader("A rubric as TOML", ["toml"], key=f"{key}-file"):
            start = read_rubric(Source(upload.name, upload.getvalue()))
            key += f"-{zlib.crc32(upload.getvalue())}"
    given = start.traits if start else ()
    count = 1
    if st.toggle("Score several traits", len(given) > 1, key=f"{key}-several"):
        count = st.number_input("Traits", 2, MAX_TRAITS, max(len(given), 2), key=f"{key}-count", width=160)
    rows = [_trait(given[at] if at < len(given) else None, at + 1, count > 1, f"{key}-{at}") for at in range(count)]
    traits = [trait for trait in rows if trait]
    if len(traits) < count:
        return None
    total = "none"
    if count > 1:
        usual = start.total if start and len(given) > 1 else usual_total(traits)
        total = st.selectbox("Total", list(TOTALS), list(TOTALS).index(usual), key=f"{key}-total-{usual}", width=320)
        st.caption(TOTALS[total])
    task = st.text_area("Task that the students were given", start.task if start else "", key=f"{key}-task")
    source = st.text_area("Source passage, if any", start.source if start else "", key=f"{key}-source")
    described = tuple(_described(trait, count > 1, f"{key}-{at}") for at, trait in enumerate(traits))
    with st.expander("Condition codes"):
        label = "Why an essay cannot be scored: one reason on each line"
        codes = st.text_area(label, "\n".join(start.codes if start else USUAL_CODES), 150, key=f"{key}-codes")
    return Rubric(
        described, task.strip(), source.strip(), total, tuple(filter(None, map(str.strip, codes.split("\n"))))
    )


def _trait(start: Trait | None, number: int, several: bool, key: str) -> Trait | None:
    name, weight = start.name if start else "", start.weight if start else Decimal(1)
    if several:
        left, middle, right = st.columns([3, 3, 1])
        name = left.text_input(f"Trait {number}", name, key=f"{key}-name").strip() or f"Trait {number}"
        typed = right.number_input(f"Weight {number}", 0.0, float(MAX_WEIGHT), float(weight), 1.0, key=f"{key}-weight")
        weight = Decimal(spelled(Decimal(str(typed))))
    box, label = (middle, f"Scale {number}") if several else (st.columns(2)[0], "Scale")
    text = box.text_input(label, str(start.scale) if start else "", placeholder=SCALE_HINT, key=f"{key}-scale")
    if not text.strip():
        return None
    scale = start.scale if start and text == str(start.scale) else Scale.parse(text)
    return Trait(scale, name or Trait.name, start.descriptors if start else {}, weight)


def _described(trait: Trait, several: bool, key: str) -> Trait:
    labels, descriptors = trait.scale.labels, {}
    title = f"Descriptors of {widgets.as_label(trait.name)}" if several else "Descriptors: what earns each score"
    with st.expander(title, expanded=len(labels) <= 7 and not several):
        if len(labels) > MAX_DESCRIPTOR_BOXES:
            described = [label for label in labels if label in trait.descriptors]
            labels = tuple(st.multiselect("Scores to describe", labels, described, key=f"{key}-described"))
        for label in labels:
            old, name = trait.descriptors.get(label, ""), f"Score {widgets.as_label(label)}"
            descriptors[label] = st.text_area(name, old, height=68, key=f"{key}-score-{label}").strip()
    return replace(trait, descriptors={label: text for label, text in descriptors.items() if text})
