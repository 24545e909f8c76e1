"""Which columns of a table have the ids, the essays, the question and the scores."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annotate.domain import Rubric, plain
from annotate.errors import option
from annotate.files import contents
from annotate.files.contents import Contents
from annotate.files.table import ID_NAMES, SCORE_NAMES, TEXT_NAMES, Table

NO_ID = "none"
STUDENT_NAMES = (
    *("studentid", "candidateid", "studentnumber", "userid", "orgdefinedid", "student", "candidate", "email"),
    "username",
)

_ABOUT_THE_TASK = (
    "prompt",
    "task",
    "question",
    "source",
    "passage",
    "comment",
    "feedback",
    "note",
    "frage",
    "pregunta",
)
_ANSWER = re.compile(r"answer|response|essay|antwort|aufsatz|respuesta|réponse|resposta|risposta|antwoord", re.I)
_NOT_THE_STUDENTS = re.compile(r"right|correct|refer|desired|model|expected|sample|richtig|muster|\bid\b|type", re.I)
_QUESTION = re.compile(
    r"(question|prompt|task|item|problem|essayset|frage|aufgabe|pregunta|pergunta|domanda|vraag)"
    r"(id|no|nr|number|name|text|title)?\d*|q(id|no|text|title)?"
)
_PART_OF_A_NAME = re.compile(
    r"(last|first|sur|family|given)name|nachname|vorname|apellidos?|nomdefamille|prénom|sobrenome|cognome|achternaam"
)
_IDENTIFYING = re.compile(r"\b(id|username|login|matrikelnummer)\b|(student|candidate) (number|no)\b")
# A heading with one of these words may hold scores. Unlike the usual names, these also head other things.
_SCORE_WORDS = re.compile(
    r"score|grade|points|\bpts\b|\bmarks?\b|rating|\bband\b|\blabel\b|\bnot[ea]\b|punkte|bewertung|puntua|calificaci|cijfer|\bvoto\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Columns:
    """Where the essays are. With no id column, they are numbered from 1. All others are kept, but `left_out`."""

    id: int | None
    text: int
    left_out: tuple[int, ...] = ()


def find_columns(table: Table, id_column: str | None = None, text_column: str | None = None) -> Columns:
    text = table.column(text_column, "text_column") if text_column else _only_text_column(table)
    if id_column == NO_ID and NO_ID not in table.columns:
        return Columns(None, text)
    if id_column:
        return Columns(table.column(id_column, "id_column"), text)
    ids = guess_id_column(table)
    if ids is None and has_only_parts_of_names(table):
        cause = f"no column is surely the id, as students can share a name; choose one with {option('id_column')}"
        raise table.source.error(f"{cause}, or {NO_ID}. The columns are {table.listing()}", field="id_column")
    return Columns(ids, text)


def has_only_parts_of_names(table: Table) -> bool:
    """Asked of a table in which no id was found."""
    return bool(_PART_OF_A_NAME.fullmatch(plain(table.columns[0])))


def guess_id_column(table: Table) -> int | None:
    """The surest usual name; else one named like an id, a first column of codes, e-mail addresses, or the first."""
    if table.known.id is not None:
        return table.known.id
    columns = contents.of_columns(table)
    usual = [
        at for name in ID_NAMES for at in table.named([name])[:1] if not _numbers_the_questions(table, columns, at)
    ]
    students = table.named(["studentid"])[:1]
    if usual and usual[:1] == table.named(["submissionid"])[:1] and students and columns[students[0]].are_distinct:
        return students[0]  # The gradebook knows a student, and one who handed in nothing has no submission.
    if usual or len(columns) == 1:
        return next(iter(usual), None)
    texts = text_candidates(table)
    question = None if table.source.task_column else question_column(table)

    def could_be(index: int, distinct: float = 0.8) -> bool:
        column = columns[index]
        is_short = all(len(cell.strip()) <= 100 for cell in column.cells)
        enough = len({cell.strip() for cell in column.cells}) >= distinct * len(column.cells)
        if question is not None and plain(table.columns[index]) in STUDENT_NAMES:  # One for each question.
            enough = len(set(zip(column.cells, columns[question].cells, strict=True))) >= len(column.cells) / 2
        return enough and is_short and index not in texts and not column.are_times

    headings = [heading.lower().replace("_", " ") for heading in table.columns]
    identifying = [at for at, heading in enumerate(headings) if _IDENTIFYING.search(heading)]
    # With a row for each part of an essay or each of its raters, the essay's own id repeats as its text does.
    long = [columns[at] for at in texts if columns[at].share_distinct < 0.8 and columns[at].length > 60]
    named = [at for at in identifying if at != question and any(map(columns[at].goes_with, long))]
    named += [
        at
        for at in (*identifying, *table.named(["student", "candidate"] if question is not None else []))
        if could_be(at)
    ]
    # With several attempts each, students repeat. Their teachers' addresses repeat more.
    emails = [at for at, column in enumerate(columns) if column.are_emails and column.is_whole and could_be(at, 0.25)]
    first = next((at for at, column in enumerate(columns) if not column.are_times), 0)
    is_a_score = first > 0 and table.named(SCORE_NAMES)[:1] == [first]  # A quiz has it after the time.
    is_possible = could_be(first) and not is_a_score and not _PART_OF_A_NAME.fullmatch(plain(table.columns[first]))
    has_codes = is_possible and all(any(map(str.isdecimal, cell)) for cell in columns[first].cells)
    return next(iter([*named, *([first] if has_codes else []), *emails, *([first] if is_possible else [])]), None)


def _numbers_the_questions(table: Table, columns: Sequence[Contents], index: int) -> bool:
    if not columns[index].repeats:
        return False
    question = question_column(table)
    return question not in (None, index) and columns[index].goes_with(columns[question or 0])


def text_candidates(table: Table, *, of_any_length: bool = False) -> list[int]:
    """Columns that could be the essay: those with a usual name, and any other that reads like essays.

    A test's items are `of_any_length`, since one may ask for a sentence and another for a page.
    """
    if table.known.text is not None:
        return [table.known.text]
    columns = contents.of_columns(table)
    possible = [
        index
        for index, (heading, column) in enumerate(zip(table.columns, columns, strict=True))
        if plain(heading) not in ID_NAMES and column.could_be_answers and not column.repeats
    ]
    named = table.named(TEXT_NAMES) or [
        at for at in possible if columns[at].filled and heads_answers(table.columns[at])
    ]
    others = [at for at in possible if at not in named and not (named and _is_about_the_task(table.columns[at]))]
    # A column named `text` that repeats may be the passage, and then its length is no measure for the answers.
    trusted = [at for at in named if not columns[at].repeats or columns[at].length < 100]
    longest = max((columns[at].length for at in trusted + others), default=0)
    enough = min(longest / 2, 40) if of_any_length else longest / 2
    long_enough = [at for at in others if columns[at].length >= max(enough, 40 if trusted else 10)]
    return sorted(named + long_enough)


def heads_answers(heading: str) -> bool:
    words = re.sub(r"[_.]", " ", heading)
    return len(words.split()) <= 3 and bool(_ANSWER.search(words)) and not _NOT_THE_STUDENTS.search(words)


def _is_about_the_task(heading: str) -> bool:
    is_model_answer = _ANSWER.search(heading) and _NOT_THE_STUDENTS.search(heading) and len(heading.split()) <= 3
    return bool(is_model_answer) or any(word in heading.lower() for word in _ABOUT_THE_TASK)


def _only_text_column(table: Table) -> int:
    candidates = text_candidates(table)
    if len(candidates) == 1:
        return candidates[0]
    cause = (
        f"the columns {table.listing(candidates)} could each be the essay"
        if candidates
        else f"none of the columns {table.listing()} looks like the essay"
    )
    raise table.source.error(f"{cause}; choose one with {option('text_column')}", field="text_column")


def question_column(table: Table, text: int | None = None) -> int | None:
    """The one that says which question a row answers. Of several, the one with the question's own words.

    Where a quiz has `Question 2` and `Response 2`, it is the one just before the essays' column.
    """
    columns = contents.of_columns(table)

    is_one_students = any(
        len(columns[at].filled) > 1 and len(set(columns[at].filled)) == 1 for at in table.named(STUDENT_NAMES)
    )

    def is_one(at: int) -> bool:
        column = columns[at]
        asks = column.repeats and all(cell.endswith(("?", "？")) for cell in column.filled)
        # One student's rows have each question once.
        is_named = _QUESTION.fullmatch(plain(table.columns[at])) and (
            column.share_distinct <= 2 / 3 or table.source.question in column.filled or is_one_students
        )
        return at != text and bool(column.filled) and bool(asks or is_named)

    candidates = [at for at in range(len(columns)) if is_one(at)]
    if text is not None and text - 1 in candidates and table.columns[text][-1].isdecimal():
        return text - 1
    return max(
        candidates or _crossed_with_students(table, columns, text), key=lambda at: columns[at].length, default=None
    )


def _crossed_with_students(table: Table, columns: Sequence[Contents], text: int | None) -> list[int]:
    """Whatever its heading, a column of a few titles, of which each student has each once."""
    students = next((columns[at] for at in table.named(STUDENT_NAMES) if columns[at].repeats), None)
    return [
        at
        for at, column in enumerate(columns)
        if students
        and at != text
        and column.repeats
        and column.is_whole
        and not (column.are_numbers or column.are_times)
        and len(set(zip(students.cells, column.cells, strict=True))) == len(column.cells)
        and not re.search("rater|scorer|marker|grader|reader|status", table.columns[at], re.IGNORECASE)
        and at not in table.named(TEXT_NAMES)
    ]


class Habits(NamedTuple):
    """What a project knows of its files: their columns, those about its students, and the question that it is for.

    `ids` are its essays'.
    """

    id_column: str | None = None
    score_columns: Sequence[str] = ()
    about_students: Sequence[str] = ()
    text_column: str | None = None
    question: str | None = None
    ids: Collection[str] = ()


def find_id_column(table: Table, name: str | None, habits: Habits) -> int | None:
    if name == NO_ID and NO_ID not in table.columns:
        return None
    if name:
        return table.column(name, "id_column")
    known = table.named(["essayid"]) or table.named([plain(habits.id_column)] if habits.id_column else [])
    ids = _with_known_ids(table, known[0] if known else guess_id_column(table), habits.ids)
    if ids is None:
        raise table.source.error(
            f"none of the columns {table.listing()} looks like the id; choose one with {option('id_column')}",
            field="id_column",
        )
    return ids


def _with_known_ids(table: Table, guess: int | None, ids: Collection[str]) -> int | None:
    """A gradebook has several ids for each student, and the essays may have come with any of them."""
    columns = contents.of_columns(table) if ids else []

    def known(at: int) -> int:
        return sum(cell in ids for cell in columns[at].filled)

    if not ids or (guess is not None and known(guess)):
        return guess
    headings = enumerate(heading.lower().replace("_", " ") for heading in table.columns)
    others = [
        at
        for at, name in headings
        if _IDENTIFYING.search(name) or plain(name) in STUDENT_NAMES or columns[at].are_emails
    ]
    fitting = [
        at for at in others if columns[at].are_distinct and 2 * known(at) > min(len(ids), len(columns[at].filled))
    ]
    return fitting[0] if len(fitting) == 1 else guess


def find_trait_columns(
    table: Table, rubric: Rubric, names: Sequence[str | None], taken: Collection[int | None], habits: Habits
) -> list[int]:
    traits = rubric.traits
    names = names or [None] * len(traits)
    if len(names) != len(traits):
        raise table.source.error(f"name a score column for each of {', '.join(rubric.columns)}, in that order")
    remembered = habits.score_columns if len(habits.score_columns) == len(traits) else [""] * len(traits)
    columns = []
    for trait, name, usual in zip(traits, names, remembered, strict=True):
        namesakes = table.named([plain(trait.name), plain(f"{trait.name} score")]) or table.named([plain(usual)])
        if name:
            columns.append(table.column(name, "score_columns"))
        elif len(traits) == 1 and (len(namesakes) != 1 or table.named(SCORE_NAMES)):
            columns.append(find_score_column(table, None, taken, habits.about_students))
        elif len(namesakes) == 1:
            columns += namesakes
        else:
            raise table.source.error(
                f"one column must be named {trait.name!r}, or name the columns with {option('score_columns')}; "
                f"there are {table.listing()}",
                field="score_columns",
            )
    ours = [plain(f"machine {name}") for name in rubric.columns]
    if machine := [index for index in columns if plain(table.columns[index]) in ("machinescore", *ours)]:
        raise table.source.error(f"{table.listing(machine)} has the machine's scores, which never count as a person's")
    return columns


def is_named_as_scores(heading: str) -> bool:
    return bool(_SCORE_WORDS.search(heading.replace("_", " ")))


def find_score_column(
    table: Table, name: str | None, taken: Collection[int | None], about_students: Collection[str] = ()
) -> int:
    """By its heading, and never for being the only one left. `about_students` are headings known to be no scores."""
    if name:
        return table.column(name, "score_columns")
    texts = table.named(TEXT_NAMES)
    rest = [
        index
        for index, column in enumerate(table.columns)
        if index not in taken and index not in texts and column != f"column {index + 1}"
    ]
    headings = {index: table.columns[index] for index in rest if table.columns[index] not in about_students}
    likely = [index for index, heading in headings.items() if is_named_as_scores(heading)]
    candidates = table.named(SCORE_NAMES[:1]) or list(table.known.scores) or table.named(SCORE_NAMES) or likely
    others = sorted({*table.named(SCORE_NAMES), *likely} - {*candidates})
    if (
        others
        and not table.known.scores
        and not any(row.cells[index].strip() for row in table.rows() for index in candidates)
    ):
        candidates = others  # Our workbook has a score column, and its scorer may have added their own beside it.
    if len(candidates) == 1:
        return candidates[0]
    choice = option("score_columns")
    if candidates:
        cause = f"the columns {table.listing(candidates)} could each be the score; choose one with {choice}"
    elif rest:
        cause = f"no column is named as scores are; if {table.listing(rest)} has them, say so with {choice}"
    else:
        raise table.source.error(f"there is no score column beside {table.listing()}; add one named score")
    raise table.source.error(cause, field="score_columns")
