"""Every upload goes the same way: choose a file, see what was understood, and only then store it."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import streamlit as st

from annotate.files.reading import SUFFIXES
from annotate.files.source import Source
from annotate.project.handle import Handle
from annotate.project.receipts import Receipt
from annotate.project.timestamps import as_time
from annotate.rubric import Rubric
from annotate.web import outcomes, widgets
from annotate.web.forms import Form

Result = TypeVar("Result")


def file(label: str, key: str, suffixes: Sequence[str] | None = None) -> Source | None:
    """The file is kept while the person looks at another page, which Streamlit's own box would not do."""
    state = st.session_state
    box = f"{key}-box-{state.get(f'{key}-turn', 0)}"

    def take() -> None:
        state[f"{key}-file"] = state[box] and (state[box].file_id, state[box].name, state[box].getvalue())

    in_box = st.file_uploader(label, suffixes and [each.lstrip(".") for each in suffixes], key=box, on_change=take)
    if not state.get(f"{key}-file"):
        return None
    _, name, content = state[f"{key}-file"]
    if in_box is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"Using {name}.")
            st.button("Put it away", f"{key}-away", on_click=forget, args=(key,))
    return Source(name, content)


def table(label: str, key: str) -> Source | None:
    source = file(label, key, SUFFIXES)
    if source is None:
        return None
    options = Form(f"{key}-options")
    with st.expander("File options"), st.container(horizontal=True):
        encoding = options.text("encoding", "Encoding", placeholder="Found by itself; or cp1250, cp932, …")
        sheet = options.text("sheet", "Sheet", placeholder="For a workbook with several")
    return Source(source.name, source.data, encoding.strip() or None, sheet.strip() or None)


def identity(key: str) -> str:
    """Differs from one upload to the next."""
    return st.session_state[f"{key}-file"][0]


def forget(key: str) -> None:
    state = st.session_state
    state[f"{key}-turn"] = state.get(f"{key}-turn", 0) + 1
    for each in [each for each in state if str(each).startswith((f"{key}-file", f"{key}-made"))]:
        del state[each]
    Form(f"{key}-options").reset()


def once(key: str, step: str, choices: object, make: Callable[[], Result]) -> Result:
    """A large file takes seconds, and the page runs again at every edit. This runs only when the choices change."""
    options = [st.session_state.get(f"{key}-options: {name}") for name in ("encoding", "sheet")]
    made, basis = f"{key}-made-{step}", (identity(key), options, choices)
    if st.session_state.get(made, [None])[0] != basis:
        st.session_state[made] = basis, make()
    return st.session_state[made][1]


def column(form: Form, name: str, label: str, columns: Sequence[str]) -> str | None:
    return form.choice(name, label, columns, placeholder="Found by itself", width=220)


def score_columns(form: Form, rubric: Rubric, columns: Sequence[str]) -> list[str | None]:
    labels = ["Score column"] if len(rubric.traits) == 1 else list(map(widgets.as_label, rubric.columns))
    return [column(form, f"score {place}", label, columns) for place, label in enumerate(labels)]


def show(receipt: Receipt) -> None:
    with st.container(border=True):
        st.text(f"{receipt.columns}\n{receipt.counts}".strip())
        widgets.sheet(receipt.first_rows)
        widgets.warnings([doubt.text for doubt in receipt.doubts])


def confirm(key: str, receipt: Receipt, label: str, store: Callable[[], Receipt]) -> None:
    """Show what was understood, with the button that stores it. The file then goes, so it is not stored twice."""
    show(receipt)
    is_sure = not receipt.doubts or st.checkbox(
        "I have checked, and this is right", key=f"{key}-sure-{hash(str(receipt))}"
    )

    def stored() -> str:
        made = store()
        return made.counts + (f" This is upload {made.upload}, which you can undo below." if made.upload else "")

    if st.button(label, f"{key}-store", type="primary"):
        if is_sure:
            outcomes.act(stored, then=lambda: forget(key))
        outcomes.say("Nothing was stored. Read the warning, and tick the box if the file is right.", "error")
        st.rerun()


def earlier(project: Handle, kind: str) -> None:
    """The uploads of this kind, any one of which can be undone."""
    every = [upload for upload in reversed(project.uploads()) if upload.kind == kind]
    if not every:
        return
    st.subheader("Earlier uploads", anchor=False)
    rows = [
        [
            each.id,
            each.name,
            each.scorer or each.actor,
            widgets.to_the_minute(as_time(each.created_at)),
            "Undone" if each.undone else each.summary,
        ]
        for each in every
    ]
    widgets.table([["Upload", "File", "By", "Time (UTC)", "Stored"], *rows])
    standing = {each.id: f"{each.id}: {each.name}" for each in every if not each.undone}
    if not standing:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = f"undo-{kind}-{project.id}-{len(standing)}"
        number = st.selectbox("Upload to undo", list(standing), None, standing.__getitem__, key=key, width=320)
        if number and st.button(f"Undo upload {number}"):
            outcomes.act(lambda: project.undo(number))
