"""A test's answers out of one table, which has a column for each item or a row for each answer."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from difflib import get_close_matches
from itertools import product
from pathlib import Path

from annotate.domain import meaning, plain
from annotate.errors import option, some, start_of
from annotate.files import contents, narrowing, quizzes
from annotate.files.columns import NO_ID, STUDENT_NAMES, Columns, find_columns, question_column, text_candidates
from annotate.files.essay_file import EssayFile
from annotate.files.essays import Essay, all_essays, markup_of, template_of
from annotate.files.numbers import GAPS, LARGEST
from annotate.files.table import ID_NAMES, QUESTION, Row, Table

MAX_ITEMS, MAX_ANSWERS = 200, 2_000_000
MAX_NAME_LENGTH = 40


@dataclass(frozen=True)
class Layout:
    """By their headings. With an `item_column`, there is one of `text_columns`, and a row for each answer.

    `scored` are the items that were scored elsewhere. `about_students` are the other columns that a student has.
    """

    id_column: str | None = None
    text_columns: tuple[str, ...] = ()
    item_column: str | None = None
    scored: tuple[str, ...] = ()
    about_students: tuple[str, ...] = ()

    @property
    def headings(self) -> list[str | None]:
        return [self.id_column, *self.text_columns, self.item_column, *self.scored]


@dataclass(frozen=True)
class AnswerFile:
    """Each item has an essay for each of the `students`, in that order. `scores` are by item and then by student.

    An item is known by its heading, or by its value in the item column.
    """

    name: str
    layout: Layout
    students: Sequence[str]
    items: dict[str, EssayFile]
    scores: dict[str, dict[str, Decimal]]
    warnings: Sequence[str]

    @classmethod
    def of(cls, table: Table, asked: Layout, *, needs_all: bool = True) -> "AnswerFile":
        """Without `needs_all`, an item may have no answer in the table, as with a few late students."""
        if table.originals and QUESTION not in table.columns:
            raise table.source.error(
                "a test needs a table, or a download in which each student has several assignments"
            )
        if not (asked.item_column or asked.text_columns[1:]) and (at := item_column_of(table)) is not None:
            asked = replace(asked, item_column=table.columns[at])
        file = (_by_rows if asked.item_column else _by_columns)(table, asked, needs_all)
        if len(file.items) * len(file.students) > MAX_ANSWERS:
            raise table.source.error(f"a test can have {MAX_ANSWERS:,} answers at most")
        return file

    @property
    def tasks(self) -> Mapping[str, str]:
        """By item, its question, where the table has that apart from the item's name."""
        table = next(iter(self.items.values())).table
        return table.known.tasks if table else {}

    @property
    def columns(self) -> str:
        layout, table = self.layout, next(iter(self.items.values())).table
        ids = f"Students' ids are from {layout.id_column!r}." if layout.id_column else "The students are numbered."
        shape = (
            f"Each row is an answer, from {layout.text_columns[0]!r}, to the item in {layout.item_column!r}."
            if layout.item_column
            else "Each item has a column."
        )
        sentences = [
            table.known.about if table else "",
            f"{shape} {ids}",
            f"These columns are kept, and are no items: {listing(kept)}." if (kept := layout.about_students) else "",
            table.source.encoding_note if table else "",
        ]
        return " ".join(filter(None, sentences))


def likely_items(table: Table) -> list[int]:
    """Where it has a column for each item, those with written answers."""
    questions, written = quizzes.question_columns(table), quizzes.written_questions(table)
    others = (
        at
        for at in text_candidates(table, of_any_length=True)
        if at not in questions or table.columns[at] in table.known.tasks
    )
    return sorted({*written, *others} - quizzes.side_columns(table).keys())


def item_column_of(table: Table) -> int | None:
    """Where it has a row for each answer."""
    if table.originals:
        return table.columns.index(QUESTION) if QUESTION in table.columns else None
    at = question_column(table)
    return (
        at if at is not None and len(text_candidates(table)) < 2 and len(quizzes.question_columns(table)) < 2 else None
    )


def short_name(heading: str) -> str:
    """A form's heading may be a whole question."""
    return start_of(heading, MAX_NAME_LENGTH)


