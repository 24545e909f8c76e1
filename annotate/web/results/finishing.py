"""Freeze the model, audit it, and take the report."""

from urllib.parse import urlencode

import streamlit as st

from annotate.project.delivering.auditing import USUAL_SIZE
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
    for title, step in {"1. Freeze": _freeze, "2. Audit": _audit, "3. Report": _report}.items():
        st.subheader(title, anchor=False)
        with st.container():
            step(project, now)


def _freeze(project: Handle, now: Progress) -> None:
    if now.project.is_frozen:
        widgets.notice(
            f"Frozen: {now.version and now.version.name}. A score now changes only if you regrade it.", "success"
        )
        with st.popover("Reopen", key=f"reopening-{now.project.freezes}"):
            st.write("Training goes on, delivered scores may change, and the audit no longer counts.")
            if st.button("Reopen the project", type="primary"):
                outcomes.act(project.reopen)
    elif now.version is None:
        st.write("There is no model to freeze yet. One is trained when a round has been scored.")
    else:
        widgets.notice(advice.in_figures(now))
        st.write("Training stops, the open round closes, and the scores stay as they are until you reopen the project.")
        if st.button("Freeze the model", type="primary"):
            outcomes.act(project.freeze)


def _audit(project: Handle, now: Progress) -> None:
    audit = now.audit
    st.write("A fresh random sample, scored as any round is: 200 essays give QWK to about ±0.07, and 500 to ±0.04.")
    if not now.project.is_frozen or not audit.most:
        st.caption("No machine score is left to audit." if now.project.is_frozen else "Freeze the model first.")
        return
    if audit.size:
        st.progress(audit.read / audit.size, f"{audit.read:,} of {audit.size:,} audit essays are scored.")
    if audit.second_reads:
        st.write(f"The audit still waits for another person to read {counted(audit.second_reads)}.")
        if not now.project.policy.reads_twice and st.button("Do without these second reads"):
            outcomes.act(lambda: project.audit(None, drop_second_reads=True))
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
