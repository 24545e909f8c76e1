"""Essays out of a table, also where a system stored them as HTML, as JSON or as lists of paragraphs."""

import ast
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotate.errors import option, some, start_of
from annotate.files import contents, documents, narrowing
from annotate.files.columns import NO_ID, Columns, find_columns
from annotate.files.contents import Contents
from annotate.files.documents.base import Reading, Unreadable
from annotate.files.reading import read_export
from annotate.files.source import Source
from annotate.files.table import MAX_ESSAY_CHARACTERS, NAME, Original, Row, Table
from annotate.files.workbook import ERRORS, cell_name

_STARTS_AS_HTML = re.compile(r"<(p|div|span|h[1-6]|ul|ol|br|html|!doctype|table|link|meta)\b[^<>]*>", re.IGNORECASE)
_HAS_HTML = re.compile(r"</(p|div|span|h[1-6]|li|td)>|<br ?/?>|<img |&nbsp;", re.IGNORECASE)
MAX_LISTED = 10

_INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff\0"


# Essays that a system stored as HTML, as JSON or as a list of paragraphs.
# The whole column decides, so an essay that merely mentions `<b>` stays as it was typed.


class Markup(NamedTuple):
    """`read` raises Unreadable."""

    about: str
    read: Callable[[str], Reading]


NONE = Markup("", Reading)


def of_column(column: Contents) -> Markup:
    half = len(column.filled) / 2
    if sum(bool(_HAS_HTML.search(cell)) for cell in column.filled) >= half and any(map(_is_html, column.filled)):
        return Markup("They are stored as HTML, and are read as a browser shows them.", _from_html)
    if sum(_paragraphs(cell) is not None for cell in column.filled) > half:
        return Markup("They are stored in parts, which are read as paragraphs.", _from_parts)
    return NONE


def _is_html(cell: str) -> bool:
    has_entities_and_breaks = "<br" in cell and "\n" not in cell and cell.count("<br") > 1
    return bool(_HAS_HTML.search(cell) and (_STARTS_AS_HTML.match(cell) or has_entities_and_breaks))


def _from_html(cell: str) -> Reading:
    from annotate.files.documents import html

    is_html = _HAS_HTML.search(cell) or _STARTS_AS_HTML.match(cell.lstrip())
    return documents.as_an_answer(html.text_of(cell)) if is_html else Reading(cell)


def _from_parts(cell: str) -> Reading:
    paragraphs = _paragraphs(cell.strip())
    if paragraphs is None:
        return Reading(cell)
    text = "\n\n".join(each.replace("\xa0", " ").replace("\r\n", "\n").strip() for each in paragraphs if each.strip())
    text = text.encode(errors="replace").decode()
    return _from_html(text) if _is_html(text) else Reading(text)


def _paragraphs(cell: str) -> list[str] | None:
    """Of `["One.", "Two."]` as JSON or Python spells it, and of `{"parts": [{"text": "One."}]}`."""
    if not cell.startswith(("[", "{")):
        return None
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return _texts(parse(cell))
    return None


def _texts(value: object) -> list[str] | None:
    if isinstance(value, dict):
        value = value.get("parts", [value] if "text" in value else None)
    elif isinstance(value, list) and value and all(isinstance(each, str) and len(each) < 15 for each in value):
        return None  # A list of words may be the very answer.
    if not isinstance(value, list):
        return None
    texts = [each.get("text") if isinstance(each, dict) else each for each in value]
    return [str(each) for each in texts] if all(isinstance(each, str) for each in texts) else None


@dataclass(frozen=True)
class Essay:
    id: str
    text: str
    other: dict[str, str] = field(default_factory=dict)
    originals: Sequence[Original] = ()

    @property
    def faults(self) -> list[str]:
        return [
            f"{start_of(Path(original.path).name)}: {original.fault}" for original in self.originals if original.fault
        ]

    @property
    def is_unreadable(self) -> bool:
        """The student handed something in, so it is no blank."""
        return bool(self.faults) and is_blank(self.text)


