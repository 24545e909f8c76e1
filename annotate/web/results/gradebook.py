"""Grades and feedback on their way back to Canvas or Moodle."""

import time

import streamlit as st

from annotate.files import Source
from annotate.files.appeals import one_of
from annotate.files.reading import read_gradebook
from annotate.lms.gradebook import CANVAS, MOODLE, Gradebook, number_in, scale_in
from annotate.requests.assessment import Grading
from annotate.services.exam_handle import ExamHandle
from annotate.services.exports.feedback_pages import UNEXPLAINED, WAITING
from annotate.services.handle import Handle
from annotate.web import outcomes, places, session, steps, uploading, widgets
from annotate.web.forms import Form


def show(assessment: Handle) -> None:
    status = session.status(assessment)
    steps.in_students(status, status.export_warnings())
    st.subheader("Grades", anchor=False)
    if assessment.noun == "project" and assessment.project.item:
        widgets.notice("This is one item of a test, whose totals are the grades. Choose the test at the top.")
    else:
        _grades(assessment)
    st.subheader("Feedback for each student", anchor=False)
    st.write(
        "Each student's page has their answers, their scores and why, the comments, and the reply to any appeal. Once "
        "you have downloaded the gradebook, it has the grade too. Upload the zip with Re-Upload Submissions in Canvas, "
        "or Upload multiple feedback files in a zip in Moodle."
    )
    widgets.warnings(assessment.feedback_warnings())
    with st.container():
        _reasons(assessment)
    files = {"feedback.zip": "Feedback pages (zip)", "feedback.html": "All pages, to print (HTML)"}
    widgets.documents(assessment, files)
    changed = {"feedback.zip": "Only the pages that changed (zip)", "feedback.html": "Only those, to print (HTML)"}
    widgets.links({widgets.download_address(assessment, name, since=_now()): text for name, text in changed.items()})
    student = Form(f"preview-{assessment.key}").text(
        "student", "Preview the page of", placeholder="An id or a name", width=300
    )
    if student.strip():
        with widgets.showing_errors():
            widgets.page_link(assessment, one_of(assessment.students(), student, "The page"))


def _now() -> str:
    return repr(time.time())


def _reasons(assessment: Handle) -> None:
    unexplained, waiting = assessment.lacking_reasons()
    if unexplained:
        widgets.notice(UNEXPLAINED.format(unexplained))
        outcomes.button("Have people read them", assessment.queue_unexplained)
    if waiting:
        widgets.notice(WAITING.format(waiting))
        if st.button("See the comments"):
            places.go(places.RESULTS, "Comments", assessment)


def _grades(assessment: Handle) -> None:
    st.write(
        "In Canvas, choose Grades, then Export. In Moodle, open the assignment's submissions and choose Download "
        "grading worksheet. You get that file back with the grades filled in, to upload there."
    )
    key = f"gradebook-{assessment.key}"
    with st.container(), widgets.showing_errors():
        if source := uploading.table("Canvas's gradebook, or Moodle's grading worksheet", key):
            _fill(assessment, source, key)


def _fill(assessment: Handle, source: Source, key: str) -> None:
    book = uploading.once(key, "reading", None, lambda: read_gradebook(source))
    choices = _choices(assessment, book, Form(f"{key}-{uploading.identity(key)}"))
    if choices is None:
        widgets.notice("This gradebook has several assignments. Choose the one that these essays were written for.")
        return
    with st.expander("If groups handed in the work"):
        members = uploading.file("Who is in which group, such as Canvas's export of a group set", f"{key}-members")
        st.caption("Moodle's worksheet names each student's group, so it needs none.")
    filled = assessment.gradebook(book, choices, members)
    widgets.notice(filled.summary, "success")
    widgets.warnings(filled.warnings)
    address = f"/gradebook/{uploading.hand_in(uploading.Waiting(assessment, source, choices, members))}"
    widgets.links({address: "Gradebook with the grades (CSV)"}, primary=True)
    widgets.links({f"{address}?since={_now()}": "Only the grades that changed (CSV)"})


def _choices(assessment: Handle, book: Gradebook, form: Form) -> Grading | None:
    """None until the assignment is known."""
    name, trait, out_of, complete_from, total_out_of = assessment.name, None, "", "", None
    likely = book.likely(name)
    assignment = None if likely is None else book.header[likely]
    with st.container(horizontal=True):
        if len(book.assignments) > 1:
            assignment = form.choice("assignment", "Assignment", book.assignments, assignment, width=320)
        if assignment is None:
            return None
        if isinstance(assessment, ExamHandle):
            if any(assessment.exam.scored_items.values()):
                hint = "With what was scored elsewhere"
                total_out_of = form.text("total_out_of", "Highest total", placeholder=hint, width=260).strip() or None
        elif len((rubric := assessment.project.rubric).traits) > 1:
            hint = "The total" if rubric.has_total else "Choose a trait"
            trait = form.choice("trait", "Score", rubric.columns, placeholder=hint, width=220)
        limit = book.limits[book.column(assignment, name)]
        if not (number_in(limit) or scale_in(limit)):
            out_of = form.text("out_of", "Out of").strip()
        if book.system == CANVAS:
            hint = "Only if it is complete or incomplete"
            complete_from = form.text("complete", "Lowest score that completes it", placeholder=hint, width=300).strip()
    with_comments = book.system == MOODLE and form.switch("comments", "Fill in the feedback comments too")
    grades = {}
    if form.switch("own", "Choose the grade for each score"):
        with st.container(horizontal=True):
            for score in assessment.scoresheet(Grading(trait=trait, total_out_of=total_out_of)).possible:
                grades[score] = form.text(f"grade {score}", f"Grade for {widgets.as_label(score)}", width=130)
    limits = {"out_of": out_of, "complete_from": complete_from, "total_out_of": total_out_of}
    return Grading(assignment=assignment, trait=trait, grades=grades, with_comments=with_comments, **limits)
