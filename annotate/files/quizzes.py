"""A quiz's report: which of its columns are questions, and which have their points."""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import islice

from annotate.domain import plain
from annotate.errors import some, start_of
from annotate.files import contents
from annotate.files.columns import heads_answers, is_named_as_scores
from annotate.files.contents import Contents
from annotate.files.table import Table

MOST_CHOICES = 6

_NUMBERED = re.compile(r"(\D*?)\s*(\d{1,3})\s*(\D*)")
CHOICE = re.compile(r"mc|tf|m-?s|mat|ord|.*(choice|true.?false|matching|ordering|select|categori|hot.?spot).*", re.I)
_ABOUT_THE_STUDENT = re.compile(r"(?i)\byour (\w+ )?(name|class|number|id|teacher)\b|\bare you in\b")
_WITH_ITS_ID = re.compile(r"\d+:\s")  # As Canvas heads a question.
_NOT_ITS_POINTS = re.compile(r"possible|max|weight|out of|graded|auto|total|overall", re.IGNORECASE)
# Google Forms adds a column `Question [Score]`, and Microsoft Forms `Points - Question`. Feedback has the same.
_BESIDE = (re.compile(r"(?P<question>.+) \[(?P<what>[\w ]+)\]"), re.compile(r"(?P<what>\w+) [-–] (?P<question>.+)"))


def numbered_blocks(table: Table) -> list[dict[str, int]]:
    """The columns of `Question 1`, `Answer 1` and `Score 1`, by their words, and the same for each other number."""
    blocks: dict[str, dict[str, int]] = defaultdict(dict)
    for at, heading in enumerate(table.columns):
        if parts := _NUMBERED.fullmatch(heading):
            blocks[parts[2]][f"{parts[1]} {{}} {parts[3]}".strip()] = at
    return list(blocks.values())


def words_of(form: str) -> str:
    return form.replace("{}", "").strip()


def side_columns(table: Table) -> dict[int, tuple[int, str]]:
    """Those that are about another, such as its feedback. Each has the place of that one, and its own word."""
    places = {heading: at for at, heading in enumerate(table.columns)}
    parts = ((at, form.fullmatch(heading)) for heading, at in places.items() for form in _BESIDE)
    return {at: (places[part["question"]], part["what"]) for at, part in parts if part and part["question"] in places}


def question_columns(table: Table) -> list[int]:
    """Those that are headed by a question, or numbered as its answers."""
    numbered = {at for block in numbered_blocks(table) for form, at in block.items() if heads_answers(words_of(form))}
    beside = side_columns(table)
    sure = numbered | _typed(table) | {question for question, what in beside.values() if is_named_as_scores(what)}

    def is_one(at: int, heading: str) -> bool:
        if at in sure or heading in table.known.tasks or _WITH_ITS_ID.match(heading):
            return True
        asks = len(heading.split()) >= (4 if heading.endswith("?") else 7) or heading.endswith("？")
        return asks or (not numbered and bool(re.fullmatch(r"(?i)q ?\d+", heading)))

    return [at for at, heading in enumerate(table.columns) if at not in beside and is_one(at, heading)]


def has_a_total(table: Table, essays: int) -> bool:
    """Whether the table has other questions than this column's, so that its score may be that of them all."""
    columns, questions = contents.of_columns(table), question_columns(table)
    others = (columns[at] for at in questions if at != essays and not _ABOUT_THE_STUDENT.search(table.columns[at]))
    return essays in questions and any(
        column.filled and not (column.are_names or column.are_emails) for column in others
    )


def _typed(table: Table) -> set[int]:
    """The columns after those that say which type of question follows, where there are several such."""
    types = table.named(["itemtype", "questiontype"])
    return {at + 1 for at in types} if len(types) > 1 else set()


def written_questions(table: Table) -> list[int]:
    columns, typed = contents.of_columns(table), _typed(table)

    def is_written(at: int) -> bool:
        if at in typed:
            return not any(map(CHOICE.fullmatch, columns[at - 1].filled))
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
    questions, blocks, beside = question_columns(table), numbered_blocks(table), side_columns(table)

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


def without_id(heading: str) -> str:
    """The question as its students saw it."""
    return heading[number.end() :] if (number := _WITH_ITS_ID.match(heading)) and len(number[0]) > 4 else heading


def maximum_in(heading: str) -> str:
    """Canvas heads a question's points with what it is out of."""
    bare = re.sub(r" \(\d+\)$", "", heading)
    return bare if contents.is_number(bare) else ""


def of_unused(table: Table, used: Collection[int | None]) -> str:
    """The questions that are not among these columns, in words."""
    unused = [repr(start_of(table.columns[at], 40)) for at in question_columns(table) if at not in used]
    return f"{len(unused):,} ({some(unused, 50)})" if unused else ""
