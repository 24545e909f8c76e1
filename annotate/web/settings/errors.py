"""Error marks by scorers, and a detector that learns from such marks."""

import streamlit as st

from annotate.engine.models import storage
from annotate.files.columns import text_candidates
from annotate.files.corpora import read_marked
from annotate.files.reading import read_table
from annotate.services.handle import Handle
from annotate.web import outcomes, session, uploading, widgets

MODELS = {"transformer": "transformer: finds more, and can take an hour", "bilstm": "bilstm: takes minutes"}


def show(project: Handle) -> None:
    st.subheader("Marks by scorers", anchor=False)
    label = "Scorers mark errors by selecting text"
    outcomes.toggle(label, project.project.marking, f"marking-{project.id}", lambda on: project.configure(marking=on))
    st.caption(
        "The marks train the models bilstm and transformer, and appear in the feedback export. "
        "Scorers see the change when they next load the page."
    )
    with st.container():
        if project.has_marks():
            widgets.documents(project, {"marks.json": "The marks on training essays, to train a detector on"})
    st.subheader("Detector", anchor=False)
    st.write(
        "A detector highlights likely errors under Essays and in the feedback download, and the usual model uses "
        "how many it finds. Scorers never see it."
    )
    session.refreshed(2)(lambda: _current(project))()
    train, attach = st.tabs(["Train one", "Attach a file"])
    with train, widgets.showing_errors():
        _train(project, f"marked-{project.id}")
    with attach, widgets.showing_errors():
        _attach(project, f"detector-{project.id}")


def _current(project: Handle) -> None:
    state = project.detector()
    if state.error:
        widgets.notice(state.error, "error")
        outcomes.button("Try again", project.retry_detector)
    if state.training is not None:
        st.progress(state.training, "Training a detector. You can leave this page.")
        outcomes.button("Stop training", project.stop_detector_training)
    if state.attached:
        widgets.notice(f"{state.attached.name} is attached. {state.attached.summary}", "success")
        if state.checking is not None:
            st.progress(state.checking, "It is going through the essays.")
        outcomes.button("Detach", project.detach_detector)


def _train(project: Handle, key: str) -> None:
    label = "Essays with each error in double brackets, as in: She [[go]] home. Or BEA-2019's JSON"
    if source := uploading.table(label, key):
        table = read_table(source)
        column = None if len(text_candidates(table)) == 1 else st.selectbox("Essay column", table.columns, None)
        marked, found = read_marked(source, column)
        widgets.notice(found)
        model = st.radio("Model", list(MODELS), format_func=MODELS.__getitem__)
        if st.button("Train and attach", type="primary"):
            outcomes.act(lambda: project.train_detector(source.name, marked, model), then=lambda: uploading.forget(key))


def _attach(project: Handle, key: str) -> None:
    if source := uploading.file("A file from `annotate train-detector`", key):
        detector = uploading.once(key, "reading", None, lambda: storage.read_detector(source))
        widgets.notice(str(detector))
        if st.button("Attach", type="primary"):
            outcomes.act(lambda: project.attach_detector(source.name, detector), then=lambda: uploading.forget(key))