@dataclass(frozen=True)
class EssayFile:
    """The essays of a file, and the headings of the columns that they came from. `table` has just their rows."""

    name: str
    essays: Sequence[Essay]
    id_column: str | None = None
    text_column: str | None = None
    table: Table | None = field(default=None, compare=False)
    markup: str = ""
    task_column: str | None = None

    @classmethod
    def of(cls, table: Table, columns: Columns, *, needs_text: bool = True) -> "EssayFile":
        """Without `needs_text`, it is enough that something was handed in."""
        table = _narrowed(table, columns)
        essays = all_essays(table, columns, needs_text)
        name = Path(table.source.name).resolve().name if table.source.is_folder else Path(table.source.name).name
        text, about = table.columns[columns.text], markup_of(table, columns).about
        return cls(name, essays, table.heading(columns.id), text, table, about, _task_column(table, columns))

    @classmethod
    def read(cls, source: Source, id_column: str | None = None, text_column: str | None = None) -> "EssayFile":
        table = read_export(source, [id_column, text_column, source.task_column])
        return cls.of(table, find_columns(table, id_column, text_column))

    @property
    def is_numbered(self) -> bool:
        return self.id_column is None and self.text_column is not None

    @property
    def is_of_files(self) -> bool:
        """It came as students' files, and not as a table."""
        return self.table is not None and bool(self.table.originals)

    @property
    def columns(self) -> str:
        if self.table is None or self.text_column is None:
            return ""
        if self.is_of_files and self.id_column == self.table.columns[0]:
            return self.table.known.about
        ids = "numbered, as there is no id column" if self.is_numbered else f"with ids from {self.id_column!r}"
        sentences = [
            self.table.known.about,
            f"The essays are from {start_of(self.text_column, 80)!r}, {ids}.",
            self.markup,
            self.table.source.encoding_note,
        ]
        return " ".join(filter(None, sentences))

    def warnings(self, among: Sequence[Essay] | None = None) -> list[str]:
        """Of the file, and of these of its essays, or all."""
        faulty = [essay for essay in (self.essays if among is None else among) if essay.faults]
        kinds = {
            "Submissions that cannot be read, and wait for you to score them by hand": True,
            "Submissions that were read only in part": False,
        }
        warnings = list(self.table.warnings) if self.table else []
        for kind, is_unreadable in kinds.items():
            listed = [_with_faults(essay) for essay in faulty if essay.is_unreadable == is_unreadable]
            if listed:
                more = ["… `annotate unreadable` lists them all."] if len(listed) > MAX_LISTED else []
                warnings.append("\n  ".join([f"{kind}: {len(listed):,}.", *listed[:MAX_LISTED], *more]))
        return warnings


def _task_column(table: Table, columns: Columns) -> str | None:
    if not table.source.task_column:
        return None
    at = table.column(table.source.task_column, "task_column")
    if at in (columns.id, columns.text):
        raise table.source.error("the prompts need a column of their own, apart from the ids and the essays")
    return table.columns[at]


def _with_faults(essay: Essay) -> str:
    name = f" ({start_of(essay.other[NAME])})" if essay.other.get(NAME, essay.id) not in ("", essay.id) else ""
    return f"{start_of(essay.id)}{name}, {some(essay.faults, 3)}"


def _narrowed(table: Table, columns: Columns) -> Table:
    if table.originals:
        return table
    return narrowing.to_one_attempt(narrowing.to_one_question(table, columns), columns)


def is_blank(text: str) -> bool:
    return not any(word.strip(_INVISIBLE) for word in text.split(maxsplit=50))


def read_essays(source: Source, id_column: str | None = None, text_column: str | None = None) -> list[Essay]:
    return list(EssayFile.read(source, id_column, text_column).essays)


