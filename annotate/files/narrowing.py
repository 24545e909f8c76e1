"""From all of a table's rows to one for each student: the answers to one question, and one attempt of each."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime

from dateutil import parser

from annotate.domain import plain
from annotate.errors import option, some, start_of
from annotate.files import contents
from annotate.files.columns import Columns, question_column
from annotate.files.table import Row, Table

LATEST, FIRST = "latest", "first"

_ATTEMPT = re.compile(r"(attempt|versuch|intento|tentativa|tentative|tentativo|poging)(number|no|nr)?")


def questions(table: Table, columns: Columns) -> Counter[str]:
    """The number of answers to each, in the order of the file."""
    at = question_column(table, columns.text)
    return Counter() if at in (None, columns.id) else Counter(row.cells[at or 0].strip() for row in table.rows())


def to_one_question(table: Table, columns: Columns) -> Table:
    asked, wanted = questions(table, columns), table.source.question
    if wanted is None and (len(asked) < 2 or table.source.task_column):
        return table
    at = question_column(table, columns.text)
    if at is None or not asked:
        cause = f"no column says which question a row answers, so leave out {option('question')}"
        raise table.source.error(cause, field="question")
    listing = some([f"{place}. {start_of(text, 40)!r}" for place, text in enumerate(asked, 1)], 10)
    if all(text.isdecimal() for text in asked):
        listing = some(list(asked), 10)
    holds = f"The column {table.listing([at])} has {len(asked):,} questions: {listing}."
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
    return replace(
        table.only(lambda row: row.cells[at].strip() == matches[0]),
        known=table.known._replace(about=f"{table.known.about} {about}".strip(), question=matches[0]),
    )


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
        times = _times(at, groups, column.filled) if column.are_times else {}
        if times:
            return table.listing([at]), lambda row: times[row.number]  # noqa: B023  It is returned at once.
    return "the order of the rows", lambda row: row.number


def _times(at: int, groups: Sequence[Sequence[Row]], sample: Sequence[str]) -> dict[int, float]:
    """By row. Empty where they cannot be read, or where 2/3 as March or as February would change an order."""
    starts = [re.match(r"(\d\d?)[-/.](\d\d?)[-/.]", cell) for cell in sample]
    if any(start and int(start[1]) > 12 for start in starts):
        conventions = [True]
    elif any(start and int(start[2]) > 12 for start in starts) or not any(starts):
        conventions = [False]
    else:
        conventions = [False, True]
    try:
        readings = [
            {row.number: _seconds(row.cells[at], day_first) for group in groups for row in group}
            for day_first in conventions
        ]
    except (ValueError, OverflowError):
        return {}
    orders = [[sorted(group, key=lambda row: times[row.number]) for group in groups] for times in readings]
    return readings[0] if orders[0] == orders[-1] else {}


def _seconds(cell: str, day_first: bool) -> float:
    return (parser.parse(cell, dayfirst=day_first, ignoretz=True) - datetime.min).total_seconds()
