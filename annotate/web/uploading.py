"""Every upload goes the same way: choose a file, see what was understood, and only then store it."""

import io
import secrets
import threading
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from annotate.domain import Rubric
from annotate.errors import AnnotateError, start_of
from annotate.files import Cell, Sheet, Source, Table, narrowing
from annotate.files.columns import Columns
from annotate.files.reading import SUFFIXES
from annotate.files.writing import as_time
from annotate.requests.assessment import Grading
from annotate.services.handle import Handle
from annotate.services.receipts import Receipt
from annotate.web import outcomes, widgets
from annotate.web.forms import Form

Result = TypeVar("Result")
PREVIEW_ROWS = 4
BY_ITSELF = "Found by itself"
MAX_WAITING = 32
_OPTIONS = ("encoding", "sheet", "one_per", "attempts", "words_only", "keep_template")


def file(label: str, key: str, suffixes: Sequence[str] | None = None, is_folder: bool = False) -> Source | None:
    """The file is kept while the person looks at another page, which Streamlit's own box would not do."""
    state = st.session_state
    box = f"{key}-{'folder' if is_folder else 'box'}-{state.get(f'{key}-turn', 0)}"

    def take() -> None:
        pack = _zipped if is_folder else lambda one: (one.file_id, one.name, one.getvalue())
        state[f"{key}-file"] = state[box] and pack(state[box])

    if is_folder:
        in_box = bool(st.file_uploader(label, accept_multiple_files="directory", key=box, on_change=take))
    else:
        types = suffixes and [each.lstrip(".") for each in suffixes]
        in_box = st.file_uploader(label, types, key=box, on_change=take) is not None
    if not state.get(f"{key}-file"):
        return None
    _, name, content = state[f"{key}-file"]
    if not in_box:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"Using {name}.")
            st.button("Put it away", f"{key}-away", on_click=forget, args=(key,))
    return Source(name, content)


def _zipped(files: Sequence[UploadedFile]) -> tuple[str, str, bytes]:
    """A browser sends a folder as its files, each named by its path."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for path, each in {each.name: each for each in files}.items():
            archive.writestr(path, each.getvalue())
    folder, slash, _ = files[0].name.partition("/")
    return f"{files[-1].file_id}-{len(files)}", f"{folder if slash else 'Essays'}.zip", buffer.getvalue()


def table(label: str, key: str, of_essays: bool = False, has_attempts: bool = False) -> Source | None:
    is_folder = of_essays and Form(f"{key}-kind").switch("folder", "The students' files are in a folder")
    source = file("The folder" if is_folder else label, key, None if of_essays else SUFFIXES, is_folder)
    if source is None:
        return None
    options, chosen = Form(f"{key}-options"), dict[str, Any]()
    with st.expander("File options"), st.container(horizontal=True, vertical_alignment="bottom"):
        encoding = options.text("encoding", "Encoding", placeholder=f"{BY_ITSELF}; or cp1250, cp932, …").strip()
        sheet = options.text("sheet", "Sheet", placeholder="For a workbook with several").strip()
        choose = partial(options.choice, placeholder=BY_ITSELF)
        if of_essays and source.suffix == ".zip":
            chosen["one_per"] = choose("one_per", "One student has", ["file", "folder"], format_func="a {}".format)
        if of_essays or has_attempts:
            chosen["attempts"] = choose("attempts", "Attempt to keep", ["latest", "first"])
            chosen["words_only"] = options.switch("words_only", "Score the words alone: pictures do not count")
            chosen["keep_template"] = options.switch("keep_template", "Keep the template in the essays")
    return replace(source, encoding=encoding or None, sheet=sheet or None, **chosen)


def first_rows(table: Table) -> None:
    rows = (row.cells for row in islice(table.rows(), PREVIEW_ROWS))
    widgets.table([list(map(start_of, cells)) for cells in (table.columns, *rows)])


def one_question(key: str, table: Table, columns: Columns) -> Table:
    """Offers a choice, where the rows answer several."""
    asked = once(key, "questions", columns, lambda: narrowing.questions(table, columns))
    if len(asked) < 2:
        return table
    labels = {
        text: start_of(text, 90) + ("" if table.originals else f" ({count:,} answers)") for text, count in asked.items()
    }
    hint = "Choose an assignment" if table.originals else "All, scored by one model"
    chosen = Form(identity(key)).choice("question", "Question", list(asked), format_func=labels.get, placeholder=hint)
    return replace(table, source=replace(table.source, question=chosen))


def identity(key: str) -> str:
    """Differs from one upload to the next."""
    return st.session_state[f"{key}-file"][0]


def hand_over(key: str, other: str) -> None:
    """To another page's box."""
    forget(other)
    st.session_state[f"{other}-file"] = st.session_state[f"{key}-file"]
    forget(key)