def _by_columns(table: Table, asked: Layout, needs_all: bool) -> AnswerFile:
    points = quizzes.points_columns(table)  # A question stands for its points.
    scored = [table.column(name, "scored_items") for name in asked.scored]
    texts = [table.column(name, "text_column") for name in asked.text_columns] or _likely_items(table, scored)
    _check_count(table, len(texts))
    ids = find_columns(table, asked.id_column, table.columns[texts[0]]).id
    used = [*texts, *scored, *([] if ids is None else [ids])]
    if twice := [at for at in used if used.count(at) > 1]:
        raise table.source.error(f"the column {table.listing(twice[:1])} is named twice; each item needs its own")
    table = _one_attempt_of_all(table, ids, texts)
    items = {table.columns[at]: _essays(table, Columns(ids, at, (*texts, *scored)), needs_all) for at in texts}
    students = [essay.id for essay in next(iter(items.values())).essays]
    scores = {
        table.columns[at]: _numbers(table, points.get(at, at), list(zip(students, table.rows(), strict=True)))
        for at in scored
    }
    about = tuple(name for at, name in enumerate(table.columns) if at not in used and _is_kept(table, at))
    layout = Layout(table.heading(ids), tuple(items), None, tuple(scores), about)
    warnings = list(table.warnings)
    if needs_all and (unused := quizzes.of_unused(table, used)):
        warnings.append(
            f"Questions that are no items, and so count for nothing: {unused}. If they have written answers, name "
            f"every item with {option('text_columns')}. If they are scored already, name them with "
            f"{option('scored_items')}."
        )
    return AnswerFile(Path(table.source.name).name, layout, students, items, scores, warnings)


def _likely_items(table: Table, scored: Sequence[int]) -> list[int]:
    items = [at for at in likely_items(table) if at not in scored]
    if len(items) < 2:
        raise table.source.error(
            f"name each item's column with {option('text_column')}, or with a row for each answer, the column of "
            f"items with {option('item_column')}. The columns are {table.listing()}",
            field="text_column",
        )
    return items


def _one_attempt_of_all(table: Table, ids: int | None, texts: Sequence[int]) -> Table:
    """An attempt is kept or dropped whole, and has an answer if any item has."""
    joined = _in_memory(table.changed(lambda cells: [*cells, "".join(cells[at] for at in texts)]))
    kept = narrowing.to_one_attempt(replace(joined, columns=[*table.columns, ""]), Columns(ids, len(table.columns)))
    return _in_memory(replace(kept.changed(lambda cells: cells[:-1]), columns=table.columns))


def _by_rows(table: Table, asked: Layout, needs_all: bool) -> AnswerFile:
    if len(asked.text_columns) > 1:
        raise table.source.error(
            f"with {option('item_column')}, the answers are in one column, so give {option('text_column')} once",
            field="text_column",
        )
    table, item_at = _in_memory(table), table.column(asked.item_column or "", "item_column")
    text = find_columns(table, NO_ID, next(iter(asked.text_columns), None)).text
    ids = table.column(asked.id_column, "id_column") if asked.id_column else _student_column(table, (item_at, text))
    if len({ids, item_at, text}) < 3:
        raise table.source.error("the student, the item and the answer each need a column of their own")
    groups = {
        name: narrowing.to_one_attempt(answers, Columns(ids, text))
        for name, answers in _by_item(table, item_at).items()
    }
    first_rows = {row.cells[ids].strip(): row for row in reversed(list(table.rows()))}
    students = list(dict.fromkeys(row.cells[ids].strip() for row in table.rows()))
    warnings = list(dict.fromkeys(warning for answers in groups.values() for warning in answers.warnings))
    if len(students) == sum(1 for _ in table.rows()) and len(groups) > 1 and needs_all:
        raise table.source.error(
            f"no id in {table.listing([ids])} has answers to two items. Choose the students' column with "
            f"{option('id_column')}, or if each student chose one prompt, make one project with "
            f"{option('task_column')}",
            field="id_column",
        )
    scores, scored_columns = {}, []
    for name in asked.scored:
        item = next((group for group in groups if plain(group) == plain(name)), None)
        if item is None and (needs_all or table.named([plain(name)])):
            scored_columns.append(at := table.column(name, "scored_items"))
            scores[table.columns[at]] = _numbers(table, at, [(row.cells[ids].strip(), row) for row in table.rows()])
        elif item is not None:
            scores[item] = _numbers(table, text, [(row.cells[ids].strip(), row) for row in groups.pop(item).rows()])
    _check_count(table, len(groups))
    left_out = (item_at, *scored_columns)
    about = [at for at in _same_for_a_student(table, ids) if at not in (ids, text, *left_out) and _is_kept(table, at)]

    def filled(file: EssayFile) -> EssayFile:
        answered = {essay.id: essay for essay in file.essays}
        blanks = (Essay(name, "", {table.columns[at]: first_rows[name].cells[at] for at in about}) for name in students)
        return replace(file, essays=[answered.get(blank.id, blank) for blank in blanks])

    items = {
        name: filled(_essays(answers, Columns(ids, text, left_out), needs_all)) for name, answers in groups.items()
    }
    headings = table.columns
    layout = Layout(
        headings[ids], (headings[text],), headings[item_at], tuple(scores), tuple(headings[at] for at in about)
    )
    return AnswerFile(Path(table.source.name).name, layout, students, items, scores, warnings)


