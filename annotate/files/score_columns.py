"""Which columns of a table have the ids and the scores."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from annotate.errors import option
from annotate.files.columns import NO_ID, guess_id_column
from annotate.files.table import SCORE_NAMES, TEXT_NAMES, Table
from annotate.rubric import Rubric, plain

# A heading with one of these words may hold scores. Unlike the usual names, these also head other things.
_SCORE_WORDS = re.compile(
    r"score|grade|points|\bpts\b|\bmarks?\b|rating|\bband\b|\blabel\b|\bnot[ea]\b|punkte|bewertung|puntua|calificaci|cijfer|\bvoto\b",
    re.IGNORECASE,
)


class Habits(NamedTuple):
    """What a project knows of its files: their id and score columns, and the other columns of its essays."""

    id_column: str | None = None
    score_columns: Sequence[str] = ()
    about_students: Sequence[str] = ()


def find_id_column(table: Table, name: str | None, remembered: str | None) -> int | None:
    if name == NO_ID and NO_ID not in table.columns:
        return None
    if name:
        return table.column(name, "id_column")
    known = table.named(["essayid"]) or table.named([plain(remembered)] if remembered else [])
    ids = known[0] if known else guess_id_column(table)
    if ids is None:
        raise table.source.error(
            f"none of the columns {table.listing()} looks like the id; choose one with {option('id_column')}",
            field="id_column",
        )
    return ids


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
    likely = [index for index, heading in headings.items() if _SCORE_WORDS.search(heading.replace("_", " "))]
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
