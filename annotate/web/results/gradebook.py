"""Grades and feedback on their way back to Canvas or Moodle."""

import streamlit as st

from annotate.files.gradebook import read_gradebook
from annotate.files.source import Source
from annotate.lms.gradebook import CANVAS, MOODLE, Gradebook, number_in, scale_in
from annotate.project.handle import Handle
from annotate.project.outputs.gradebook import Choices, check_is_whole
from annotate.project.overview import status_text
from annotate.web import session, steps, uploading, waiting_files, widgets
from annotate.web.forms import Form


def show(project: Handle) -> None:
    now = session.progress(project)
    steps.in_students(now)
    widgets.warnings(status_text.export_warnings(now))
    st.subheader("Grades", anchor=False)
    with st.container(), widgets.showing_errors("info"):
        check_is_whole(project.project)
        _grades(project)
    st.subheader("Feedback for each student", anchor=False)
    st.write(
        "A page for each student, with the scores and their descriptors, the comments and the marked errors. Once you "
        "have downloaded the gradebook, it has the grade too. Upload the zip with Re-Upload Submissions in Canvas, "
        "or Upload multiple feedback files in a zip in Moodle."
    )
    widgets.warnings(project.feedback_warnings())
    widgets.links({f"/download/{project.id}/feedback.zip": "Feedback pages (zip)"})


def _grades(project: Handle) -> None:
    st.write(
        "In Canvas, choose Grades, then Export. In Moodle, open the assignment's submissions and choose Download "
        "grading worksheet. You get that file back with the grades filled in, to upload there."
    )
    key = f"gradebook-{project.id}"
    with widgets.showing_errors():
        if source := uploading.table("Canvas's gradebook, or Moodle's grading worksheet", key):
            _fill(project, source, key)


def _fill(project: Handle, source: Source, key: str) -> None:
    book = uploading.once(key, "reading", None, lambda: read_gradebook(source))
    choices = _choices(project, book, Form(f"{key}-{uploading.identity(key)}"))
    if choices is None:
        widgets.notice("This gradebook has several assignments. Choose the one that these essays were written for.")
        return
    filled = project.gradebook(book, choices, preview=True)
    widgets.notice(filled.summary, "success")
    widgets.warnings(list(map(widgets.in_page_terms, filled.warnings)))
    ticket = waiting_files.hand_in(waiting_files.Waiting(project.id, source, choices))
    widgets.links({f"/gradebook/{ticket}": "Gradebook with the grades (CSV)"}, primary=True)


def _choices(project: Handle, book: Gradebook, form: Form) -> Choices | None:
    """None until the assignment is known."""
    now = project.project
    likely, trait, out_of, complete_from = book.likely(now.name), None, "", ""
    assignment = None if likely is None else book.header[likely]
    with st.container(horizontal=True):
        if len(book.assignments) > 1:
            assignment = form.choice("assignment", "Assignment", book.assignments, assignment, width=320)
        if assignment is None:
            return None
        if len(now.rubric.traits) > 1:
            hint = "The total" if now.rubric.has_total else "Choose a trait"
            trait = form.choice("trait", "Score", now.rubric.columns, placeholder=hint, width=220)
        limit = book.limits[book.column(assignment, now.name)]
        if not (number_in(limit) or scale_in(limit)):
            out_of = form.text("out_of", "Out of")
        if book.system == CANVAS:
            complete_from = form.text(
                "complete",
                "Lowest score that completes it",
                placeholder="Only if it is complete or incomplete",
                width=300,
            )
    with_comments = book.system == MOODLE and form.switch("comments", "Fill in the feedback comments too")
    grades = {}
    if form.switch("own", "Choose the grade for each score"):
        with st.container(horizontal=True):
            for score in project.scores_to_convert(trait):
                grades[score] = form.text(f"grade {score}", f"Grade for {widgets.as_label(score)}", width=130)
    return Choices(assignment, trait, out_of.strip() or None, grades, with_comments, complete_from.strip() or None)
