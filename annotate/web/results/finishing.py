"""Freeze the model, audit it, and take the report."""

from urllib.parse import urlencode

import streamlit as st

from annotate.project.delivering.auditing import TOO_EARLY, USUAL_SIZE
from annotate.project.delivering.freezing import STAYING
from annotate.project.exam_handle import ExamHandle
from annotate.project.handle import Handle
from annotate.project.overview import advice, status_text
from annotate.project.overview.next_step import counted
from annotate.project.overview.progress import Progress
from annotate.web import outcomes, session, steps, widgets
from annotate.web.forms import Form


def show(project: Handle) -> None:
    now = session.progress(project)
    steps.in_students(now)
    widgets.warnings(status_text.export_warnings(now))
    if now.project.item:
        widgets.notice(
            "This is one item of a test. Freeze, audit and report all its items at once from the test's page."
        )
    for title, step in {"1. Final scores": _scores, "2. Audit": _audit, "3. Report": _report}.items():
        st.subheader(title, anchor=False)
        with st.container():
            step(project, now)


def _scores(project: Handle, now: Progress) -> None:
    if now.version is None:
        st.write("There is no model yet. One is trained when a round has been scored.")
        return
    widgets.notice(advice.in_figures(now), "success" if now.project.is_settled else "info")
    if moving := len(now.outdated) + len(now.overruled):
        rescoring(project, moving)
    stopping(project, now.project.is_frozen, now.project.is_learning, now.project.freezes)


def rescoring(project: Handle | ExamHandle, moving: int) -> None:
    st.write(f"{counted(moving, 'score')} would change. You can leave them as they are, and freezing keeps them so.")
    if st.button("See whose scores would change", type="primary"):
        outcomes.act(project.rescore)


def stopping(project: Handle | ExamHandle, is_frozen: bool, is_learning: bool, freezes: int) -> None:
    noun = project.noun
    if is_learning:
        st.write("Freezing ends the rounds now. The machine gives its scores only if the goal is met.")
    elif not is_frozen:
        st.write("The scores stay put from here on. Freezing also guards the rubric and the settings against changes.")
    with st.container(horizontal=True):
        if not is_frozen and st.button("Freeze the model" if noun == "project" else "Freeze the test"):
            outcomes.act(project.freeze)
        if not is_learning:
            with st.popover("Reopen", key=f"reopening-{noun}-{freezes}-{is_frozen}"):
                st.write(f"Learning starts again, and any audit no longer counts. {STAYING}")
                if st.button(f"Reopen the {noun}", type="primary"):
                    outcomes.act(project.reopen)


def _audit(project: Handle, now: Progress) -> None:
    audit = now.audit
    st.write(
        "If you want a fresh check, people score a random sample, and those students get the person's score. 200 "
        "essays give QWK to about ±0.07, and 500 to ±0.04."
    )
    has_stopped = now.project.is_frozen or now.project.is_settled
    if not has_stopped or not audit.most:
        st.caption("No machine score is left to audit." if has_stopped else TOO_EARLY)
        return
    if audit.size:
        st.progress(audit.read / audit.size, f"{audit.read:,} of {audit.size:,} audit essays are scored.")
    if audit.second_reads:
        st.write(f"The audit still waits for another person to read {counted(audit.second_reads)}.")
        if not now.project.policy.reads_twice and st.button("Do without these second reads"):
            outcomes.act(project.drop_second_reads)
    form, usual = (
        Form(f"audit-{project.id}"),
        audit.size or min(USUAL_SIZE, max(now.project.pool_end // 5, 1), audit.most),
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = form.number("size", "Essays in all", usual, width=160)
        twice = form.number("twice", "Read twice, %", 0, whole=False, empty=0, width=160)
        form.save("Draw the audit", lambda: project.audit(size(), twice() / 100), primary=not audit.size)
    st.caption("Comparing the machine with a second person needs some essays that two people read.")


def _report(project: Handle, now: Progress) -> None:
    if now.version is None or not (now.holdout_measured or now.audit.read) or not now.project.screened:
        st.caption("It needs a model that has scored every essay, and a scored holdout or audit.")
        return
    if not now.audit.size or now.audit.read < now.audit.size or now.audit.second_reads:
        st.write("Until an audit has all its reads, the report is marked provisional.")
    columns = project.group_columns()
    groups = st.multiselect("Subgroups", columns, key=f"groups-{project.id}", width=500) if columns else []
    files = {"report.html": "Acceptance report (HTML)", "rsmeval.zip": "The sample, for RSMTool"}
    query = urlencode({"group": groups}, doseq=True)
    widgets.links({f"/download/{project.id}/{name}?{query}": label for name, label in files.items()})
