"""Tables that a gradebook, a quiz or a survey wrote, known by their shape, as their headings are translated."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile

from annotate.files import contents
from annotate.files.contents import Contents
from annotate.files.table import NAME, Known, Row, Table, distinct_names
from annotate.rubric import plain

_NUMBERED = re.compile(r"(\D+?)\s*(\d+)")
_QUALIFIED = re.compile(r"(.+?)\s*[(（]\D+[)）]")
_ASSIGNMENT = re.compile(r".+ \(\d+\)")
_QUIZ_GRADE = re.compile(r"[^\d/]+/\d+([.,]\d+)?")


def understood(table: Table) -> Table:
    """With a row for each student and no other, and with what the system's layout says of its columns."""
    if table.known.about:
        return table
    head = list(islice(table.rows(), 3))
    if not head:
        return table
    for recognise in (_survey, _canvas_gradebook, _moodle_worksheet, _moodle_quiz):
        found = recognise(table, head)
        if found:
            return found
    return table


def _survey(table: Table, head: Sequence[Row]) -> Table | None:
    """Qualtrics has the questions in a second header, and in a CSV its own names in a third. SurveyMonkey has two."""
    first = head[0].cells
    extra = [row.number for row in head[:2] if row.cells[0].startswith('{"ImportId"')]
    is_qualtrics = table.columns[0] == "StartDate" and first[0].strip() and not any(map(str.isdecimal, first[0]))
    is_survey_monkey = not first[0].strip() and "Open-Ended Response" in first
    if not (extra or is_qualtrics or is_survey_monkey):
        return None
    last = max(extra, default=head[0].number)
    about = "This is a survey's export, so the rows under its header that describe the questions are left out."
    return replace(table, rows=lambda: (row for row in table.rows() if row.number > last), known=Known(about=about))


def _canvas_gradebook(table: Table, head: Sequence[Row]) -> Table | None:
    """Above the students are rows with no id: the points possible, and how grades are posted."""
    assignments = [at for at, heading in enumerate(table.columns) if _ASSIGNMENT.fullmatch(heading)]
    if "ID" not in table.columns[1:3]:
        return None
    ids = table.columns.index("ID")
    above = list(takewhile(lambda row: not row.cells[ids].strip(), head[:2]))
    points = next((row.cells for row in above if plain(row.cells[0]) == "pointspossible"), [])
    if not (points or (assignments and (above or "Section" in table.columns))):
        return None
    last = above[-1].number if above else 0

    def rows() -> Iterator[Row]:
        for number, cells in table.rows():
            if number > last:  # EX is excused, and N/A was not assigned.
                yield Row(number, ["" if cell.strip() in ("EX", "N/A") else cell for cell in cells])

    known = Known(ids, None, assignments, "This is a gradebook from Canvas.", dict(enumerate(points)))
    return replace(table, rows=rows, known=known)


def _moodle_worksheet(table: Table, head: Sequence[Row]) -> Table | None:
    """It has `Last modified (submission)` and `Last modified (grade)`, with any online text between them."""
    ids = [_NUMBERED.fullmatch(row.cells[0].strip()) for row in head]
    if not all(ids) or len({match[1] for match in ids if match}) > 1:
        return None
    stems = [match[1] if match else None for match in map(_QUALIFIED.fullmatch, table.columns)]
    modified = [at for at, stem in enumerate(stems) if stem and stems.count(stem) == 2]
    if len(modified) != 2:
        return None
    columns = contents.of_columns(table)
    maxima = [at for at in range(2, modified[0]) if _is_a_maximum(columns[at])]
    if not maxima:
        return None
    between = [at for at in range(modified[0] + 1, modified[1]) if columns[at].filled]
    is_named = not columns[1].repeats and maxima[-1] > 3 and NAME not in table.columns

    def change(cells: list[str]) -> list[str]:
        number = _NUMBERED.fullmatch(cells[0].strip())
        return [number[2] if number else cells[0], *cells[1:], *(cells[1:2] if is_named else [])]

    text = max(between, key=lambda at: columns[at].length, default=None)
    grade, about = maxima[-1] - 1, "This is a grading worksheet from Moodle."
    known = Known(0, text, [grade], about, {grade: columns[grade + 1].cells[0]})
    names = distinct_names([*table.columns, *([NAME] if is_named else [])])
    return replace(_changed(table, change), columns=names, known=known)


def _is_a_maximum(column: Contents) -> bool:
    """One number for all, or one scale with a label on each line."""
    return column.is_whole and len(set(column.cells)) == 1 and (column.are_numbers or "\n" in column.cells[0])


def _moodle_quiz(table: Table, _: Sequence[Row]) -> Table | None:
    """It has `Grade/4.00`, which may say that there is none yet, and then the responses, where `-` is none."""
    grades = [at for at, heading in enumerate(table.columns) if _QUIZ_GRADE.fullmatch(heading)]
    if not grades or grades[0] < 4:
        return None
    grade = grades[0]

    def change(cells: list[str]) -> list[str]:
        given = cells[grade] if any(map(str.isdecimal, cells[grade])) else ""
        return [*cells[:grade], given, *("" if cell.strip() == "-" else cell for cell in cells[grade + 1 :])]

    if not any(column.are_times for column in contents.of_columns(table)[:grade]):
        return None
    maxima = {grade: table.columns[grade].rpartition("/")[2]}
    known = Known(scores=[grade], about="This is a quiz report from Moodle.", maxima=maxima)
    return replace(_changed(table, change), known=known)


def _changed(table: Table, change: Callable[[list[str]], list[str]]) -> Table:
    return replace(table, rows=lambda: (Row(number, change(cells)) for number, cells in table.rows()))
