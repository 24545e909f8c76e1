"""Essays out of a table: what each student wrote, what was left out of it, and what only the lead can judge."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from annotate.errors import option, some, start_of
from annotate.files import contents, markup, narrowing, own_words
from annotate.files.columns import NO_ID, Columns
from annotate.files.documents.base import Reading, Unreadable
from annotate.files.markup import Markup
from annotate.files.own_words import COVER, TEMPLATE, Template
from annotate.files.table import MAX_ESSAY_CHARACTERS, NAME, Original, Row, Table
from annotate.files.workbook import ERRORS, cell_name
from annotate.lms.names import bare_id

LONGEST_LEFT_OUT = 300

_INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff\0"
# What systems write where the student wrote nothing.
_NO_ANSWER = {"<unanswered>", "[unanswered]", "(no answer)", "[no answer]", "<no answer>", "no answer text provided."}


@dataclass(frozen=True)
class Essay:
    """`left_out` has the start of what was handed in and is not in the `text`, by kind."""

    id: str
    text: str
    other: dict[str, str] = field(default_factory=dict)
    originals: Sequence[Original] = ()
    left_out: Mapping[str, str] = field(default_factory=dict)

    @property
    def faults(self) -> list[str]:
        return [
            f"{start_of(Path(original.path).name)}: {original.fault}" for original in self.originals if original.fault
        ]

    @property
    def is_unreadable(self) -> bool:
        """What was handed in is no blank, and its text, if any, cannot stand for it."""
        return any(original.fault for original in self.originals)

    @property
    def text_to_score(self) -> str:
        return "" if self.is_unreadable else self.text


def narrowed(table: Table, columns: Columns) -> Table:
    table = narrowing.to_one_question(table, columns)
    return table if table.originals else narrowing.to_one_row(narrowing.to_one_attempt(table, columns), columns)


def is_blank(text: str) -> bool:
    return not any(word.strip(_INVISIBLE) for word in text.split(maxsplit=50))


def checked_stream(table: Table, columns: Columns) -> tuple[int, Iterator[Essay]]:
    """The number of essays, and a stream of them. A first pass finds bad rows before any output is written."""
    if table.source.question or table.source.attempts or table.originals:
        table = narrowed(table, columns)
    template = template_of(table, columns)
    # Hashes of the ids take 8 bytes a row, where the ids themselves would take about a hundred.
    hashes = np.sort(np.fromiter((hash(essay.id) for _, essay in stream_essays(table, columns, template)), np.int64))
    if suspects := set(hashes[1:][hashes[1:] == hashes[:-1]].tolist()):
        rows: dict[str, int] = {}
        for number, essay in stream_essays(table, columns, template):
            if hash(essay.id) in suspects:
                _check_new_id(table, rows, essay.id, number)
    return len(hashes), (essay for _, essay in stream_essays(table, columns, template))


def stream_essays(table: Table, columns: Columns, template: Template | None = None) -> Iterator[tuple[int, Essay]]:
    """Each essay with its row number, one at a time."""
    if columns.id == columns.text:
        raise table.source.error("the id and the essay cannot be the same column")
    stored_as, template = markup_of(table, columns), template or template_of(table, columns)
    ids = [] if columns.id is None else contents.of_columns(table)[columns.id].filled
    are_ids_decimal = all(bare_id(cell) != cell for cell in ids)
    kept = [at for at in range(len(table.columns)) if at not in (columns.id, columns.text, *columns.left_out)]
    for count, row in enumerate(table.rows(), 1):
        number, cells = row
        essay_id = str(count) if columns.id is None else cells[columns.id].strip()
        if not essay_id:
            raise table.source.error(f"the id in {table.listing([columns.id or 0])} is empty", f"row {number}")
        if essay_id in ERRORS:
            raise table.source.error(f"the id is the error {essay_id}", cell_name(columns.id or 0, number))
        reading, originals = _read(table, row, columns.text, stored_as)
        if len(reading.text) > MAX_ESSAY_CHARACTERS:
            cause = f"the essay is over the limit of {MAX_ESSAY_CHARACTERS:,} characters"
            raise table.source.error(cause, f"row {number}")
        other = {table.columns[at]: cells[at] for at in kept if cells[at] or table.columns[at] != f"column {at + 1}"}
        essay = Essay(
            bare_id(essay_id) if are_ids_decimal else essay_id, reading.text, other, originals, reading.left_out
        )
        yield number, _as_their_own(essay, template, table)


def markup_of(table: Table, columns: Columns) -> Markup:
    return markup.NONE if table.originals else markup.of_column(contents.of_columns(table)[columns.text])


def template_of(table: Table, columns: Columns) -> Template:
    """That of the first rows, with any that the project knows."""
    stored_as = markup_of(table, columns)
    sample = [_read(table, row, columns.text, stored_as) for row in islice(table.rows(), own_words.SAMPLE)]
    texts = [reading.text[:MAX_ESSAY_CHARACTERS] for reading, _ in sample]
    figures = [{figure.key for file in originals for figure in file.figures} for _, originals in sample]
    template = Template.of(texts, figures) | Template(frozenset(table.source.template))
    return template.only_figures() if table.source.keep_template else template


def _read(table: Table, row: Row, at: int, stored_as: Markup) -> tuple[Reading, Sequence[Original]]:
    cell = row.cells[at]
    if table.originals:
        left_out: dict[str, str] = {}
        for kind, words in (pair for file in table.originals[row.number] for pair in file.left_out.items()):
            left_out[kind] = f"{left_out[kind]}; {words}" if kind in left_out else words
        return Reading(cell, left_out=left_out), table.originals[row.number]
    if cell in ERRORS:
        fault = f"it shows the error {cell}, as a spreadsheet does for text that begins with = or -"
        return Reading(""), [Original(cell_name(at, row.number), None, fault)]
    if len(cell) < 30 and cell.strip().casefold() in _NO_ANSWER:
        return Reading(""), ()
    try:
        reading = stored_as.read(cell)
    except Unreadable as cause:
        return Reading(""), [Original(f"row {row.number}.html", cell.encode(), str(cause))]
    return reading, [Original(f"row {row.number}.html", cell.encode(), "", reading.figures)] if reading.figures else ()


def _as_their_own(essay: Essay, template: Template, table: Table) -> Essay:
    """Without the template and a cover page. A picture that is the student's own makes it the lead's to score."""
    if not (template.keys or table.originals or essay.originals or essay.left_out):
        return essay
    student = f"{essay.id} {essay.other.get(NAME, '')}"
    text, taken = template.removed_from(essay.text, student)
    text, cover = own_words.without_cover(text, student)
    found = {**essay.left_out, TEMPLATE: " ".join(taken), **({COVER: cover} if cover else {})}
    left_out = {kind: start_of(words, LONGEST_LEFT_OUT) for kind, words in found.items() if words}

    def judged(file: Original) -> Original:
        causes = (figure.cause for figure in file.figures if not template.has_figure(figure.key))
        is_enough = table.source.words_only and not is_blank(text)
        return file if file.fault or is_enough else file._replace(fault=next(causes, ""))

    return Essay(
        essay.id, own_words.without_name_tables(text), essay.other, list(map(judged, essay.originals)), left_out
    )


def all_essays(
    table: Table,
    columns: Columns,
    needs_text: bool = True,
    may_be_empty: bool = False,
    template: Template | None = None,
) -> list[Essay]:
    """Every essay of the table, with no id twice."""
    essays: list[Essay] = []
    rows: dict[str, int] = {}
    for number, essay in stream_essays(table, columns, template):
        _check_new_id(table, rows, essay.id, number)
        essays.append(essay)
    if may_be_empty or not all(is_blank(essay.text_to_score) for essay in essays):
        return essays
    faults = [fault for essay in essays for fault in essay.faults]
    if faults and needs_text:
        cause = f"no essay in it can be read in full ({some(faults, 3)}). {way_round_pictures(essays)}"
        raise table.source.error(cause.rstrip(". "))
    if not faults:
        where = "it" if table.originals else f"the column {table.listing([columns.text])}"
        raise table.source.error(f"there is no essay in {where}")
    return essays


def way_round_pictures(essays: Sequence[Essay]) -> str:
    """Empty unless one of these has words beside its pictures."""
    has_both = any(file.figures and not is_blank(essay.text) for essay in essays for file in essay.originals)
    return f"If pictures do not count for the score, use {option('words_only')}." if has_both else ""


def _check_new_id(table: Table, rows: dict[str, int], essay_id: str, number: int) -> None:
    first = rows.setdefault(essay_id, number)
    if first != number:
        ways = (
            f"{option('id_column')} picks another column, or {NO_ID}; "
            f"if these are attempts, {option('attempts')} keeps the latest"
        )
        cause = " ".join([f"the id {essay_id!r} is used twice ({ways}).", *table.warnings])
        raise table.source.error(cause.removesuffix("."), f"rows {first} and {number}", field="id_column")
