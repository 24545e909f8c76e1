"""Freeze the model, audit it, and take the report."""

import streamlit as st

from annotate.services.delivery.auditing import TOO_EARLY
from annotate.services.delivery.freezing import STAYING
from annotate.services.handle import Handle
from annotate.services.progress.next_step import counted
from annotate.services.progress.status_text import TO_RESCORE
from annotate.services.status import Ending
from annotate.web import outcomes, session, steps, widgets
from annotate.web.forms import Form

AUDITS = {
    "project": ("Essays in all", "people score a random sample, and those students get the person's score."),
    "test": ("Students in all", "people read each answer that the machine scored, of a random sample of students."),
}


def show(assessment: Handle) -> None:
    status = session.status(assessment)
    steps.in_students(status, [warning.removesuffix(f" {TO_RESCORE}") for warning in status.export_warnings()])
    if assessment.noun == "project" and assessment.project.item:
        widgets.notice("This is one item of a test. To finish all its items at once, choose the test at the top.")
    for title, step in {"1. Final scores": _scores, "2. Audit": _audit, "3. Report": _report}.items():
        st.subheader(title, anchor=False)
        with st.container():
            step(assessment, status.ending())


def _scores(assessment: Handle, ending: Ending) -> None:
    if not ending.verdict:
        st.write("There is no model yet. One is trained when a round has been scored.")
        return
    widgets.notice(ending.verdict, "success" if ending.is_settled else "info")
    if moving := ending.would_move:
        st.write(
            f"{counted(moving, 'score')} would change. You can leave them as they are, and freezing keeps them so."
        )
        outcomes.button("See whose scores would change", assessment.rescore, primary=True)
    if ending.is_learning:
        st.write("Freezing ends the rounds now. The machine gives its scores only if the goal is met.")
    elif not ending.is_frozen:
        st.write("The scores stay put from here on. Freezing also guards the rubric and the settings against changes.")
    with st.container(horizontal=True):
        if not ending.is_frozen:
            outcomes.button("Freeze the test" if assessment.noun == "test" else "Freeze the model", assessment.freeze)
        if not ending.is_learning:
            freezes = sum(item.freezes for item in assessment.projects)
            with st.popover("Reopen", key=f"reopening-{assessment.key}-{freezes}-{ending.is_frozen}"):
                st.write(f"Learning starts again, and any audit no longer counts. {STAYING}")
                outcomes.button(f"Reopen the {assessment.noun}", assessment.reopen, primary=True)


def _audit(assessment: Handle, ending: Ending) -> None:
    audit, (label, what) = ending.audit, AUDITS[assessment.noun]
    st.write(f"If you want a fresh check, {what}")
    if ending.is_learning or not audit.most:
        st.caption(TOO_EARLY if ending.is_learning else "No machine score is left to audit.")
        return
    if audit.size:
        widgets.notice(audit.summary)
    if audit.second_reads:
        st.write(f"The audit still waits for another person to read {counted(audit.second_reads)}.")
        if not any(item.policy.reads_twice for item in assessment.projects):
            outcomes.button("Do without these second reads", assessment.drop_second_reads)
    form = Form(f"audit-{assessment.key}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        precision = "A verdict needs 30. 200 give QWK to about ±0.07, and 500 to ±0.04."
        size = form.number("size", label, audit.suggested_size, width=160, help=precision)
        twice = form.number("twice", "Read twice, %", 0, whole=False, empty=0, width=160)
        columns, group = assessment.group_columns(), None
        if columns:
            each = "Each group also gets 30 of its machine scores checked, so that a small one can be judged too."
            group = form.choice("group", "Draw by group", columns, None, placeholder="No groups", width=200, help=each)
        form.save("Draw the audit", lambda: assessment.audit(size(), twice() / 100, group), primary=not audit.size)
    st.caption("Comparing the machine with a second person needs some essays that two people read.")


def _report(assessment: Handle, ending: Ending) -> None:
    if not ending.has_report:
        st.caption("It needs a model that has scored every essay, and people's scores for a random sample.")
        return
    if not ending.audit.size or ending.audit.unread or ending.audit.second_reads:
        st.write("Until an audit has all its reads, the report is marked provisional.")
    columns = assessment.group_columns()
    groups = st.multiselect("Subgroups", columns, key=f"groups-{assessment.key}", width=500) if columns else []
    labels = {"report.html": "Acceptance report (HTML)", "rsmeval.zip": "The sample, for RSMTool"}
    widgets.documents(assessment, labels, groups)