def _student_column(table: Table, taken: Sequence[int]) -> int:
    """Unlike an answer's own id, a student's comes more than once."""
    rows = list(table.rows())
    named = [at for name in (*STUDENT_NAMES, *ID_NAMES, "name") for at in table.named([name]) if at not in taken]
    repeating = [at for at in named if len({row.cells[at].strip() for row in rows}) < len(rows)]
    if not named:
        raise table.source.error(
            f"none of the columns {table.listing()} is surely the student; choose with {option('id_column')}",
            field="id_column",
        )
    return (repeating or named)[0]


def _by_item(table: Table, at: int) -> dict[str, Table]:
    """Names that differ only in case or spacing are one item."""
    rows: dict[str, list[Row]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for row in table.rows():
        if not (name := " ".join(row.cells[at].split())):
            raise table.source.error(f"the item in {table.listing([at])} is empty", f"row {row.number}")
        rows[spellings.setdefault(name.casefold(), name)].append(row)
    _check_count(table, len(rows))
    return {name: replace(table, rows=answers.__iter__) for name, answers in rows.items()}


def _same_for_a_student(table: Table, ids: int) -> list[int]:
    students = len({row.cells[ids].strip() for row in table.rows()})
    pairs = ({(row.cells[ids].strip(), row.cells[at]) for row in table.rows()} for at in range(len(table.columns)))
    return [at for at, distinct in enumerate(pairs) if len(distinct) == students]


def _essays(table: Table, columns: Columns, needs_text: bool) -> EssayFile:
    template = template_of(table, columns)
    essays = all_essays(table, columns, needs_text, may_be_empty=not needs_text, template=template)
    headings, markup = (table.heading(columns.id), table.columns[columns.text]), markup_of(table, columns).about
    return EssayFile(
        Path(table.source.name).name, essays, *headings, replace(table, warnings=()), markup, template=template
    )


def _numbers(table: Table, at: int, rows: Sequence[tuple[str, Row]]) -> dict[str, Decimal]:
    """By student, without the gaps. `7 / 10` is 7."""
    points: dict[str, Decimal] = {}
    for student, row in rows:
        cell = row.cells[at].strip()
        if cell.casefold() in GAPS:
            continue
        number = meaning(cell.partition("/")[0] if contents.is_number(cell) else cell)
        if not isinstance(number, Decimal) or abs(number) >= LARGEST:
            cause = f"{start_of(cell, 40)!r} in {table.listing([at])} is no number"
            raise table.source.error(
                f"{cause}, and an item that was scored elsewhere needs its points", f"row {row.number}"
            )
        if points.setdefault(student, number) != number:
            raise table.source.error(f"{student!r} has two scores in {table.listing([at])}", f"row {row.number}")
    return points


def _check_count(table: Table, items: int) -> None:
    if not 1 <= items <= MAX_ITEMS:
        raise table.source.error(f"a test needs 1 to {MAX_ITEMS} items with written answers, and this has {items:,}")


def _is_kept(table: Table, at: int) -> bool:
    return table.columns[at] != f"column {at + 1}" or any(row.cells[at] for row in table.rows())


def _in_memory(table: Table) -> Table:
    """Each item goes through the rows again."""
    return replace(table, rows=list(table.rows()).__iter__)


def refuse_misnamed(table: Table, layout: Layout, lacking: Sequence[str], used: Sequence[str | None] = ()) -> None:
    """A later table may lack items. But if it has a heading that is like one of theirs, that may be the item."""
    known = {plain(name) for name in (*layout.headings, *layout.about_students, *used) if name}
    for heading, item in product((column for column in table.columns if plain(column) not in known), lacking):
        initials = "".join(word[0] for word in item.split())
        one, other = plain(heading), plain(item)
        if (len(one) > 2 and one in other) or other in one or one == plain(initials) or get_close_matches(one, [other]):
            raise table.source.error(
                f"there is no column {short_name(item)!r}. If {short_name(heading)!r} is that item, give it the "
                "item's name, and otherwise remove it"
            )


def with_empty_columns(table: Table, headings: Sequence[str]) -> Table:
    widened = table.changed(lambda cells: [*cells, *[""] * len(headings)])
    return replace(_in_memory(widened), columns=[*table.columns, *headings])


def find_item(names: Sequence[str], wanted: str) -> str | None:
    """By its name, as loosely typed, or by the start of a long one."""
    if wanted in names:
        return wanted
    bare = plain(wanted.removesuffix("…"))
    matches = [name for name in names if plain(name) == bare] or [
        name
        for name in names
        if max(len(name), len(wanted)) >= MAX_NAME_LENGTH and bare and _overlap(plain(name), bare)
    ]
    return matches[0] if len(matches) == 1 else None


def _overlap(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)


def listing(names: Sequence[str]) -> str:
    return some([repr(short_name(name)) for name in names], 12)