def forget(key: str) -> None:
    state = st.session_state
    state[f"{key}-turn"] = state.get(f"{key}-turn", 0) + 1
    for each in [each for each in state if str(each).startswith((f"{key}-file", f"{key}-made"))]:
        del state[each]
    Form(f"{key}-options").reset()


def clear(key: str) -> None:
    """A form, and the rubric's file that may have filled it."""
    for upload in (key, f"{key}-toml"):
        forget(upload)
    Form(key).reset()


def once(key: str, step: str, choices: object, make: Callable[[], Result]) -> Result:
    """A large file takes seconds, and the page runs again at every edit. This runs only when the choices change."""
    options = [st.session_state.get(f"{key}-options: {name}") for name in _OPTIONS]
    made, basis = f"{key}-made-{step}", (identity(key), options, choices)
    if st.session_state.get(made, [None])[0] != basis:
        st.session_state[made] = basis, make()
    return st.session_state[made][1]


def column(form: Form, name: str, label: str, columns: Sequence[str]) -> str | None:
    return form.choice(name, label, columns, placeholder=BY_ITSELF, width=220)


def score_columns(form: Form, rubric: Rubric, columns: Sequence[str]) -> list[str | None]:
    labels = ["Score column"] if len(rubric.traits) == 1 else list(map(widgets.as_label, rubric.columns))
    return [column(form, f"score {place}", label, columns) for place, label in enumerate(labels)]


def show(receipt: Receipt) -> None:
    with st.container(border=True):
        widgets.aside(f"{receipt.columns}\n{receipt.counts}".strip())
        widgets.sheet(receipt.first_rows)
        widgets.warnings([doubt.text for doubt in receipt.doubts])


def confirm(key: str, receipt: Receipt, label: str, store: Callable[[], Receipt]) -> None:
    """Show what was understood, with the button that stores it. The file then goes, so it is not stored twice."""
    show(receipt)
    is_sure = not receipt.doubts or st.checkbox(
        "I have checked, and this is right", key=f"{key}-sure-{hash(str(receipt))}"
    )

    def stored() -> str:
        if not is_sure:
            raise AnnotateError("Nothing was stored. Read the warning, and tick the box if the file is right.")
        made = store()
        return made.counts + (f" This is upload {made.upload}, which you can undo below." if made.upload else "")

    outcomes.button(label, stored, f"{key}-store", primary=True, then=lambda: forget(key))


def earlier(assessment: Handle, kind: str) -> None:
    """The uploads of this kind, any one of which can be undone."""
    every = [upload for upload in reversed(assessment.uploads()) if upload.kind == kind]
    if not every:
        return
    st.subheader("Earlier uploads", anchor=False)
    rows: list[list[Cell]] = [
        [
            file.id,
            file.name,
            file.scorer or file.actor,
            as_time(file.created_at),
            "Undone" if file.undone else file.summary,
        ]
        for file in every
    ]
    widgets.records(Sheet(["upload", "file", "by", "time", "stored"], rows))
    standing = {each.id: f"{each.id}: {each.name}" for each in every if not each.undone}
    if not standing:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = f"undo-{kind}-{assessment.key}-{len(standing)}"
        number = st.selectbox("Upload to undo", list(standing), None, standing.__getitem__, key=key, width=320)
        if number:
            outcomes.button(f"Undo upload {number}", lambda: assessment.undo(number))


# Gradebooks that a lead has uploaded, from the page that took them to the route that gives them back.
# They are held in memory alone. The page hands one in again whenever it runs, and the grades are filled in afresh
# at each download.


class Waiting(NamedTuple):
    assessment: Handle
    source: Source
    choices: Grading
    members: Source | None


_WAITING: dict[str, Waiting] = {}
_LOCK = threading.Lock()


def hand_in(file: Waiting) -> str:
    """Returns its ticket, which stays the same while the file and the choices do."""
    with _LOCK:
        ticket = next((each for each, known in _WAITING.items() if known == file), secrets.token_hex(16))
        _WAITING.pop(ticket, None)
        _WAITING[ticket] = file
        if len(_WAITING) > MAX_WAITING:
            del _WAITING[next(iter(_WAITING))]
    return ticket


def waiting_file(ticket: str) -> Waiting | None:
    return _WAITING.get(ticket)
