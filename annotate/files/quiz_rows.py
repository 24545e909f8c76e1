"""A quiz's rows, so that each answer stands under its own question, and only written answers are left."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from annotate.domain import plain
from annotate.errors import some, start_of
from annotate.files import contents
from annotate.files.columns import heads_answers, is_named_as_scores, question_column
from annotate.files.contents import Contents
from annotate.files.quizzes import CHOICE, numbered_blocks, words_of
from annotate.files.table import Table, distinct_names

MOST_QUESTIONS = 500

_QUESTION = re.compile(r"(q|question|frage|pregunta|pergunta|domanda|vraag)(text)?")
_SORTED = "The students did not all get the questions in one order, so the answers are sorted by their question."
_TYPE = re.compile(r"(q|question|item)type")
_UNGRADED = re.compile(r"(not|un|needs) ?grad(ed|ing)", re.IGNORECASE)


def by_question(table: Table, expected: Collection[str]) -> Table:
    """`expected` has headings that are asked for. A question that is among them is made the heading of its answers."""
    return _without_ungraded(_without_choices(_unshuffled(table, expected)))


def _unshuffled(table: Table, expected: Collection[str]) -> Table:
    """Where students got the questions in different orders, or from a pool, each question gets columns of its own."""
    blocks = [block for block in numbered_blocks(table) if len(block) > 1]
    forms = [form for form in (blocks[0] if blocks else ()) if all(form in block for block in blocks)]
    if len(blocks) < 2 or (roles := _question_and_answer(table, blocks, forms)) is None:
        return table
    question, answer = roles
    # Only the questions are held, since the table may be one that is streamed.
    orders = Counter(tuple(_as_shown(row.cells[block[question]]) for block in blocks) for row in table.rows())
    asked = [Counter[str]() for _ in blocks]
    for order, students in orders.items():
        for texts, text in zip(asked, order, strict=True):
            texts[text] += students
    places = Counter(text for texts in asked for text in texts if text)
    wanted = set(map(plain, expected))

    def is_mixed(texts: Counter[str]) -> bool:
        """A question that is worded anew for each student is still one question."""
        has_moved = any(places[text] > 1 or plain(text) in wanted for text in texts if text)
        return has_moved or 1 < len(texts.keys() - {""}) <= max(orders.total() / 2, 2)

    mixed = [block for block, texts in zip(blocks, asked, strict=True) if is_mixed(texts)]
    tasks = {
        table.columns[block[answer]]: max(texts, key=texts.__getitem__)
        for block, texts in zip(blocks, asked, strict=True)
        if block not in mixed
    }
    table = replace(table, known=table.known._replace(tasks=tasks))
    places_of_mixed = [at for at, block in enumerate(blocks) if block in mixed]
    questions = list(dict.fromkeys(order[at] for order in orders for at in places_of_mixed if order[at]))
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

    headings = [text if form == answer else f"{text} [{words_of(form)}]" for text in questions for form in moved]
    about = _SORTED if any(len(texts) > 1 for texts in asked) else ""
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
    answered = [form for form in forms if heads_answers(words_of(form))]
    answered += [form for form in worded if asked and forms.index(form) > forms.index(asked[0])]
    return (asked[0], answered[0]) if asked and answered and asked[0] != answered[0] else None


def _as_shown(question: str) -> str:
    return " ".join(re.sub(r"</?\w[^<>]*>", " ", question).split())


def _without_choices(table: Table) -> Table:
    """With a row for each answer, a multiple-choice question has a row for each choice, which no student wrote."""
    types = [at for at, heading in enumerate(table.columns) if _TYPE.fullmatch(plain(heading))]
    if len(types) != 1 or (at := question_column(table)) is None:
        return table
    kinds = {row.cells[at].strip(): bool(CHOICE.fullmatch(row.cells[types[0]].strip())) for row in table.rows()}
    chosen = [repr(start_of(text, 40)) for text, is_choice in kinds.items() if is_choice]
    if not 0 < len(chosen) < len(kinds):
        return table
    warning = f"Questions with no written answer, which are left out: {len(chosen):,} ({some(chosen, 20)})."
    written = table.only(lambda row: not CHOICE.fullmatch(row.cells[types[0]].strip()))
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
