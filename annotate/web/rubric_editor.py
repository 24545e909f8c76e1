"""Edit a rubric, starting from nothing, from the project's, or from a file. A mistake in one box empties no other."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

import streamlit as st

from annotate.domain import KeyPoint, Rubric, Scale, Trait, spelled
from annotate.domain.rubric import MAX_TRAITS, TOTALS, USUAL_CODES, usual_total
from annotate.errors import AnnotateError
from annotate.files.key_points import from_lines
from annotate.files.rubrics import read_rubric
from annotate.web import uploading, widgets
from annotate.web.forms import Form

MAX_DESCRIPTOR_BOXES = 31
KEY_POINTS_HINT = "The water became a gas.\nThe sun warmed it. (2 points)\nSays that the water disappeared. (-1)"
SCALE_HINT = "0-4, or 1,1.5,2, or A1,A2,B1"


@dataclass(frozen=True)
class _Typed:
    """A trait as it stands in its boxes. `scale` is None while that box is empty or wrong."""

    name: str
    scale: Scale | None
    weight: Callable[[], float]
    start: Trait | None


def edit(start: Rubric | None, form: Form) -> Callable[[], Rubric]:
    """Call the result for the rubric, or for an error that says what it lacks."""
    with st.expander("Load a rubric file"), widgets.showing_errors():
        if source := uploading.file("A rubric as TOML", f"{form.key}-toml", [".toml"]):
            start = read_rubric(source)
            uploading.once(f"{form.key}-toml", "loading", None, form.reset)
    given = start.traits if start else ()
    count = 1
    if form.switch("several", "Score several traits", len(given) > 1):
        count = form.choice("count", "Traits", range(2, MAX_TRAITS + 1), max(len(given), 2), width=160)
    typed = [_trait(form, given[at] if at < len(given) else None, at, count > 1) for at in range(count)]
    total = "none"
    if count > 1:
        usual = usual_total([Trait(each.scale or Scale(("0", "1"))) for each in typed])
        total = form.choice(
            "total", "Total", list(TOTALS), start.total if start and len(given) > 1 else usual, width=320
        )
        st.caption(TOTALS[total])
    task = form.lines("task", "Task that the students were given", start.task if start else "")
    passage = form.lines("source", "Source passage, if any", start.source if start else "")
    described = [_descriptors(form, each, at, count > 1) for at, each in enumerate(typed)]
    with st.expander("Key points and answer key"):
        points = [_key_points(form, each, at, count > 1) for at, each in enumerate(typed)]
        label = "Answer key, for short answers: one right answer on each line"
        key = form.lines("key", label, "\n".join(start.answer_key if start else ()), height=68)
    with st.expander("Condition codes"):
        label = "Why an essay cannot be scored: one reason on each line"
        codes = form.lines("codes", label, "\n".join(start.codes if start else USUAL_CODES), height=150)

    def rubric() -> Rubric:
        traits = []
        for each, descriptors, key_points in zip(typed, described, points, strict=True):
            if each.scale is None:
                raise AnnotateError(f"Give the scale{f' of {each.name}' if count > 1 else ''}, such as {SCALE_HINT}.")
            weight = Decimal(spelled(Decimal(str(each.weight()))))
            by_total = each.start.by_total if each.start and each.start.scale == each.scale else ()
            traits.append(Trait(each.scale, each.name, descriptors, weight, key_points(), by_total))
        reasons, answers = (tuple(filter(None, map(str.strip, lines.split("\n")))) for lines in (codes, key))
        return Rubric(tuple(traits), task.strip(), passage.strip(), total, reasons, answers)

    return rubric


def _trait(form: Form, start: Trait | None, at: int, several: bool) -> _Typed:
    name, stored_weight = start.name if start else "", float(start.weight) if start else 1.0
    weight: Callable[[], float] = stored_weight.__float__
    with st.container(horizontal=True):
        if several:
            name = form.text(f"name {at}", f"Trait {at + 1}", name, width=300).strip() or f"Trait {at + 1}"
        label, stored = f"Scale {at + 1}" if several else "Scale", str(start.scale) if start else ""
        text = form.text(f"scale {at}", label, stored, placeholder=SCALE_HINT, width=300)
        if several:
            weight = form.number(f"weight {at}", f"Weight {at + 1}", stored_weight, whole=False, width=100)
    scale = start.scale if start and text == stored else None
    with st.container(), widgets.showing_errors():
        scale = scale or (Scale.parse(text) if text.strip() else None)
    return _Typed(name or Trait.name, scale, weight, start)


def _key_points(form: Form, trait: _Typed, at: int, several: bool) -> Callable[[], tuple[KeyPoint, ...]]:
    """They can be pasted here only at first. Later, each change must say which point it is about."""
    of_trait = f" of {widgets.as_label(trait.name)}" * several
    if known := trait.start.key_points if trait.start else ():
        st.caption(f"Key points{of_trait}: {len(known)}. Change them under Settings, Key points.")
        return lambda: known
    lines = form.lines(f"points {at}", f"Key points{of_trait}, one on each line", placeholder=KEY_POINTS_HINT)
    return lambda: tuple(from_lines(lines))


def _descriptors(form: Form, trait: _Typed, at: int, several: bool) -> dict[str, str]:
    labels, stored = trait.scale.labels if trait.scale else (), trait.start.descriptors if trait.start else {}
    title = f"Descriptors of {widgets.as_label(trait.name)}" if several else "Descriptors: what earns each score"
    with st.expander(title, expanded=0 < len(labels) <= 7 and not several):
        if not labels:
            st.caption("A box for each score appears here once the scale is given.")
        if len(labels) > MAX_DESCRIPTOR_BOXES:
            described, key = [label for label in labels if label in stored], f"{form.key}-described-{at}"
            labels = tuple(st.multiselect("Scores to describe", labels, described, key=key, persist_state="session"))
        texts = {
            label: form.lines(
                f"score {at} {label}", f"Score {widgets.as_label(label)}", stored.get(label, ""), height=68
            )
            for label in labels
        }
    return {label: text.strip() for label, text in texts.items() if text.strip()}
