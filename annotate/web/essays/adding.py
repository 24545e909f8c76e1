"""Essays that came late, and students who handed in new work."""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import partial

import streamlit as st

from annotate.errors import some
from annotate.files import Source
from annotate.files.columns import NO_ID
from annotate.services.handle import Handle
from annotate.services.intake.late_essays import Added
from annotate.services.intake.resubmissions import Resubmission
from annotate.store import uploads
from annotate.web import uploading, widgets
from annotate.web.forms import Form

CHOICES = {True: "Take the new work", False: "Keep the earlier work"}
STUDENTS_PER_PAGE = 10
# Comparing takes quadratic time.
MOST_WORDS_COMPARED = 3000

Pieces = list[tuple[str, bool]]


def show(assessment: Handle) -> None:
    st.write("Late essays are checked and scored like the others, and never train the model.")
    key, is_test = f"late-{assessment.key}", assessment.noun == "test"
    with st.container(), widgets.showing_errors():
        label = "A file like the first, or a later download"
        source = uploading.table(label, key, of_essays=not is_test, has_attempts=True)
        if source and is_test:
            _confirm(key, None, "Add the students", partial(assessment.add, source))
        elif source:
            _add(assessment, source, key)
    uploading.earlier(assessment, uploads.ESSAYS)


def _add(project: Handle, source: Source, key: str) -> None:
    form = Form(f"{key}-{uploading.identity(key)}")
    with st.spinner("Reading the essays"):
        table = uploading.once(key, "table", None, lambda: project.read_table(source))
    id_column = text_column = None
    if not table.originals:
        with st.container(horizontal=True):
            id_column = uploading.column(form, "id", "Id column", [*table.columns, NO_ID])
            text_column = uploading.column(form, "text", "Essay column", table.columns)
    choices = (id_column, text_column)
    file = uploading.once(key, "reading", choices, lambda: project.essays_of(table, id_column, text_column))
    _confirm(key, choices, "Add the essays", partial(project.add_essays, file))


def _confirm(key: str, choices: object, label: str, add: Callable[..., Added]) -> None:
    """`add` takes `preview` and `resubmitted`, which is asked for only where some work has changed."""
    preview, taken = uploading.once(key, "preview", choices, lambda: add(preview=True)), None
    if preview.resubmitted:
        taken = _choose_versions(f"{key}-{uploading.identity(key)}-resubmitted", preview.resubmitted)
        if taken is None:
            return
        preview = uploading.once(key, "answered", (choices, taken), lambda: add(preview=True, resubmitted=taken))
    uploading.confirm(key, preview, label, lambda: add(resubmitted=taken))


def _choose_versions(key: str, every: Sequence[Resubmission]) -> list[str] | None:
    """The ids of the students whose new work counts, or None until the lead has answered for all."""
    by_student: dict[str, list[Resubmission]] = {}
    for resubmission in every:
        by_student.setdefault(resubmission.id, []).append(resubmission)
    # Streamlit forgets a widget that is not drawn, as on another page of students.
    answers: dict[str, bool] = st.session_state.setdefault(key, {})
    widgets.notice(
        f"Students who handed in new work: {len(by_student):,}. New work that you take is scored afresh, "
        "and the earlier version stays on the essay's page."
    )
    with st.container(horizontal=True):
        for label, answer in {"Take all the new work": True, "Keep all the earlier work": False}.items():
            st.button(label, f"{key}-all-{answer}", on_click=answers.update, args=(dict.fromkeys(by_student, answer),))
    for student_id in _page(key, list(by_student)):
        _student(f"{key}-{student_id}", by_student[student_id], answers)
    if unanswered := [own[0].student for student_id, own in by_student.items() if student_id not in answers]:
        widgets.notice(f"To go on, say which work counts for {some(unanswered)}", "warning")
        return None
    return [student_id for student_id in by_student if answers[student_id]]


def _page(key: str, ids: list[str]) -> list[str]:
    if len(ids) <= STUDENTS_PER_PAGE:
        return ids
    pages = {at: f"{at + 1} to {min(at + STUDENTS_PER_PAGE, len(ids))}" for at in range(0, len(ids), STUDENTS_PER_PAGE)}
    start = st.selectbox(
        "Students", list(pages), format_func=pages.__getitem__, key=f"{key}-page-{len(ids)}", width=200
    )
    return ids[start : start + STUDENTS_PER_PAGE]


def _student(key: str, own: Sequence[Resubmission], answers: dict[str, bool]) -> None:
    student_id, radio = own[0].id, f"{key}-counts"
    with st.container(border=True, key=f"version-{key}"):
        widgets.subheading(own[0].student)
        for resubmission in own:
            _side_by_side(resubmission)
        st.session_state[radio] = answers.get(student_id)
        st.radio(
            "Which counts?",
            list(CHOICES),
            None,
            CHOICES.__getitem__,
            key=radio,
            on_change=lambda: answers.update({student_id: st.session_state[radio]}),
            horizontal=True,
        )


def _side_by_side(resubmission: Resubmission) -> None:
    earlier, new = resubmission.earlier, resubmission.new
    item = f"{resubmission.item}. " if resubmission.item else ""
    headings = (f"{item}Earlier work, with {earlier.score_in_words}", f"{item}New work")
    texts, faults = _compared(earlier.text, new.text), (earlier.entry.unreadable, new.is_unreadable)
    for column, heading, pieces, is_unreadable in zip(
        st.columns(2, gap="medium"), headings, texts, faults, strict=True
    ):
        with column:
            widgets.aside(heading)
            if any(text.strip() for text, _ in pieces):
                widgets.essay(pieces)
            else:
                widgets.notice("The file cannot be read." if is_unreadable else "It is blank.", "warning")


def _compared(earlier: str, new: str) -> tuple[Pieces, Pieces]:
    """Each text, with the words highlighted that the other lacks."""
    old_words, new_words = (re.findall(r"\S+\s*", text) for text in (earlier, new))
    if max(len(old_words), len(new_words)) > MOST_WORDS_COMPARED:
        return [(earlier, False)], [(new, False)]
    old_bare, new_bare = ([word.strip() for word in words] for words in (old_words, new_words))
    steps = SequenceMatcher(None, old_bare, new_bare).get_opcodes()
    return (
        [("".join(old_words[start:end]), kind != "equal") for kind, start, end, _, _ in steps],
        [("".join(new_words[start:end]), kind != "equal") for kind, _, _, start, end in steps],
    )
