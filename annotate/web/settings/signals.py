"""What else the model learns from: outside numbers, and an error detector."""

from functools import partial

import streamlit as st

from annotate.engine.models import storage
from annotate.files.columns import text_candidates
from annotate.files.corpora import read_marked
from annotate.files.reading import read_table
from annotate.services.handle import Handle
from annotate.services.receipts import Receipt
from annotate.services.training import signal_gain
from annotate.store import uploads
from annotate.web import outcomes, session, uploading, widgets
from annotate.web.forms import Form

MODELS = {"transformer": "transformer: finds more, and can take an hour", "bilstm": "bilstm: takes minutes"}


def show_signals(project: Handle) -> None:
    st.write(
        "A signal is a number for each essay from elsewhere, such as a vendor's score. It may have gaps, and be on "
        "any scale. The model learns from your reads how far to trust it, and it never counts as a person's score."
    )
    session.refreshed(3)(lambda: _current(project))()
    st.subheader("Add a signal, or more numbers for one", anchor=False)
    with st.container(), widgets.showing_errors():
        _add(project, f"signal-{project.id}")
    uploading.earlier(project, uploads.SIGNALS)


def _current(project: Handle) -> None:
    overview = project.signals()
    for row in overview.rows:
        with st.container(border=True):
            widgets.subheading(signal_gain.title(overview, row))
            st.text("\n".join(signal_gain.describe(row, overview.is_weighed)))
            widgets.warnings([row.signal.caution] if row.signal.caution else [])
            remove = partial(project.remove_signal, row.signal.name)
            outcomes.button("Remove this signal", remove, f"remove-{row.signal.id}-{row.trait}")
    if overview.rows:
        st.caption(widgets.QWK)


def _add(project: Handle, key: str) -> None:
    source = uploading.table("A table with the essays' ids and a column of numbers", key)
    form, id_column = Form(uploading.identity(key) if source else f"{key}-own"), None
    headings = (
        uploading.once(key, "table", None, lambda: read_table(source).columns) if source else project.other_columns()
    )
    if not headings:
        return
    with st.container(horizontal=True):
        label = "Signal column" if source else "Or a column that came with the essays"
        name = form.choice("signal", label, headings, placeholder="Choose one", width=320)
        if source:
            id_column = uploading.column(form, "id", "Id column", headings)
    if name:
        read = partial(project.read_signals, [name], source, id_column)
        numbers = uploading.once(key, "numbers", (name, id_column), read) if source else read()

        def add() -> Receipt:
            receipt = project.add_signals(numbers)
            form.reset()
            return receipt

        uploading.confirm(key, numbers.receipt, "Add the signal", add)


def show_errors(project: Handle) -> None:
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
    session.refreshed(2)(lambda: _current_detector(project))()
    train, attach = st.tabs(["Train one", "Attach a file"])
    with train, widgets.showing_errors():
        _train(project, f"marked-{project.id}")
    with attach, widgets.showing_errors():
        _attach(project, f"detector-{project.id}")


def _current_detector(project: Handle) -> None:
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
