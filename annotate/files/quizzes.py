"""A quiz's report: which columns are questions, which have their points, and whose answer goes with which question."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice

from annotate.domain import plain
from annotate.errors import some, start_of
from annotate.files import contents
from annotate.files.columns import heads_answers, is_named_as_scores, question_column
from annotate.files.contents import Contents
from annotate.files.table import Table, distinct_names

MOST_CHOICES = 6
MOST_QUESTIONS = 500

_NUMBERED = re.compile(r"(\D*?)\s*(\d{1,3})\s*(\D*)")
_QUESTION = re.compile(r"(q|question|frage|pregunta|pergunta|domanda|vraag)(text)?")
_TYPE = re.compile(r"(q|question|item)type")
_CHOICE = re.compile(r"mc|tf|m-?s|mat|ord|.*(choice|true.?false|matching|ordering|select|categori|hot.?spot).*", re.I)
_WITH_ITS_ID = re.compile(r"\d+:\s")  # As Canvas heads a question.
_NOT_ITS_POINTS = re.compile(r"possible|max|weight|out of|graded|auto|total|overall", re.IGNORECASE)
# Google Forms adds a column `Question [Score]`, and Microsoft Forms `Points - Question`. Feedback has the same.
_BESIDE = (re.compile(r"(?P<question>.+) \[(?P<what>[\w ]+)\]"), re.compile(r"(?P<what>\w+) [-–] (?P<question>.+)"))
_UNGRADED = re.compile(r"(not|un|needs) ?grad(ed|ing)", re.IGNORECASE)


def by_question(table: Table, expected: Collection[str]) -> Table:
    """`expected` has headings that are asked for. A question that is among them is made the heading of its answers."""
    return _without_ungraded(_without_choices(_unshuffled(table, expected)))


def _blocks(table: Table) -> list[dict[str, int]]:
    """The columns of `Question 1`, `Answer 1` and `Score 1`, by their words, and the same for each other number."""
    blocks: dict[str, dict[str, int]] = defaultdict(dict)
    for at, heading in enumerate(table.columns):
        if parts := _NUMBERED.fullmatch(heading):
            blocks[parts[2]][f"{parts[1]} {{}} {parts[3]}".strip()] = at
    return list(blocks.values())


def _words(form: str) -> str:
    return form.replace("{}", "").strip()


def _unshuffled(table: Table, expected: Collection[str]) -> Table:
    """Where students got the questions in different orders, or from a pool, each question gets columns of its own."""
    blocks = [block for block in _blocks(table) if len(block) > 1]
    forms = [form for form in (blocks[0] if blocks else ()) if all(form in block for block in blocks)]
    if len(blocks) < 2 or (roles := _question_and_answer(table, blocks, forms)) is None:
        return table
    question, answer = roles
    rows = list(table.rows())
    asked = [Counter(_as_shown(row.cells[block[question]]) for row in rows) for block in blocks]
    places = Counter(text for texts in asked for text in texts if text)
    wanted = set(map(plain, expected))

    def is_mixed(texts: Counter[str]) -> bool:
        """A question that is worded anew for each student is still one question."""
        has_moved = any(places[text] > 1 or plain(text) in wanted for text in texts if text)
        return has_moved or 1 < len(texts.keys() - {""}) <= max(len(rows) / 2, 2)

    mixed = [block for block, texts in zip(blocks, asked, strict=True) if is_mixed(texts)]
    tasks = {
        table.columns[block[answer]]: max(texts, key=texts.__getitem__)
        for block, texts in zip(blocks, asked, strict=True)
        if block not in mixed
    }
    table = replace(table, known=table.known._replace(tasks=tasks))
    questions = list(
        dict.fromkeys(filter(None, (_as_shown(row.cells[block[question]]) for row in rows for block in mixed)))
    )
    if not questions or all(len(texts) == 1 and wanted.isdisjoint(map(plain, texts)) for texts in asked):
        return table
    if len(questions) > MOST_QUESTIONS:
        raise table.source.error(f"it has more questions than the limit of {MOST_QUESTIONS}")
    moved = [answer, *(form for form in forms if is_named_as_scores(form))]
    others = [at for at in range(len(table.columns)) if not any(at in block.values() for block in mixed)]

    def change(cells: list[str]) -> list[str]:
        own = {_as_shown(cells[block[question]]): block for block in mixed}
        sorted_out = (cells[own[text][form]] if text in own else "" for text in questions for form in moved)
        return [*(cells[at] for at in others), *sorted_out]

    headings = [text if form == answer else f"{text} [{_words(form)}]" for text in questions for form in moved]
    about = "The students did not all get the questions in one order, so the answers are sorted by their question."
    known = table.known._replace(about=f"{table.known.about} {about}".strip())
    columns = distinct_names([*(table.columns[at] for at in others), *headings])
    return replace(
        table.changed(change), columns=columns, known=known._replace(tasks=tasks | {text: text for text in questions})
    )


def _question_and_answer(
    table: Table, blocks: Sequence[dict[str, int]], forms: Sequence[str]
) -> tuple[str, str] | None:
    """By their headings, or in any language, as the words that students share and the next that they do not."""
    columns = contents.of_columns(table)
    pooled = {form: Contents([cell for block in blocks for cell in columns[block[form]].cells]) for form in forms}
    worded = [form for form in forms if pooled[form].could_be_answers and pooled[form].filled]
    asked = [form for form in forms if _QUESTION.fullmatch(plain(form))]
    asked += sorted(
        (form for form in worded if pooled[form].repeats and pooled[form].length > 15),
        key=lambda form: -pooled[form].length,
    )
    answered = [form for form in forms if heads_answers(_words(form))]
    answered += [form for form in worded if asked and forms.index(form) > forms.index(asked[0])]
    return (asked[0], answered[0]) if asked and answered and asked[0] != answered[0] else None


def _as_shown(question: str) -> str:
    return " ".join(re.sub(r"</?\w[^<>]*>", " ", question).split())


def _without_choices(table: Table) -> Table:
    """With a row for each answer, a multiple-choice question has a row for each choice, which no student wrote."""
    types = [at for at, heading in enumerate(table.columns) if _TYPE.fullmatch(plain(heading))]
    if len(types) != 1 or (at := question_column(table)) is None:
        return table
    kinds = {row.cells[at].strip(): bool(_CHOICE.fullmatch(row.cells[types[0]].strip())) for row in table.rows()}
    chosen = [repr(start_of(text, 40)) for text, is_choice in kinds.items() if is_choice]
    if not 0 < len(chosen) < len(kinds):
        return table
    warning = f"Questions with no written answer, which are left out: {len(chosen):,} ({some(chosen, 20)})."
    written = table.only(lambda row: not _CHOICE.fullmatch(row.cells[types[0]].strip()))
    return replace(written, warnings=[*table.warnings, warning])


def _without_ungraded(table: Table) -> Table:
    """Canvas gives an answer that nobody has read 0 points, and says `Not Graded` in the next column."""
    statuses = [at for at in table.named(["status"]) if at and is_named_as_scores(table.columns[at - 1])]

    def change(cells: list[str]) -> list[str]:
        ungraded = {
            at - 1 for at in statuses if _UNGRADED.fullmatch(cells[at].strip()) and not cells[at - 1].strip("0.,")
        }
        return ["" if at in ungraded else cell for at, cell in enumerate(cells)]

    return table.changed(change) if statuses else table


def side_columns(table: Table) -> dict[int, tuple[int, str]]:
    """Those that are about another, such as its feedback. Each has the place of that one, and its own word."""
    places = {heading: at for at, heading in enumerate(table.columns)}
    parts = ((at, form.fullmatch(heading)) for heading, at in places.items() for form in _BESIDE)
    return {at: (places[part["question"]], part["what"]) for at, part in parts if part and part["question"] in places}


def question_columns(table: Table) -> list[int]:
    """Those that are headed by a question, or numbered as its answers."""
    numbered = {at for block in _blocks(table) for form, at in block.items() if heads_answers(_words(form))}
    beside = side_columns(table)
    sure = numbered | {question for question, what in beside.values() if is_named_as_scores(what)}

    def is_one(at: int, heading: str) -> bool:
        if at in sure or heading in table.known.tasks or _WITH_ITS_ID.match(heading) or _has_type(table, at):
            return True
        asks = len(heading.split()) >= (4 if heading.endswith("?") else 7) or heading.endswith("？")
        return asks or (not numbered and bool(re.fullmatch(r"(?i)q ?\d+", heading)))

    return [at for at, heading in enumerate(table.columns) if at not in beside and is_one(at, heading)]


def has_a_total(table: Table, essays: int) -> bool:
    """Whether the table has other questions than this column's, so that its score may be that of them all."""
    columns, questions = contents.of_columns(table), question_columns(table)
    others = (columns[at] for at in questions if at != essays)
    return essays in questions and any(
        column.filled and not (column.are_names or column.are_emails) for column in others
    )


