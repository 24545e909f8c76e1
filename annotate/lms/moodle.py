"""Moodle: its download of submissions, the feedback files that it takes back, its worksheet and its quiz report."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import PurePosixPath

from annotate.domain import plain
from annotate.files import Row, Source, Table, contents
from annotate.files.contents import Contents
from annotate.files.table import NAME, Grid, Known, distinct_names
from annotate.lms.gradebook import MOODLE, Gradebook, Line, number_in, scale_in
from annotate.lms.names import Download, Owner, are_groups, composed, safe

ANONYMOUS = "It is marked anonymously. The ids are its participant numbers, by which grades and pages go back as usual."
GROUPS = (
    "The names look like those of groups. Each member will get their group's grade, by the Group column of Moodle's "
    "grading worksheet."
)

_FILE = re.compile(r"(?:^|/)(?P<name>[^/]*?)_(?P<id>\d+)_assignsubmission_(?P<plugin>[a-z0-9]*)")
_IN_A_DOWNLOAD = re.compile(
    r"(?:^|/)(?P<name>[^/]*?)_(?P<id>\d+)_assign(?P<side>submission|feedback)_(?P<plugin>[a-z0-9]*)(?P<rest>.*)"
)
# In what is a worksheet by its shape, any word may stand before the number.
_IDENTIFIER = re.compile(r"(?P<word>[^\W\d_]\D*?)\s*(?P<number>\d+)")
# Elsewhere it must be Moodle's word, in one of its most used languages: "Essay 12" and "Delta 12" are not its ids.
_PARTICIPANT = re.compile(
    "particip|partecip|teilnehm|deelnem|deltag|deltak|osallistu|uczestni|účastn|участни|учасни|katılımc"
    "|参加者|参与者|參與者|참여자|مشارك",
    re.IGNORECASE,
)
_QUALIFIED = re.compile(r"(.+?)\s*[(（]\D+[)）]")
_QUIZ_GRADE = re.compile(r"[^\d/]+/\d+([.,]\d+)?")
# Whether the grade can be changed, and two dates.
_COLUMNS_AFTER_MAXIMUM = 3


def participant_number(essay_id: str) -> str:
    """The worksheet has `Participant 7300` where the download has `7300`. Any other id stays as it is."""
    identifier = _IDENTIFIER.fullmatch(essay_id)
    return identifier["number"] if identifier and _PARTICIPANT.match(essay_id) else essay_id


def is_participant(essay_id: str) -> bool:
    return participant_number(essay_id) != essay_id


def download(paths: Sequence[str]) -> Download:
    files = {path: file for path in paths if (file := _IN_A_DOWNLOAD.search(path))}
    owners = {path: _owner(file) for path, file in files.items()}
    names, ids = {owner.name for owner in owners.values()}, {owner.id for owner in owners.values()}
    about = "This is a download from Moodle."
    if len(names) == 1 and (len(ids) > 2 or _PARTICIPANT.match(min(names))):
        nameless = {path: owner._replace(name="") for path, owner in owners.items()}
        return Download(f"{about} {ANONYMOUS}", nameless)
    # A person has two names, and no digits.
    if are_groups(names) or 2 * sum(bool(re.search(r"\d|^[A-Za-zÀ-ž]+$", name)) for name in names) > len(names):
        return Download(f"{about} The ids are its numbers for them.", owners, GROUPS)
    return Download(f"{about} The ids are its participant numbers.", owners)


def _owner(file: re.Match[str]) -> Owner:
    title = (
        "feedback" if file["side"] == "feedback" or file["plugin"] == "comments" else PurePosixPath(file["rest"]).stem
    )
    return Owner(file["id"], composed(file["name"]), title=title.lstrip("_"))


def feedback_stem(student_id: str, name: str, paths: Sequence[str]) -> str | None:
    """The name, without its ending, under which Moodle takes a file for the student who handed in these."""
    if is_participant(student_id):
        return _stem(name or "Participant", participant_number(student_id), "file")
    for file in map(_FILE.search, paths):
        if file and file["id"] == student_id:
            return _stem(file["name"], student_id, file["plugin"] or "file")
    return None


def _stem(name: str, number: str, plugin: str) -> str:
    """Moodle takes what follows the first underscore for the number."""
    return f"{safe(name.replace('_', ' '))}_{number}_assignsubmission_{plugin}_feedback"


def worksheet_as_table(table: Table, head: Sequence[Row]) -> Table | None:
    """It has `Last modified (submission)` and `Last modified (grade)`, with any online text between them."""
    ids = [_IDENTIFIER.fullmatch(row.cells[0].strip()) for row in head]
    if not all(ids) or len({match["word"] for match in ids if match}) > 1:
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
        identifier = _IDENTIFIER.fullmatch(cells[0].strip())
        return [identifier["number"] if identifier else cells[0], *cells[1:], *(cells[1:2] if is_named else [])]

    text = max(between, key=lambda at: columns[at].length, default=None)
    grade, about = maxima[-1] - 1, "This is a grading worksheet from Moodle."
    known = Known(0, text, [grade], about, {grade: columns[grade + 1].cells[0]})
    names = distinct_names([*table.columns, *([NAME] if is_named else [])])
    return replace(table.changed(change), columns=names, known=known)


def _is_a_maximum(column: Contents) -> bool:
    """One number for all, or one scale with a label on each line."""
    return column.is_whole and len(set(column.cells)) == 1 and (column.are_numbers or "\n" in column.cells[0])


def quiz_as_table(table: Table, _: Sequence[Row]) -> Table | None:
    """It has `Grade/4.00`, which may say that there is none yet, and then the responses, where `-` is none."""
    grades = [at for at, heading in enumerate(table.columns) if _QUIZ_GRADE.fullmatch(heading)]
    if not grades or grades[0] < 4:
        return None
    grade = grades[0]

    def change(cells: list[str]) -> list[str]:
        points = cells[grade] if any(map(str.isdecimal, cells[grade])) else ""
        return [*cells[:grade], points, *("" if cell.strip() == "-" else cell for cell in cells[grade + 1 :])]

    if not any(column.are_times for column in contents.of_columns(table)[:grade]):
        return None
    maxima = {grade: table.columns[grade].rpartition("/")[2]}
    known = Known(scores=[grade], about="This is a quiz report from Moodle.", maxima=maxima)
    return replace(table.changed(change), known=known)


class Worksheet(Gradebook):
    """It goes back whole, since Moodle itself passes over a row that is older than its grade."""

    system = MOODLE

    def id_for(self, essay_id: str) -> str:
        return participant_number(essay_id)

    def comments_column(self, grades: int) -> int | None:
        """Moodle puts it last, after the date of the grade, which is a dash until there is one."""
        last = len(self.header) - 1
        is_there = last > grades + 1 + _COLUMNS_AFTER_MAXIMUM
        return last if is_there and not all(_could_be_a_date(line.cells[last]) for line in self.lines) else None


def _could_be_a_date(cell: str) -> bool:
    return cell.strip() == "-" or (len(cell) < 60 and bool(re.search(r"\d\d:\d\d|\d:\d\d [AP]M", cell, re.IGNORECASE)))


def gradebook_to_fill(source: Source, grid: Grid, header_at: int) -> Gradebook | None:
    """Its headings are in the teacher's language, so its columns are known by what they hold."""
    header = grid.rows[header_at]
    if sum(bool(cell.strip()) for cell in header) < 3 or _IDENTIFIER.fullmatch(header[0].strip()):
        return None
    below = (row for row in islice(grid.rows, header_at + 1, None) if any(cell.strip() for cell in row))
    if not _IDENTIFIER.fullmatch(next(below, [""])[0].strip()):
        return None
    body = grid.below(header_at)
    numbers = {at: _IDENTIFIER.fullmatch(cells[0].strip()) for at, cells in body.items()}
    rows = {at: (identifier["number"], body[at]) for at, identifier in numbers.items() if identifier}
    columns = _grade_columns(header, [cells for _, cells in rows.values()])
    if not columns:
        return None
    # Blind marking leaves out the names, and the second column is then a status that many share.
    has_names = columns[0] > 2 and len({cells[1] for _, cells in rows.values()}) > len(rows) / 2
    lines = [Line(at, number, cells[1].strip() if has_names else "", cells) for at, (number, cells) in rows.items()]
    limits = {column: lines[0].cells[column + 1].strip() for column in columns}
    return Worksheet(source, grid, header_at, lines, range(columns[0]), limits)


def _grade_columns(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int]:
    """Those that hold nothing but grades, and are followed by one maximum or one scale for everyone."""
    names = [plain(cell) for cell in header]
    for at in range(1, len(names) - 1):
        if names[at] == "grade" and names[at + 1] in ("maximumgrade", "scale"):
            return [at]
    columns = []
    for at in range(1, len(header) - 1 - _COLUMNS_AFTER_MAXIMUM):
        limits = {cells[at + 1].strip() for cells in rows}
        grades = {cells[at].strip() for cells in rows} - {"", "-"}
        limit = min(limits)
        are_points = number_in(limit) is not None and None not in map(number_in, grades)
        are_labels = bool(scale_in(limit)) and grades <= set(scale_in(limit))
        if len(limits) == 1 and (are_points or are_labels):
            columns.append(at)
    return columns
