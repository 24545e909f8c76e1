"""From all of a table's rows to one for each student: the answers to one question, and one attempt of each."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from annotate.domain import plain
from annotate.errors import option, some, start_of
from annotate.files import contents
from annotate.files.columns import Columns, question_column
from annotate.files.table import QUESTION, Row, Table
from annotate.files.times import Calendar

LATEST, FIRST = "latest", "first"
MOST_LISTED = 50

_ATTEMPT = re.compile(r"(attempt|versuch|intento|tentativa|tentative|tentativo|poging)(number|no|nr)?")


def questions(table: Table, columns: Columns) -> Counter[str]:
    """The number of answers to each, in the order of the file."""
    at = _question_column(table, columns)
    return Counter() if at in (None, columns.id) else Counter(row.cells[at or 0].strip() for row in table.rows())


def _question_column(table: Table, columns: Columns) -> int | None:
    return next(iter(table.named([QUESTION])), None) if table.originals else question_column(table, columns.text)


def to_one_question(table: Table, columns: Columns) -> Table:
    asked, wanted = questions(table, columns), table.source.question
    if table.originals and not asked:  # A later download may have just the one.
        return table
    if wanted is None and (len(asked) < 2 or table.source.task_column):
        return table
    at = _question_column(table, columns)
    if at is None or not asked:
        cause = f"no column says which question a row answers, so leave out {option('question')}"
        raise table.source.error(cause, field="question")
    listing = some([f"{place}. {start_of(text, 40)!r}" for place, text in enumerate(asked, 1)], MOST_LISTED)
    if all(text.isdecimal() for text in asked):
        listing = some(list(asked), MOST_LISTED)
    holds = f"The column {table.listing([at])} has {len(asked):,} questions: {listing}."
    if table.originals:
        holds = (
            f"It has {len(asked):,} assignments, or kinds of file: {listing}."
            if len(asked) > 1
            else f"It has only {listing}."
        )
    if wanted is None and _has_several_each(table, columns, at):
        together = (
            f" If they are no assignments, {option('one_per')} folder or file settles whose they are."
            if table.known.one_per
            else ""
        )
        advice = f"Make a project of one with {option('question')}, or a test of them all with {option('test')}."
        raise table.source.error(f"{holds[0].lower()}{holds[1:]} {advice}{together}"[:-1], field="question")
    if wanted is None:
        advice = (
            f"One model would score them all alike. To make a project of one, choose it with {option('question')}. "
            f"If each student chose one, name that column with {option('task_column')}. "
            f"If each answered all, make a test with {option('test')}."
        )
        return replace(table, warnings=[*table.warnings, f"{holds} {advice}"])
    matches = _matching(table, at, list(asked), wanted.strip())
    if len(matches) != 1:
        cause = f"{wanted!r} is not one question. {holds} Give its number, or some of its words"
        raise table.source.error(cause, field="question")
    about = f"Only the answers to {start_of(matches[0])!r} are taken."
    answers = table.only(lambda row: row.cells[at].strip() == matches[0])
    if _has_several_each(table, columns, at):
        answered = {row.cells[columns.id or 0].strip() for row in answers.rows()}
        if others := {row.cells[columns.id or 0].strip() for row in table.rows()} - answered:
            about += f" Students who have no row for it: {len(others):,} ({some(sorted(others))})."
    return replace(
        answers, known=table.known._replace(about=f"{table.known.about} {about}".strip(), question=matches[0])
    )


def _has_several_each(table: Table, columns: Columns, question: int) -> bool:
    """Whether some student answered more than one of the questions."""
    if columns.id is None:
        return False
    pairs = {(row.cells[columns.id].strip(), row.cells[question].strip()) for row in table.rows()}
    return len({student for student, _ in pairs}) < len(pairs)


def _matching(table: Table, at: int, asked: Sequence[str], wanted: str) -> list[str]:
    """By its text, its place in the file, its id in another column, or some of its words."""
    if wanted in asked:
        return [wanted]
    if wanted.isdecimal() and not all(text.isdecimal() for text in asked):
        return list(asked[int(wanted) - 1 : int(wanted)])
    columns = contents.of_columns(table)
    twins = [other for other, column in enumerate(columns) if column.goes_with(columns[at])]
    by_id = {row.cells[at].strip() for row in table.rows() if any(row.cells[other] == wanted for other in twins)}
    return list(by_id) or [text for text in asked if wanted.casefold() in text.casefold() and not text.isdecimal()]


def attempt_column(table: Table) -> int | None:
    return next((at for at, heading in enumerate(table.columns) if _ATTEMPT.fullmatch(plain(heading))), None)


def to_one_attempt(table: Table, columns: Columns) -> Table:
    """Unless the table numbers its attempts, a repeated id may be a mistake, and the lead must say what to keep."""
    numbered = attempt_column(table)
    which = table.source.attempts or (None if numbered is None else LATEST)
    if which is None or columns.id is None:
        return table
    question = question_column(table, columns.text)
    students: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in table.rows():
        if row.cells[columns.id].strip():  # The answers to two questions are not two attempts.
            asked = "" if question is None or table.known.scores else row.cells[question]
            students[row.cells[columns.id].strip(), asked].append(row)
    repeaters = {student: rows for student, rows in students.items() if len(rows) > 1}
    if not repeaters:
        return table
    by, order = _order(table, numbered, list(repeaters.values()))
    dropped: set[int] = set()
    for rows in repeaters.values():
        answered = sorted([row for row in rows if row.cells[columns.text].strip()] or rows, key=order)
        dropped |= {row.number for row in rows} - {answered[-1 if which == LATEST else 0].number}
    names = some([repr(student) for student, _ in repeaters])
    warning = (
        f"Students with several attempts: {len(repeaters):,} ({names}). "
        f"The {which} that has an answer is kept, going by {by}; {option('attempts')} chooses."
    )
    return replace(table.only(lambda row: row.number not in dropped), warnings=[*table.warnings, warning])


def _order(table: Table, numbered: int | None, groups: Sequence[Sequence[Row]]) -> tuple[str, Callable[[Row], float]]:
    """What tells which attempt is later, in words and as a key."""
    rows = [row for group in groups for row in group]
    if numbered is not None and all(row.cells[numbered].strip().isdecimal() for row in rows):
        return table.listing([numbered]), lambda row: float(row.cells[numbered])
    for at, column in enumerate(contents.of_columns(table)):
        places = _places(at, groups, Calendar(column.filled)) if column.are_times else {}
        if places:
            return table.listing([at]), lambda row: places[row.number]  # noqa: B023  It is returned at once.
    return "the order of the rows", lambda row: row.number


def _places(at: int, groups: Sequence[Sequence[Row]], calendar: Calendar) -> dict[int, int]:
    """By row, its place in time among the student's. Empty where that is not sure for all."""
    places: dict[int, int] = {}
    for group in groups:
        if (times := calendar.in_order({row.cells[at] for row in group})) is None:
            return {}
        places |= {row.number: times.index(row.cells[at]) for row in group}
    return places


def to_one_row(table: Table, columns: Columns) -> Table:
    """An essay may have a row for each of its parts or raters. Cells that differ among them are not the essay's."""
    if columns.id is None or not contents.of_columns(table)[columns.id].share_distinct < 0.8:
        return table
    first: dict[str, Row] = {}
    varying: set[int] = set()
    for row in table.rows():
        own = first.setdefault(row.cells[columns.id].strip(), row)
        varying |= {at for at, (cell, other) in enumerate(zip(row.cells, own.cells, strict=True)) if cell != other}
    if columns.text in varying or "" in first:
        return table
    numbers = {row.number for row in first.values()}
    emptied = (
        f" These columns differ among its rows, and are left empty: {table.listing(sorted(varying))}."
        if varying
        else ""
    )
    single = table.only(lambda row: row.number in numbers)
    return replace(
        single.changed(lambda cells: ["" if at in varying else cell for at, cell in enumerate(cells)]),
        warnings=[*table.warnings, f"An essay has several rows with the same id and text, and is taken once.{emptied}"],
    )