def _has_type(table: Table, at: int) -> bool:
    """Whether the column before it says which type of question it is, as each of several does."""
    types = table.named(["itemtype", "questiontype"])
    return len(types) > 1 and at - 1 in types


def written_questions(table: Table) -> list[int]:
    columns = contents.of_columns(table)

    def is_written(at: int) -> bool:
        if _has_type(table, at):
            return not any(map(_CHOICE.fullmatch, columns[at - 1].filled))
        is_sure = bool(_WITH_ITS_ID.match(table.columns[at])) or table.columns[at] in table.known.tasks
        return bool(columns[at].filled) and (is_sure or _has_words(columns[at])) and not _are_choices(columns[at])

    return list(filter(is_written, question_columns(table)))


def _has_words(column: Contents) -> bool:
    return column.could_be_answers and any(" " in cell or cell.isalpha() for cell in column.filled)


def _are_choices(column: Contents) -> bool:
    """Typed answers differ at least in their capitals."""
    spellings = set(column.filled)
    return column.repeats and len(spellings) <= MOST_CHOICES and len(set(map(plain, spellings))) == len(spellings)


def points_columns(table: Table) -> dict[int, int]:
    """By a question's column, the one that has the points which each student got for it."""
    questions, blocks, beside = question_columns(table), _blocks(table), side_columns(table)

    def candidates(at: int) -> dict[int, str]:
        """With the words that head each."""
        if own := {other: what for other, (question, what) in beside.items() if question == at}:
            return own
        if block := next((block for block in blocks if at in block.values() and len(block) > 1), None):
            return {other: form for form, other in block.items()}
        following = dict(islice(enumerate(table.columns), at + 1, at + 2))
        is_one_of_many = len(questions) > 1 or _WITH_ITS_ID.match(table.columns[at])
        return {other: words for other, words in following.items() if is_one_of_many and plain(words) != "score"}

    def has_points(words: str, question: int) -> bool:
        if _WITH_ITS_ID.match(table.columns[question]) and maximum_in(words):
            return True
        return is_named_as_scores(words) and not _NOT_ITS_POINTS.search(words)

    found = {
        at: [other for other, words in candidates(at).items() if other not in questions and has_points(words, at)]
        for at in questions
    }
    return {at: own[0] for at, own in found.items() if len(own) == 1}


def maximum_in(heading: str) -> str:
    """Canvas heads a question's points with what it is out of."""
    bare = re.sub(r" \(\d+\)$", "", heading)
    return bare if contents.is_number(bare) else ""


def of_unused(table: Table, used: Collection[int | None]) -> str:
    """The questions that are not among these columns, in words."""
    unused = [repr(start_of(table.columns[at], 40)) for at in question_columns(table) if at not in used]
    return f"{len(unused):,} ({some(unused, 50)})" if unused else ""
