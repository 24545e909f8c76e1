"""Every user's file is written here: whole, for its owner only, and never over what cannot be made again."""

import errno
import os
import re
import shutil
import tempfile
import tomllib
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from itertools import count, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

from annotate.errors import AnnotateError
from annotate.files import partials
from annotate.files.reading import TABLES, read_gradebook, stream_table
from annotate.files.source import MAX_TEXT_BYTES, ZIP_DAMAGE, Source
from annotate.files.table import HEADER_SEARCH_ROWS, Row, Table, known_names
from annotate.files.workspace_files import belongs_to_a_workspace, is_a_workspace
from annotate.files.writing import Sheet, csv_pieces, xlsx_bytes

# Each table that Annotate writes has all the columns of one of these.
_OUR_COLUMNS = (
    {"essay_id", "score", "source"},
    {"essay_id", "machine_score", "confidence"},
    {"essay_id", "scorer", "purpose", "status"},
    {"essay_id", "scorer", "trait", "expected"},
    {"essay_id", "flags", "like", "state"},
    {"essay_id", "raised_by", "closed_by"},
    {"essay_id", "use", "rationale"},
    {"essay_id", "reason", "failed_tries"},
    {"essay_id", "person_gave", "model_gave"},
    {"essay_id", "score_was", "read_gave"},
    {"point", "share_with_it"},
    {"students", "example", "its_score"},
    {"item", "share_of_marks"},
    {"comment", "text", "students", "state"},
    {"essay_id", "file", "cause", "waits"},
    {"essay_id", "score_now", "would_get"},
    {"total", "missing", "machine_scored"},
    {"point", "text", "worth"},
    {"proposal", "scorer", "text"},
    {"essay_id", "likeness", "words"},
    {"signal", "own_qwk", "gain"},
    {"time", "by", "action"},
    {"upload", "stored", "undone"},
    {"group", "students", "mean"},
    {"group", "share_low", "share_high"},
)
_IN_A_BATCH = re.compile(r"essay_id|item|essay|prompt|group|students|suggestion|read_\d+")
_DOCUMENT_STARTS = (b"%PDF", b"{\\rtf", b"PAR1", b"\xd0\xcf\x11\xe0")
_WORDS_OF_AN_ANSWER = 3
_STDOUT, _STDERR = 1, 2


class Kind(Enum):
    """Each value can follow "it is"."""

    EXPORT = "an export, or nothing that Annotate reads"
    DATABASE = "a workspace's database or a backup"
    MODEL = "a saved model"
    DETECTOR = "an error detector"
    RUBRIC = "a rubric"
    GRADEBOOK = "a gradebook"
    DOCUMENTS = "a document, or a zip of them"
    TABLE = "a table of essays or scores"
    BATCH = "a table of essays"
    FILLED_BATCH = "a table of essays with scores or other columns filled in"


class Contents(NamedTuple):
    """A file of essays can look just like a batch, and only its `ids` and `first_essays` tell which it is."""

    kind: Kind
    first_column: str = ""
    ids: tuple[str, ...] = ()
    first_essays: tuple[tuple[str, str], ...] = ()


def contents_of(path: Path) -> Contents:
    with path.open("rb") as file:
        start = file.read(100)
    if start.startswith(b"SQLite format 3"):
        return Contents(Kind.DATABASE)
    if start.startswith(_DOCUMENT_STARTS):
        return Contents(Kind.DOCUMENTS)
    suffix = path.suffix.lower()
    if start.startswith(b"PK") and suffix != ".xlsx":
        return Contents(_kind_of_zip(path))
    if suffix == ".toml" and _is_a_rubric(path):
        return Contents(Kind.RUBRIC)
    if suffix in (*TABLES, ".txt") and not start.lower().startswith(b"<!doctype"):
        try:
            return _contents_of_table(stream_table(Source(str(path), stray_bytes=True)))
        except AnnotateError:
            pass
    return Contents(Kind.EXPORT)


def _kind_of_zip(path: Path) -> Kind:
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            if not names or names[0].endswith("trait_1.csv") or _is_a_feedback_page(archive, names[0]):
                return Kind.EXPORT
    except ZIP_DAMAGE:
        return Kind.EXPORT
    if "kind.npy" in names:
        return Kind.DETECTOR
    return Kind.MODEL if any(name.endswith(".npz") for name in names) else Kind.DOCUMENTS


