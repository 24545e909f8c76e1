"""Outside scores and numbers that the model learns from."""

from functools import partial

import streamlit as st

from annotate.files.reading import read_table
from annotate.project.handle import Handle
from annotate.project.overview import signal_text
from annotate.project.receipts import Receipt
from annotate.store import uploads
from annotate.web import outcomes, session, uploading, widgets
from annotate.web.forms import Form


def show(project: Handle) -> None:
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
            widgets.subheading(signal_text.title(overview, row))
            st.text("\n".join(signal_text.describe(row, overview.is_weighed)))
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
