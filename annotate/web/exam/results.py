"""A test's scores, how its students did, and the steps that make the scores final."""

from urllib.parse import urlencode

import streamlit as st

from annotate.project.delivering.auditing import TOO_EARLY
from annotate.project.exam_handle import ExamHandle
from annotate.project.exams import wording
from annotate.project.exams.overview import ExamProgress
from annotate.project.overview.next_step import counted
from annotate.web import outcomes, widgets
from annotate.web.exam import progress
from annotate.web.forms import Form
from annotate.web.results import finishing
from annotate.web.results import scores as project_scores
from annotate.web.results import students as project_students

USUAL_AUDIT = 100


def scores(exam: ExamHandle) -> None:
    now = exam.status().progress
    progress.in_answers(now)
    widgets.warnings(exam.status().export_warnings())
    st.subheader("Download", anchor=False)
    st.write(
        "A row for each student, with a column for each item, the total, and your other columns. The column “missing” "
        "names each answer that is blank, has a condition code or has no score yet."
    )
    widgets.downloads(exam, "scores", "Scores", primary=True)
    if all(item.figures for item in now.items):
        project_scores.next_term(exam)


def students(exam: ExamHandle) -> None:
    form, columns = Form(f"test-results-{exam.id}"), exam.group_columns()
    with st.container(horizontal=True):
        mark = form.text("mark", "Pass mark", placeholder="The lowest total that passes", width=240).strip() or None
        group = form.choice("group", "Group by", columns, placeholder="No groups", width=240) if columns else None
    with widgets.showing_errors("info"), st.spinner("Adding up"):
        project_students.figures(exam.results(mark, group), has_mark=mark is not None)
        widgets.downloads(exam, "results", "This table", {"pass_mark": mark, "group": group})


def finish(exam: ExamHandle) -> None:
    now = exam.status().progress
    progress.in_answers(now)
    widgets.warnings(exam.status().export_warnings())
    for title, step in {"1. Final scores": _scores, "2. Audit": _audit, "3. Report": _report}.items():
        st.subheader(title, anchor=False)
        with st.container():
            step(exam, now)


def _scores(exam: ExamHandle, now: ExamProgress) -> None:
    widgets.notice(wording.next_step(now).sentence, "success" if now.is_settled else "info")
    widgets.aside(wording.figures(now))
    if now.outdated:
        finishing.rescoring(exam, now.outdated)
    is_learning, freezes = not (now.is_frozen or now.is_settled), sum(item.project.freezes for item in now.items)
    finishing.stopping(exam, now.is_frozen, is_learning, freezes)


def _audit(exam: ExamHandle, now: ExamProgress) -> None:
    st.write("Fresh random students. People read each of their answers that the machine scored, as in any round.")
    if not (now.is_frozen or now.is_settled):
        st.caption(TOO_EARLY)
        return
    drawn, second_reads = len(now.exam.audit), sum(item.second_reads for item in now.items)
    if drawn:
        widgets.notice(
            f"The audit has {counted(drawn, 'student')}, with {counted(now.to_read, 'answer')} left to read."
        )
    if second_reads and st.button(f"Do without {counted(second_reads, 'second read')}"):
        outcomes.act(lambda: exam.drop_second_reads())
    form = Form(f"test-audit-{exam.id}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = form.number("size", "Students in all", drawn or min(USUAL_AUDIT, max(now.students // 5, 1)), width=160)
        twice = form.number("twice", "Read twice, %", 0, whole=False, empty=0, width=160)
        form.save("Draw the audit", lambda: exam.audit(size(), twice() / 100), primary=not drawn)


def _report(exam: ExamHandle, now: ExamProgress) -> None:
    if now.exam.verdict is None and not now.is_frozen and not all(item.figures for item in now.items):
        st.caption("It needs a model of every item, so score the first round of each.")
        return
    if not now.exam.audit or now.to_read:
        st.write("Until an audit has all its reads, the report is marked provisional.")
    columns = exam.group_columns()
    groups = st.multiselect("Subgroups", columns, key=f"test-groups-{exam.id}", width=500) if columns else []
    address = widgets.download_address(exam, "report.html")
    widgets.links({f"{address}?{urlencode({'group': groups}, doseq=True)}": "Acceptance report (HTML)"})