def _is_a_feedback_page(archive: zipfile.ZipFile, name: str) -> bool:
    with archive.open(name) as page:
        return re.match(rb"(?s)<!doctype html>.*feedback</title>", page.read(2000)) is not None


def _is_a_rubric(path: Path) -> bool:
    try:
        return bool(tomllib.loads(Source(str(path)).text(MAX_TEXT_BYTES)))
    except (tomllib.TOMLDecodeError, AnnotateError):
        return False


def _contents_of_table(table: Table) -> Contents:
    columns = table.columns
    if not columns or any(ours.issubset(columns) for ours in _OUR_COLUMNS):
        return Contents(Kind.EXPORT)
    if columns[0] == "essay_id" and "essay" in columns[1:3]:
        return _contents_of_batch(table)
    if _is_a_gradebook(table.source):
        return Contents(Kind.GRADEBOOK)
    if known_names(Row(0, columns), ()) or (len(columns) > 1 and _has_answers(table)):
        return Contents(Kind.TABLE, columns[0])
    return Contents(Kind.EXPORT)


def _contents_of_batch(table: Table) -> Contents:
    ours = {at for at, column in enumerate(table.columns) if _IN_A_BATCH.fullmatch(column)}
    ids, is_filled, text_at = [], False, table.columns.index("essay")
    first: list[tuple[str, str]] = []
    try:
        for row in table.rows():
            ids.append(row.cells[0].strip())
            if len(first) < HEADER_SEARCH_ROWS:
                first.append((ids[-1], row.cells[text_at]))
            is_filled = is_filled or any(cell.strip() for at, cell in enumerate(row.cells) if at not in ours)
    except AnnotateError:  # Annotate did not write it so, and someone must have typed in it.
        is_filled = True
    return Contents(Kind.FILLED_BATCH if is_filled else Kind.BATCH, "", tuple(dict.fromkeys(ids)), tuple(first))


def _is_a_gradebook(source: Source) -> bool:
    try:
        return source.size < MAX_TEXT_BYTES and bool(read_gradebook(source))
    except AnnotateError:
        return False


def _has_answers(table: Table) -> bool:
    rows = islice(table.rows(), HEADER_SEARCH_ROWS)
    return any(len(cell.split()) >= _WORDS_OF_AN_ANSWER for row in rows for cell in row.cells)


class Essays(Protocol):
    """A workspace's, which tell a batch from a file of essays with the same columns."""

    def came_from(self, file_name: str, ids: Sequence[str]) -> bool: ...

    def include_any(self, ids_and_texts: Sequence[tuple[str, str]]) -> bool: ...


@dataclass(frozen=True)
class Inputs:
    """`paths` are the files and folders that the output is made from.

    With no workspace, `texts` has the essays that it picks from, by id.
    """

    paths: Sequence[Path] = ()
    essays: Essays | None = None
    texts: Mapping[str, str] = field(default_factory=dict)


NO_INPUTS = Inputs()


def save_table(sheet: Sheet, path: Path, inputs: Inputs = NO_INPUTS) -> Path | None:
    """As `replace_file`, in the format that the name asks for."""
    check_table_name(path)
    return replace_file(path, [xlsx_bytes(sheet)] if path.suffix.lower() == ".xlsx" else csv_pieces(sheet), inputs)


def check_table_name(path: Path) -> None:
    if path.suffix.lower() in (".xls", ".ods", ".tsv", ".json", ".jsonl", ".zip"):
        raise AnnotateError(f"{path}: tables are written as .csv or .xlsx.")


def replace_file(
    path: Path, pieces: Iterable[bytes], inputs: Inputs = NO_INPUTS, is_our_name: bool = False
) -> Path | None:
    """Write the whole file, or leave what was there. A link is followed, and a pipe or a device is written to.

    A batch may take the name of one that is filled in, or that has other essays. Returns where that is then kept.
    If it `is_our_name`, and not one that the user gave, what is there is an earlier output.
    """
    try:
        check_place(path, inputs)
        if is_a_stream(path):
            with _open_stream(path) as stream:
                stream.writelines(pieces)
            return None
        with partials.becoming(target := Path(os.path.realpath(path))) as partial:
            with partial.open("wb") as file:
                file.writelines(pieces)
            return _make_way(path, target, partial, inputs) if target.is_file() and not is_our_name else None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _unwritable(path, error) from None


