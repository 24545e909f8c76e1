"""Scores as a program has them: a dict, a Series, or a DataFrame that is indexed by id."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from annotate.api.boundary import by_id
from annotate.files.frames import as_cell
from annotate.files.scores import SETTLED, ScoreFile, parse_mark
from annotate.rubric import Rubric, plain


def is_indexed_by_id(table: pd.DataFrame, rubric: Rubric) -> bool:
    """Otherwise it is like a file, with its ids in a column."""
    has_own_index = not table.index.equals(pd.RangeIndex(len(table)))
    headings = [plain(str(name)) for name in table.columns]
    has_ids = any(name.endswith("id") for name in headings) and table.index.name is None
    has_only_scores = set(table.columns) <= set(rubric.columns)
    return has_only_scores or (has_own_index and not has_ids and set(rubric.columns) <= set(table.columns))


def as_file(scores: object, rubric: Rubric, adjudicate: bool) -> ScoreFile:
    rows = (
        [(as_cell(each), row) for each, row in scores.iterrows()]
        if isinstance(scores, pd.DataFrame)
        else by_id(scores, "scores")
    )
    marks = [
        parse_mark(f"scores, item {number}", essay_id, list(map(as_cell, by_trait(given, rubric))), rubric)
        for number, (essay_id, given) in enumerate(rows, 1)
    ]
    return ScoreFile("scores from Python", [replace(mark, purpose=SETTLED) for mark in marks] if adjudicate else marks)


def by_trait(given: Any, rubric: Rubric) -> Sequence[Any]:
    """One value alone is a holistic score or a condition code."""
    if isinstance(given, Mapping | pd.Series):
        return [given.get(name) for name in rubric.columns]
    if isinstance(given, list | tuple | np.ndarray):
        return list(given)
    return [given, *[None] * (len(rubric.traits) - 1)]
