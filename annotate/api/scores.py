"""Scores as a program has them: a dict, a Series, or a DataFrame that is indexed by id."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from annotate.domain import Rubric, plain
from annotate.errors import AnnotateError
from annotate.files import key_points
from annotate.files.reading import as_cell
from annotate.files.scores import SETTLED, STUDENT_COMMENT_NAMES, Mark, ScoreFile, parse_mark, with_ticks
from annotate.files.table import TEXT_NAMES


def is_like_a_file(scores: object, rubric: Rubric, id_column: str | None) -> bool:
    """A path, or a DataFrame with its ids in a column. `id_column` is the heading of the project's own ids."""
    if not isinstance(scores, pd.DataFrame):
        return isinstance(scores, str | PathLike)
    others = [str(name) for name in scores.columns if name not in rubric.columns]
    headings = set(map(plain, others))
    if len(others) == len(scores.columns) or headings & {"essayid", plain(id_column or "essay_id")}:
        return True
    is_only_row_numbers = scores.index.name is None and pd.api.types.is_integer_dtype(scores.index)
    return is_only_row_numbers and not headings <= {
        *TEXT_NAMES,
        *STUDENT_COMMENT_NAMES,
        "comment",
        "comments",
        "points",
    }


def as_file(scores: object, rubric: Rubric, adjudicate: bool) -> ScoreFile:
    rows = (
        [(as_cell(each), row) for each, row in scores.iterrows()]
        if isinstance(scores, pd.DataFrame)
        else by_id(scores, "scores")
    )
    marks = [
        _mark(f"scores, item {number}", essay_id, given, rubric) for number, (essay_id, given) in enumerate(rows, 1)
    ]
    return ScoreFile("scores from Python", [replace(mark, purpose=SETTLED) for mark in marks] if adjudicate else marks)


def _mark(where: str, essay_id: str, given: Any, rubric: Rubric) -> Mark:
    mark = parse_mark(where, essay_id, list(map(as_cell, by_trait(given, rubric))), rubric)
    if not isinstance(given, Mapping | pd.Series):
        return mark
    others = {
        plain(str(name)): as_cell(cell) for name, cell in given.items() if name not in (*rubric.columns, "points")
    }
    for_student = next((others[name] for name in STUDENT_COMMENT_NAMES if name in others), "")
    if rubric.key_points and key_points.COLUMN in given:
        mark = with_ticks(mark, _ticks(given[key_points.COLUMN]), rubric)
    return replace(mark, comment=others.get("comment", ""), student_comment=for_student)


def _ticks(given: Any) -> str:
    """A list of numbers, or a cell as a table has it."""
    return (" ".join(map(as_cell, given)) or key_points.NONE[0]) if pd.api.types.is_list_like(given) else as_cell(given)


def by_trait(given: Any, rubric: Rubric) -> Sequence[Any]:
    """One value alone is a holistic score or a condition code."""
    if isinstance(given, Mapping | pd.Series):
        return [given.get(name) for name in rubric.columns]
    if isinstance(given, list | tuple | np.ndarray):
        return list(given)
    return [given, *[None] * (len(rubric.traits) - 1)]


def by_id(values: object, what: str) -> list[tuple[str, Any]]:
    if not isinstance(values, Mapping | pd.Series):
        raise AnnotateError(f"Give the {what} as a dict or Series by essay id, a DataFrame, or the path of a file.")
    return [(as_cell(essay_id), value) for essay_id, value in values.items()]
