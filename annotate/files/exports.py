"""Tables that a gradebook, a quiz or a survey wrote, known by their shape, as their headings are translated."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from annotate.files.table import Known, Row, Table
from annotate.lms import canvas, moodle


def understood(table: Table) -> Table:
    """With a row for each student and no other, and with what the system's layout says of its columns."""
    if table.known.about:
        return table
    head = list(islice(table.rows(), 3))
    if not head:
        return table
    for recognise in (_survey, canvas.gradebook_as_table, moodle.worksheet_as_table, moodle.quiz_as_table):
        recognised = recognise(table, head)
        if recognised:
            return recognised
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
    return replace(table, known=Known(about=about)).only(lambda row: row.number > last)
