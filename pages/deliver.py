"""Freeze the model, audit it, and take the report."""

from urllib.parse import urlencode

import streamlit as st

from annotate.files.essays import read_essays
from annotate.project.delivering import freezing
from annotate.project.intake import late_essays
from annotate.project.outputs import evaluation
from annotate.project.overview import advice, status_text
from annotate.web import forms, session, widgets

project, store, me = session.lead_project(), session.store(), session.lead().name
now = session.progress(project)
state = now.delivery


def freeze_step() -> None:
    if not project.frozen_model:
        widgets.notice(advice.next_step(now))
        st.write("Training stops, the open round closes, and no score changes until you reopen the project.")
        if st.button("Freeze the model", type="primary", disabled=state.version is None):
            widgets.done(freezing.freeze(store, project.id, me))
        return
    widgets.notice(f"Frozen: {state.version and state.version.name}. The scores are under Export.", "success")
    with st.popover("Reopen"):
        st.write("Training goes on, delivered scores may change, and the audit no longer counts.")
        if st.button("Reopen the project", type="primary"):
            widgets.done(freezing.reopen(store, project.id, me))


def auditing() -> None:
    st.write("A fresh random sample, scored as any round is: 200 essays give QWK to about ±0.07, and 500 to ±0.04.")
    if not project.frozen_model:
        st.caption("Freeze the model first.")
        return
    if state.audit:
        st.progress(state.audit_read / state.audit, f"{state.audit_read:,} of {state.audit:,} audit essays are scored.")
    usual = state.audit or min(freezing.USUAL_AUDIT, max(project.pool_end // 5, 1))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = st.number_input("Essays in all", 1, None, usual, 50, key=f"audit-{project.id}", width=200)
        twice = st.number_input("Read twice, %", 0, 100, 0, 25, key=f"twice-{project.id}", width=200)
        drawing = st.button("Draw the audit", type="secondary" if state.audit else "primary")
    st.caption("PRMSE and the fall from human agreement need some essays that two people read.")
    if drawing:
        widgets.done(freezing.draw_audit(store, project.id, me, size, twice / 100))


def reporting() -> None:
    if state.version is None or not (now.holdout_measured or state.audit_read) or not project.screened:
        st.caption("It needs a model that has scored every essay, and a scored holdout or audit.")
        return
    if not state.audit or state.audit_read < state.audit:
        st.write("Until an audit has been scored, the report is marked provisional.")
    columns = evaluation.group_columns(store, project)
    groups = st.multiselect("Subgroups", columns, key=f"groups-{project.id}", width=500) if columns else []
    files = {"report.html": "Acceptance report (HTML)", "rsmeval.zip": "The sample, for RSMTool"}
    query = urlencode({"group": groups}, doseq=True)
    widgets.links({f"/download/{project.id}/{name}?{query}": label for name, label in files.items()})


def adding() -> None:
    st.write("They are checked and scored like the others, and change no other essay's machine score.")
    if source := forms.table_upload("A file like the first, with new ids", f"late-{project.id}"):
        column = forms.text_column(source)
        if st.button("Add the essays"):
            widgets.done(late_essays.add(store, project.id, me, read_essays(source, None, column)))


widgets.show_done()
widgets.warnings(status_text.export_warnings(now))
for title, part in {
    "1. Freeze": freeze_step,
    "2. Audit": auditing,
    "3. Report": reporting,
    "Late essays": adding,
}.items():
    st.subheader(title, anchor=False)
    with widgets.showing_errors():
        part()
