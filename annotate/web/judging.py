"""An essay's reads side by side, and the forms in which a lead gives it a score."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from annotate.domain import Case, Rubric
from annotate.errors import AnnotateError
from annotate.files.scores import ScoreFile, parse_mark, with_ticks
from annotate.services.handle import Handle
from annotate.services.progress.essay_views import Query
from annotate.services.scoring.rescoring import Change
from annotate.web import widgets
from annotate.web.forms import Form


def side_by_side(rubric: Rubric, case: Case) -> None:
    rows = [["Trait", *(read.person for read in case.compared)]]
    for place, trait in enumerate(rubric.traits):
        scores = (read.code or trait.scale.labels[read.points[place]] for read in case.compared)
        rows.append([f"{trait.name} (far apart)" if place in case.far_apart else trait.name, *scores])
    for point in rubric.key_points if any(read.ticks for read in case.compared) else ():
        rows.append([point.text, *("✓" * point.is_in(read.ticks.has) if read.ticks else "–" for read in case.compared)])
    if any(read.comment for read in case.compared):
        rows.append(["Comment", *(read.comment for read in case.compared)])
    widgets.table(rows)


def beside_the_essay(project: Handle, case: Case) -> DeltaGenerator:
    """The essay, and on its right its reads. Returns the place below those."""
    left, right = st.columns([3, 2], gap="large")
    with left:
        widgets.essay([(project.text_of(case.first.essay_id), False)])
    with right:
        side_by_side(project.project.rubric, case)
    return right


def descriptors(rubric: Rubric, expanded: bool = False) -> None:
    if any(trait.descriptors for trait in rubric.traits):
        with st.expander("What earns each score", expanded):
            for trait in (each for each in rubric.traits if each.descriptors):
                described = [label for label in reversed(trait.scale.labels) if label in trait.descriptors]
                widgets.table([["Score", trait.name], *([label, trait.descriptors[label]] for label in described)])


def score_boxes(form: Form, rubric: Rubric, start: Sequence[int] = (), placeholder: str = "Choose") -> list[str | None]:
    """A label for each trait."""
    labels = [widgets.as_label(trait.name) for trait in rubric.traits] if len(rubric.traits) > 1 else ["Score"]
    stored: Sequence[str | None] = rubric.labels(start) or [None] * len(labels)
    with st.container(horizontal=True):
        return [
            form.choice(f"score {at}", label, trait.scale.labels, stored[at], placeholder=placeholder, width=150)
            for at, (label, trait) in enumerate(zip(labels, rubric.traits, strict=True))
        ]


def settle(project: Handle, case: Case) -> None:
    stored, name = project.project, case.first.essay
    rubric, form = stored.rubric, Form(f"settle-{case.first.essay_id}")
    labels, code = score_boxes(form, rubric, placeholder="As it stands"), _code_box(form, rubric)
    ticks, comment = _ticks_box(form, rubric), form.text("why", "Why")
    if stored.policy.resolution == "sum":
        st.caption("Your score takes the place of both reads, so it counts twice.")
    points = [None if label is None else t.scale.point(label) for t, label in zip(rubric.traits, labels, strict=True)]
    form.save("Settle", lambda: project.settle(name, points, code, comment, ticks))


def regrade(project: Handle, name: str) -> None:
    rubric, form = project.project.reported, Form(f"regrade-{project.id}-{name}")
    labels, code = score_boxes(form, rubric), _code_box(form, rubric)
    reason = form.text("reason", "Reason", placeholder="Such as: I misread the ending")
    st.caption(
        "This changes this student's score and no other, also in a frozen project. "
        "Comments that were written for the old score are left out of their feedback."
    )
    form.save("Regrade", lambda: project.regrade(name, _one_or_other(labels, code), project.actor, reason))


def read(project: Handle, name: str) -> None:
    """A read like any scorer's, of an essay that is due to be read."""
    rubric, form = project.project.rubric, Form(f"read-{project.id}-{name}")
    labels, code = score_boxes(form, rubric), _code_box(form, rubric)
    ticks, for_student = _ticks_box(form, rubric), form.text("for student", "Comment for the student")

    def store() -> str:
        cells = [label or "" for label in labels] if ticks and not code else _one_or_other(labels, code)
        mark = parse_mark(name, name, cells + [""] * (len(labels) - len(cells)), rubric)
        mark = with_ticks(mark, ticks, rubric) if ticks else mark
        file = ScoreFile(f"a score for {name}", [replace(mark, student_comment=for_student)])
        project.record(file, project.actor, confirmed=True)
        return f"Saved your score for {name}."

    form.save("Save my score", store)


def rescore(project: Handle, query: Query, names: Sequence[str]) -> None:
    """All the answers that the query finds, which have these ids."""
    rubric, form = project.project.rubric, Form(f"rescore-{project.id}")
    scores = [label or "" for label in score_boxes(form, rubric, placeholder="As it stands")]
    points = {number: point.text for number, point in enumerate(rubric.key_points, 1)}
    ways = {"Or tick": None, "Or untick": None}
    with st.container(horizontal=True):
        for way in ways if points else ():
            ways[way] = form.choice(
                way, way, list(points), format_func=points.get, placeholder="A key point", width=320
            )
    left_out = form.several("left out", "Leave out", names, placeholder="Nobody")
    st.caption("You first see each answer, with its score now. The model then learns from the change.")
    form.save("Score them again", lambda: project.rescore_many(query, Change(scores, *ways.values()), left_out))


def _ticks_box(form: Form, rubric: Rubric) -> str:
    """As a table's cell has them."""
    names = {number: point.text for number, point in enumerate(rubric.key_points, 1)}
    hint = "They give the score, unless you choose one"
    chosen = (
        form.several("ticks", "Key points that it has", list(names), format_func=names.get, placeholder=hint)
        if names
        else []
    )
    return " ".join(map(str, chosen))


def _code_box(form: Form, rubric: Rubric) -> str | None:
    codes = rubric.codes
    return form.choice("code", "Or a condition code", codes, placeholder="None", width=310) if codes else None


def _one_or_other(labels: Sequence[str | None], code: str | None) -> list[str]:
    if code and any(labels):
        raise AnnotateError("Which do you mean, the score or the condition code? Clear the other, and try again.")
    if not code and not any(labels):
        raise AnnotateError("Choose a score, or a condition code.")
    return [code] if code else [label or "" for label in labels]