def checked_stream(table: Table, columns: Columns) -> tuple[int, Iterator[Essay]]:
    """The number of essays, and a stream of them. A first pass finds bad rows before any output is written."""
    table = _narrowed(table, columns) if table.source.question or table.source.attempts else table
    # Hashes of the ids take 8 bytes a row, where the ids themselves would take about a hundred.
    hashes = np.sort(np.fromiter((hash(essay.id) for _, essay in stream_essays(table, columns)), np.int64))
    if suspects := set(hashes[1:][hashes[1:] == hashes[:-1]].tolist()):
        rows: dict[str, int] = {}
        for number, essay in stream_essays(table, columns):
            if hash(essay.id) in suspects:
                _check_new_id(table, rows, essay.id, number)
    return len(hashes), (essay for _, essay in stream_essays(table, columns))


def stream_essays(table: Table, columns: Columns) -> Iterator[tuple[int, Essay]]:
    """Each essay with its row number, one at a time."""
    if columns.id == columns.text:
        raise table.source.error("the id and the essay cannot be the same column")
    stored_as = markup_of(table, columns)
    kept = [at for at in range(len(table.columns)) if at not in (columns.id, columns.text, *columns.left_out)]
    for count, row in enumerate(table.rows(), 1):
        number, cells = row
        essay_id = str(count) if columns.id is None else cells[columns.id].strip()
        if not essay_id:
            raise table.source.error(f"the id in {table.listing([columns.id or 0])} is empty", f"row {number}")
        if essay_id in ERRORS:
            raise table.source.error(f"the id is the error {essay_id}", cell_name(columns.id or 0, number))
        text, originals = _text(table, row, columns.text, stored_as)
        if len(text) > MAX_ESSAY_CHARACTERS:
            cause = f"the essay is over the limit of {MAX_ESSAY_CHARACTERS:,} characters"
            raise table.source.error(cause, f"row {number}")
        other = {table.columns[at]: cells[at] for at in kept if cells[at] or table.columns[at] != f"column {at + 1}"}
        yield number, Essay(essay_id, text, other, originals)


def markup_of(table: Table, columns: Columns) -> Markup:
    return NONE if table.originals else of_column(contents.of_columns(table)[columns.text])


def _text(table: Table, row: Row, at: int, stored_as: Markup) -> tuple[str, Sequence[Original]]:
    cell = row.cells[at]
    if table.originals:
        return cell, table.originals[row.number]
    if cell in ERRORS:
        fault = f"it shows the error {cell}, as a spreadsheet does for text that begins with = or -"
        return "", [Original(cell_name(at, row.number), None, fault)]
    try:
        reading = stored_as.read(cell)
    except Unreadable as fault:
        reading = Reading("", missed=str(fault))
    if reading.missed:
        return reading.text, [Original(f"row {row.number}.html", cell.encode(), reading.missed)]
    return reading.text, ()


def all_essays(table: Table, columns: Columns, needs_text: bool = True, may_be_empty: bool = False) -> list[Essay]:
    """Every essay of the table, with no id twice."""
    essays: list[Essay] = []
    rows: dict[str, int] = {}
    for number, essay in stream_essays(table, columns):
        _check_new_id(table, rows, essay.id, number)
        essays.append(essay)
    if may_be_empty or not all(is_blank(essay.text) for essay in essays):
        return essays
    faults = [fault for essay in essays for fault in essay.faults]
    if faults and needs_text:
        raise table.source.error(f"no essay in it can be read ({some(faults, 3)})")
    if not faults:
        where = "it" if table.originals else f"the column {table.listing([columns.text])}"
        raise table.source.error(f"there is no essay in {where}")
    return essays


def _check_new_id(table: Table, rows: dict[str, int], essay_id: str, number: int) -> None:
    first = rows.setdefault(essay_id, number)
    if first != number:
        ways = (
            f"{option('id_column')} picks another column, or {NO_ID}; "
            f"if these are attempts, {option('attempts')} keeps the latest"
        )
        cause = " ".join([f"the id {essay_id!r} is used twice ({ways}).", *table.warnings])
        raise table.source.error(cause.removesuffix("."), f"rows {first} and {number}", field="id_column")
