"""Who is calling the API, a program or the command line, and the files and tables that pass between the two."""

import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from traceback import walk_stack
from typing import TYPE_CHECKING, Any

import pandas as pd

from annotate.errors import AnnotateError, Naming
from annotate.files import Sheet, Source
from annotate.files.reading import FrameSource
from annotate.files.saving import Inputs, check_early, check_table_name, replace_file, save_table
from annotate.files.saving import Kind as Contents
from annotate.parallel import HERE, Workers
from annotate.requests.base import GivesTable, Kind, Request, RunsInParallel, fields_of
from annotate.services.receipts import Receipt

if TYPE_CHECKING:
    from annotate.store.search import WorkspaceEssays


def _warn_the_program(text: str) -> None:
    """The warning names the program's own line, however deep in the package it arose."""
    frames = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe()))
    ours = takewhile(lambda module: module.partition(".")[0] in ("annotate", "contextlib"), frames)
    warnings.warn(text, stacklevel=len(list(ours)) + 1)


@dataclass(frozen=True)
class Caller:
    """`actor` is named in the log. A person reads what they are told, where a program gets only the warnings.

    With `print_table`, a table is streamed there, or to its file, and never held in memory.
    """

    actor: str = "Python"
    naming: Naming = "{}=".format
    warn: Callable[[str], None] = _warn_the_program
    tell: Callable[..., None] | None = None
    ask: Callable[[str], bool] = lambda _: False
    bar: Callable[[str], AbstractContextManager[Callable[[float], None]]] = lambda _: nullcontext(lambda _: None)
    print_table: Callable[[Sheet], None] | None = None
    workers: Workers = HERE


_CALLER: ContextVar[Caller] = ContextVar("caller")


def caller() -> Caller:
    return _CALLER.get(Caller())


@contextmanager
def calling_as(who: Caller) -> Iterator[None]:
    token = _CALLER.set(who)
    try:
        yield
    finally:
        _CALLER.reset(token)


class Facts(dict[str, Any]):
    """A dict for a program, whose `text` says the same to a person."""

    def __init__(self, values: Mapping[str, Any], text: str = "") -> None:
        super().__init__(values)
        self.text = text


def tell(*lines: object) -> None:
    if write := caller().tell:
        write(*filter(None, lines))


def warn(*doubts: str) -> None:
    for doubt in doubts:
        caller().warn(doubt)


def announce(receipt: Receipt, preview: bool, is_checked: bool = False) -> None:
    """A person sees all that was understood. A program is warned of its doubts, unless it `is_checked` already."""
    if not (caller().tell or preview or is_checked):
        warn(*(doubt.text for doubt in receipt.doubts))
    undoing = receipt.upload and f"This is upload {receipt.upload}, which `annotate undo` can take back."
    tell(receipt, "This is a preview, so nothing was stored." if preview else undoing)


def workers(request: RunsInParallel) -> Workers:
    return Workers(request.jobs or caller().workers.jobs, request.scheduler)


def source_of(table: object, request: object = None) -> Source:
    """With whatever the request says of how to read it."""
    names = ("encoding", "sheet", "one_per", "attempts", "question", "task_column")
    options: dict[str, Any] = {name: getattr(request, name, None) for name in names}
    options |= {name: getattr(request, name, False) for name in ("words_only", "keep_template")}
    if isinstance(table, pd.DataFrame):
        return FrameSource("DataFrame", frame=table, **options)
    if not isinstance(table, str):
        raise AnnotateError("Give a DataFrame, or the path of a file.")
    return Source(table, **options)


@dataclass(frozen=True)
class Output:
    """Writes a request's files, never over one of its inputs, or a file of the workspace with these `essays`."""

    request: Request
    essays: "WorkspaceEssays | None" = None

    def inputs(self, out: Path) -> Inputs:
        kinds = (Kind.FILE, Kind.TABLE, Kind.DATA)
        named = (getattr(self.request, field.name) for field in fields_of(type(self.request)) if field.kind in kinds)
        paths = [Path(value) for value in named if isinstance(value, str)]
        paths.remove(out)
        return Inputs([*paths, self.essays.folder], self.essays) if self.essays else Inputs(paths)

    def check(self, out: str | None, contents: Contents = Contents.EXPORT) -> None:
        """Before a change or long work, so that the output is not what fails."""
        if out and isinstance(self.request, GivesTable):
            check_table_name(Path(out))
        if out:
            check_early(Path(out), contents, self.inputs(Path(out)))

    def document(self, content: bytes, out: str | None) -> None:
        if out:
            replace_file(Path(out), [content], self.inputs(Path(out)))
            tell(f"Wrote {out}.")

    def table(self, sheet: Sheet, picked_from: Mapping[str, str] = {}) -> pd.DataFrame:
        """With no workspace, `picked_from` has the essays by id that a batch is made of."""
        out, print_table = getattr(self.request, "out", None), caller().print_table
        if not print_table:
            sheet = replace(sheet, rows=list(sheet.rows))
        if out:
            kept = save_table(sheet, Path(out), replace(self.inputs(Path(out)), texts=picked_from))
            tell(kept and f"{out} had more in it than a batch of these essays, so it was kept as {kept.name}.")
            tell(f"Wrote {out}.")
        elif print_table:
            print_table(sheet)
        return pd.DataFrame() if print_table else frame(sheet)


def frame(sheet: Sheet) -> pd.DataFrame:
    return pd.DataFrame(list(sheet.rows), columns=list(sheet.columns))
