"""What a file on the disk holds, so that an output does not take the place of something that cannot be made again."""

import re
import tomllib
import zipfile
from enum import Enum
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from annotate.errors import AnnotateError
from annotate.files.gradebook import read_gradebook
from annotate.files.reading import TABLES, stream_table
from annotate.files.source import MAX_TEXT_BYTES, ZIP_DAMAGE, Source
from annotate.files.table import HEADER_SEARCH_ROWS, Row, Table, known_names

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
    {"essay_id", "file", "cause", "waits"},
    {"essay_id", "score_now", "would_get"},
    {"total", "missing", "machine_scored"},
    {"signal", "own_qwk", "gain"},
    {"time", "by", "action"},
    {"upload", "stored", "undone"},
    {"group", "students", "mean"},
    {"group", "share_low", "share_high"},
)
_IN_A_BATCH = re.compile(r"essay_id|item|essay|prompt|read_\d+")
_DOCUMENT_STARTS = (b"%PDF", b"{\\rtf", b"PAR1", b"\xd0\xcf\x11\xe0")
_WORDS_OF_AN_ANSWER = 3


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