def check_place(path: Path, inputs: Inputs = NO_INPUTS) -> None:
    """Refuse an input or a workspace's own file, by whatever name or link it is given."""
    target = Path(os.path.realpath(path))
    if belongs_to_a_workspace(target):
        raise _refusal(path, "one of a workspace's own files")
    if target.is_file() and any(_is_read_from(target, each) for each in inputs.paths):
        raise _refusal(path, "an input")


def check_early(path: Path, kind: Kind, inputs: Inputs = NO_INPUTS) -> None:
    """Before a change or long work, whose output of this kind would be refused at the end."""
    try:
        check_place(path, inputs)
        if is_a_stream(path):
            return
        if path.is_dir():
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        tempfile.TemporaryFile(dir=Path(os.path.realpath(path)).parent).close()
        if path.is_file() and not _gives_way(path, old := contents_of(path), inputs) and old.kind is not kind:
            raise _refusal(path, old.kind.value)
    except OSError as error:
        raise _unwritable(path, error) from None


def _is_read_from(file: Path, given: Path) -> bool:
    """A table in a folder of students' files is not read, so it may be an earlier output."""
    if given.is_dir():
        is_inside = any(map(given.samefile, file.parents)) and not is_a_workspace(given)
        return is_inside and file.suffix.lower() not in TABLES
    return given.exists() and given.samefile(file)


def is_a_stream(path: Path) -> bool:
    """/dev/stdout and its like stay streams even where the shell has led them to a file."""
    if not path.exists() or path.is_dir():
        return False
    return not path.is_file() or _is_a_descriptor(path) or _standard_stream(path) is not None


def _open_stream(path: Path) -> BinaryIO:
    descriptor = _standard_stream(path)
    return path.open("ab") if descriptor is None else os.fdopen(os.dup(descriptor), "wb")


def _standard_stream(path: Path) -> int | None:
    if path.is_symlink() or _is_a_descriptor(path):
        for descriptor in (_STDOUT, _STDERR):
            with suppress(OSError):
                if os.path.samestat(path.stat(), os.fstat(descriptor)):
                    return descriptor
    return None


def _is_a_descriptor(path: Path) -> bool:
    return os.path.realpath(path.parent) == os.path.realpath("/dev/fd")


def _make_way(path: Path, target: Path, partial: Path, inputs: Inputs) -> Path | None:
    """An export gives way to anything, and a model, a gradebook or the like only to another of its kind."""
    old = contents_of(target)
    if _gives_way(path, old, inputs):
        return None
    new = contents_of(partial)
    is_of_other_essays = old.kind is Kind.BATCH and inputs.essays is not None
    if new.kind is Kind.BATCH and (is_of_other_essays or _has_typed_scores(old)):
        return _keep_a_copy(target)
    if old.kind is Kind.BATCH or (old.kind, old.first_column) != (new.kind, new.first_column):
        raise _refusal(path, old.kind.value)
    return None


def _gives_way(path: Path, old: Contents, inputs: Inputs) -> bool:
    """Whether it is an export, or an unfilled batch that can be made again."""
    if old.kind is Kind.EXPORT:
        return True
    if old.ids and inputs.essays and inputs.essays.came_from(Path(os.path.realpath(path)).name, old.ids):
        raise _refusal(path, "a file from which the workspace's essays came")
    if old.kind is not Kind.BATCH:
        return False
    if inputs.essays and old.ids:
        return inputs.essays.include_any(old.first_essays)
    return not old.ids or _is_picked_from(old, inputs.texts)


def _is_picked_from(batch: Contents, texts: Mapping[str, str]) -> bool:
    is_a_part = set(batch.ids) < texts.keys()
    return is_a_part and all(text.split() == texts[name].split() for name, text in batch.first_essays)


def _has_typed_scores(contents: Contents) -> bool:
    """A scorer may have deleted a batch's column of essays."""
    return contents.kind is Kind.FILLED_BATCH or contents == Contents(Kind.TABLE, "essay_id")


def _keep_a_copy(path: Path) -> Path:
    names = (f"{path.stem}.previous{f'-{number}' if number > 1 else ''}" for number in count(1))
    copy = next(each for each in map(path.with_stem, names) if not os.path.lexists(each))
    with partials.becoming(copy) as partial:
        shutil.copyfile(path, partial)
    return copy


def _refusal(path: Path, what: str) -> AnnotateError:
    return AnnotateError(f"{path} is {what}, so nothing was written. Name another file.")


def _unwritable(path: Path, error: OSError) -> AnnotateError:
    return AnnotateError(f"{path}: cannot be written ({error.strerror}).")
