"""Error marks by scorers, and a detector that learns from such marks."""

import streamlit as st

from annotate.files.marked import read_marked
from annotate.files.source import Source
from annotate.models import storage
from annotate.project.checks import detecting
from annotate.project.intake import settings
from annotate.web import forms, session, widgets

MODELS = {"transformer": "transformer: finds more, and can take an hour", "bilstm": "bilstm: takes minutes"}

project, store = session.lead_project(), session.store()


def save_marking() -> None:
    session.lead()
    settings.change(store, project.id, marking=st.session_state["marking"])


@session.refreshed(2)
def current_detector() -> None:
    state = detecting.state(store, project.id)
    if state.error:
        widgets.notice(state.error, "error")
        if st.button("Try again"):
            detecting.try_again(store, project.id)
    if state.training is not None:
        st.progress(state.training, "Training a detector. You can leave this page.")
        if st.button("Stop training"):
            detecting.cancel_training(store, project.id)
            st.rerun()
    if state.attached:
        widgets.notice(f"{state.attached.name} is attached. {state.attached.summary}", "success")
        if state.checking is not None:
            st.progress(state.checking, "It is going through the essays.")
        if st.button("Detach"):
            detecting.detach(store, project.id)
            st.rerun()


st.subheader("Marks by scorers", anchor=False)
st.session_state["marking"] = project.marking
st.toggle(
    "Scorers mark errors by selecting text",
    key="marking",
    on_change=save_marking,
)
st.caption(
    "The marks train the models bilstm and transformer, and appear in the feedback export. "
    "Scorers see the change when they next load the page."
)

if project.marking:
    widgets.links({f"/download/{project.id}/marks.json": "The marks on training essays, to train a detector on"})

st.subheader("Detector", anchor=False)
st.write(
    "A detector highlights likely errors under **Essays** and in the feedback export, and the models `gp` and "
    "`gp-encoder` use its error rate. Scorers never see it."
)
current_detector()
train, attach = st.tabs(["Train one", "Attach a file"])
with train, widgets.showing_errors():
    label = "Essays with each error in double brackets, as in: She [[go]] home. Or BEA-2019's JSON"
    if source := forms.table_upload(label, f"marked-{project.id}"):
        marked, found = read_marked(source, forms.text_column(source))
        widgets.notice(found)
        model = st.radio("Model", list(MODELS), format_func=MODELS.__getitem__)
        if st.button("Train and attach", type="primary"):
            detecting.request_training(store, project.id, source.name, marked, model)
            st.rerun()
with attach, widgets.showing_errors():
    upload = st.file_uploader("A file from `annotate train-detector`", key=f"detector-{project.id}")
    if upload and st.button("Attach", type="primary"):
        detecting.attach(store, project.id, upload.name, storage.read_detector(Source(upload.name, upload.getvalue())))
        st.rerun()
