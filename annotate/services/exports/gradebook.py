"""The LMS's own gradebook, with the grades filled in."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from html import escape, unescape
from typing import NamedTuple

from annotate.domain import MACHINE, Project
from annotate.errors import AnnotateError, option, start_of
from annotate.files import Sheet, Table
from annotate.lms.gradebook import CANVAS, MOODLE, Gradebook, Line, number_in, scale_in
from annotate.requests.assessment import Grading
from annotate.services.exports import pairing, student_comments
from annotate.services.exports.grading import Conversion, Graded, completion, conversion
from annotate.services.exports.student_comments import Comments
from annotate.services.reads.roster import name_in
from annotate.services.reads.scorebook import delivered
from annotate.store import Store, roster
from annotate.store.deliveries import TEST_TOTAL, Grade
from annotate.store.handed_back import Contents
from annotate.store.roster import Student

NOT_HERE = "In the gradebook, but not in this project, so left as they were"
NOT_THERE = "In this project, but not in the gradebook"
NO_SCORE = "With no score yet, so left as they were"
CODED = "With a condition code and no score, so left as they were"
LAPSED = "With a grade that went out and no longer stands, which only you can clear in the gradebook"
EXCUSED = "Excused or not assigned in the gradebook, so left as they were"
REPLACED = "Had another grade in the gradebook, which is replaced"
RENAMED = "Have another name in this project, so check that this is the right gradebook"
SOMEONE_ELSE = "Share a number with someone else, or with a group, in this project, so left as they were"
COMMENTED = "Had a comment in the worksheet already, which stays"
OLD_COMMENT = "Have a comment in the worksheet that was written beside the old grade, so check it"


class Scored(NamedTuple):
    """One student. With no `score`, they have a condition code, or are still waiting."""

    student: Student
    essay_id: int | None
    score: str | None
    is_coded: bool
    is_by_machine: bool
    comments: Comments | None


@dataclass(frozen=True)
class Scoresheet:
    """What a gradebook is filled from: a project's scores, those of one `trait`, or a test's totals.

    `possible` runs from the lowest score to the highest. Unless it `is_on_a_scale`, it has only those that were given.
    Where the highest is only the least that it can be, it `may_go_higher`.
    """

    name: str
    trait: str
    students: Sequence[Scored]
    is_numbered: bool
    possible: Sequence[str]
    is_on_a_scale: bool
    may_go_higher: bool = False


@dataclass(frozen=True)
class Filled:
    """`named` has the students whom the lead should know about, under what is to be known.

    `graded` has each line with what it now says. `places` has where each row of the `book` was in the lead's file.
    """

    book: Gradebook
    summary: str
    named: Mapping[str, Sequence[str]]
    given: Sequence[Grade]
    may_be_complete: bool
    graded: Mapping[str, tuple[Line, str]]
    places: Sequence[int]
    ungraded: Mapping[str, Line]

    @property
    def contents(self) -> Contents:
        return {what: content for what, (_, content) in self.graded.items()}

    def naming_the_lapsed(self, gone_out: Sequence[str]) -> "Filled":
        """These of the `ungraded` were once given a grade."""
        names = [_called(self.ungraded[what].name, self.ungraded[what].id) for what in gone_out]
        return replace(self, named={**self.named, LAPSED: names}) if names else self

    def only(self, wanted: Collection[str]) -> "Filled":
        """With just these of its `contents`."""
        if not wanted:
            lapsed = [warning for warning in self.warnings if warning.startswith(LAPSED)]
            raise AnnotateError(
                " ".join(lapsed) or "No grade has changed since this assignment's grades last went out."
            )
        kept = {self.graded[what][0].at for what in wanted}
        left_out = {line.at for line in self.book.lines} - kept
        rows = [row for at, row in zip(self.places, self.book.grid.rows, strict=True) if at not in left_out]
        book = replace(self.book, grid=replace(self.book.grid, rows=rows))
        return replace(self, book=book, summary=f"{self.summary} The file has only those that changed: {len(kept):,}.")

    @property
    def content(self) -> bytes:
        return self.book.grid.as_csv()

    @property
    def sheet(self) -> Sheet:
        header, *rows = self.book.grid.rows[self.book.header_at :]
        return Sheet(header, [(row + [""] * len(header))[: len(header)] for row in rows if row])

    @property
    def warnings(self) -> list[str]:
        said = [f"{what} ({len(names):,}): {'; '.join(names)}." for what, names in self.named.items()]
        if self.may_be_complete:
            said.append(
                "This assignment may be only complete or incomplete, and Canvas then takes any grade above 0 as "
                f"complete. If it is, give the lowest score that completes it with {option('complete_from')}."
            )
        if self.book.system == MOODLE and self.book.grid.separator != ",":
            said.append("This file is not separated by commas, as Moodle's own is. Choose its separator as you upload.")
        return said


def scoresheet(store: Store, project: Project, choices: Grading) -> Scoresheet:
    if project.item:
        raise AnnotateError(
            f"{project.item.name} is one item of the test {project.item.exam}, so its score is not a student's grade. "
            "Fill in the gradebook from the whole test, which has the totals."
        )
    if choices.total_out_of:
        raise AnnotateError(f"{option('total_out_of')} is for a test. A project's rubric gives its highest score.")
    with delivered(store, project.id) as (db, book, entries):
        students = roster.of_entries(db, entries)
        comments = student_comments.by_student(db, book, entries) if choices.with_comments else [None] * len(entries)
    project, scores = book.ledger.project, list(map(book.score, entries))
    graded = Graded.of(project.reported, choices.trait)
    if graded.name and any(score.on_total for score in scores):
        raise AnnotateError(
            "The goal was on the total, so the machine's score on one trait is not shown to be good enough for a "
            "grade. Hand back the total, or put the goal on every trait.",
            "trait",
        )
    scored = [
        Scored(student, entry.id, graded.score(score.points), bool(score.code), score.source == MACHINE, written)
        for student, entry, score, written in zip(students, entries, scores, comments, strict=True)
    ]
    possible = graded.scores([score.points for score in scores])
    return Scoresheet(project.name, graded.name, scored, project.is_numbered, possible, graded.is_on_a_scale)


def fill(sheet: Scoresheet, book: Gradebook, choices: Grading, members: Table | None = None) -> Filled:
    students = [scored.student for scored in sheet.students]
    paired, column = (
        pairing.pair(book, students, sheet.is_numbered, members),
        book.column(choices.assignment, sheet.name),
    )
    converted = _conversion(book, column, sheet, choices)
    filling, graded, ungraded = _Filling(book, column, choices.with_comments), {}, {}

    def what(line: Line) -> str:
        return f"grade {book.header[column]} {line.id or line.name}"

    for line in book.lines:
        place = paired.places.get(line.at)
        if place is None:
            filling.name(NOT_HERE, line)
            continue
        scored = sheet.students[place]
        if line.at not in paired.by_group and pairing.is_named_otherwise(line, scored.student):
            if book.system == MOODLE and paired.by == pairing.BY_ID:
                filling.name(SOMEONE_ELSE, line)
                continue
            filling.name(RENAMED, line)
        if scored.score is None:
            filling.name(CODED if scored.is_coded else NO_SCORE, line)
            ungraded[what(line)] = line
        elif filling.grade(line, converted.grades[scored.score]):
            graded[line.at] = scored
        filling.comment(line, scored.comments)
    for place in sorted(set(range(len(students))) - set(paired.places.values())):
        filling.named[NOT_THERE].append(_called(name_in(students[place].columns), students[place].id))
    by_machine = sum(scored.is_by_machine for scored in graded.values())
    summary = (
        f"Filled in {book.header[column]!r} for {len(graded):,} of the {len(book.lines):,} students in this "
        f"{book.system} file, matched by {paired.by}. The machine scored "
        f"{'an answer for ' * (sheet.trait == TEST_TOTAL)}{by_machine:,} of them. {converted}"
    )
    grades = [
        Grade(scored.essay_id, sheet.trait, scored.score, converted.in_words[scored.score])
        for scored in graded.values()
        if scored.essay_id and scored.score
    ]
    is_in_doubt = book.may_be_complete(column) and not (choices.complete_from or choices.grades or choices.out_of)
    said = {
        what(line): (line, filling.said(line, converted.grades[score]))
        for line in book.lines
        if line.at in graded and (score := graded[line.at].score)
    }
    left_out = {line.at for line in book.lines} - graded.keys() if book.system == CANVAS else ()
    places = [at for at in range(len(book.grid.rows)) if at not in left_out]
    return Filled(filling.result(graded), summary, dict(filling.named), grades, is_in_doubt, said, places, ungraded)


def _conversion(book: Gradebook, column: int, sheet: Scoresheet, choices: Grading) -> Conversion:
    limit, mark = _limit(book, column, choices), _decimal_mark(book)
    if choices.complete_from:
        if book.system != CANVAS or choices.grades:
            raise AnnotateError(
                f"{option('complete_from')} is for Canvas, and takes the place of {option('grades')}. "
                "Leave one of them out."
            )
        return completion(sheet.possible, sheet.is_on_a_scale, limit, mark, choices.complete_from)
    if book.says_complete(column) and not choices.grades:
        raise AnnotateError(
            "This assignment is only complete or incomplete. Give the lowest score that completes it with "
            f"{option('complete_from')}.",
            "complete_from",
        )
    if sheet.may_go_higher and not choices.grades and number_in(limit) not in (None, 0, Decimal(sheet.possible[-1])):
        raise AnnotateError(
            f"The assignment is out of {limit}, and the test is out of at least {sheet.possible[-1]}: Annotate does "
            f"not know the maximum of what was scored elsewhere. Give the highest total with {option('total_out_of')}.",
            "total_out_of",
        )
    return conversion(sheet.possible, sheet.is_on_a_scale, limit, mark, choices.grades)


class _Filling:
    def __init__(self, book: Gradebook, column: int, with_comments: bool) -> None:
        self.book, self.column, self.comments_column = book, column, book.comments_column(column)
        if with_comments and self.comments_column is None:
            raise book.source.error(
                "it has no column for comments, which only a Moodle worksheet has, with feedback comments turned "
                f"on; leave out {option('with_comments')}, and hand out the feedback pages"
            )
        self.with_comments, self.regraded = with_comments, set[int]()
        self.rows = [list(row) for row in book.grid.rows]
        self.named: dict[str, list[str]] = defaultdict(list)

    def name(self, what: str, line: Line, detail: str = "") -> None:
        self.named[what].append(_called(line.name, line.id) + detail)

    def grade(self, line: Line, grade: str) -> bool:
        """Returns whether the student then has this grade."""
        old = line.cells[self.column].strip()
        if self.book.system == CANVAS and old.upper() in ("EX", "N/A"):
            self.name(EXCUSED, line)
            return False
        if old == grade or (number_in(old) is not None and number_in(old) == number_in(grade)):
            return True
        if old not in ("", "-"):
            self.regraded.add(line.at)
            self.name(REPLACED, line, f", from {start_of(old)} to {grade}")
        self._put(line, self.column, grade)
        return True

    def comment(self, line: Line, comments: Comments | None) -> None:
        """Moodle takes the cell for HTML. What Annotate once put there is replaced, and anything else stays."""
        if self.comments_column is None:
            return
        there = _lines_of(line.cells[self.comments_column])
        is_empty = not line.cells[self.comments_column].strip()
        if comments is not None and (is_empty or (there and there <= comments.lines_ever)):
            html = "".join(f"<p>{escape(each)}</p>" for comment in comments.standing for each in comment.splitlines())
            if html or there:
                self._put(line, self.comments_column, html)
        elif line.at in self.regraded and not is_empty:
            self.name(OLD_COMMENT, line)
        elif comments is not None and comments.standing:
            self.name(COMMENTED, line)

    def said(self, line: Line, grade: str) -> str:
        """The grade, and any comment that goes with it."""
        row, at = self.rows[line.at], self.comments_column
        return " ".join([grade, *(row[at : at + 1] if at is not None and self.with_comments else [])]).strip()

    def result(self, graded: Collection[int]) -> Gradebook:
        """Moodle's worksheet goes back whole, since Moodle itself passes over a row that is older than its grade."""
        book = replace(self.book, grid=replace(self.book.grid, rows=self.rows))
        return replace(book, grid=book.cut_to(self.column, graded)) if book.system == CANVAS else book

    def _put(self, line: Line, column: int, cell: str) -> None:
        row = self.rows[line.at]
        row += [""] * (column + 1 - len(row))
        row[column] = cell


def _lines_of(html: str) -> set[str]:
    return {unescape(each).strip() for each in re.split(r"</?p>|<br ?/?>|\n", html)} - {""}


def _called(name: str, student_id: str) -> str:
    return start_of(f"{name} ({student_id})" if name and student_id else name or student_id, 120)


def _limit(book: Gradebook, column: int, choices: Grading) -> str:
    own = book.limits[column]
    if not choices.out_of:
        return own
    wanted = number_in(choices.out_of)
    if not wanted:
        raise AnnotateError(f"The maximum {choices.out_of[:40]!r} is not a number above 0.")
    if scale_in(own) or number_in(own) not in (None, 0, wanted):
        raise AnnotateError(
            f"The file says what this assignment is out of ({start_of(own)}), so leave out {option('out_of')}.",
            "out_of",
        )
    return choices.out_of


def _decimal_mark(book: Gradebook) -> str:
    """As the file's maximums have it, or else as spreadsheets do that separate by semicolons."""
    for limit in book.limits.values():
        mark = limit.rstrip("0123456789")[-1:]
        if number_in(limit) is not None and mark in (".", ","):
            return mark
    return "," if book.grid.separator == ";" else "."
