"""A column of outside scores or numbers."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from annotate.arrays import Floats
from annotate.domain import Rubric, Scale, meaning, plain
from annotate.errors import AnnotateError

GAPS = ("", "-", "–", ".", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "missing")
LARGEST = 1e15

_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
# A separator surely marks thousands if it is a space, if it comes twice, or if the other one follows.
_THOUSANDS = re.compile(r"[+-]?\d{1,3}(?=\s|,\d{3}[.,]|\.\d{3}[.,])([\s,.])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")


class Column(NamedTuple):
    """A gap is NaN. `strange` has the cells that are neither a number nor a usual way to write a gap."""

    name: str
    values: Floats
    strange: Sequence[str] = ()


def read_column(name: str, cells: Sequence[str], rubric: Rubric) -> Column:
    """A label of the rubric, such as B1, counts as its place on the scale."""
    with_comma = [cell.strip() for cell in cells if "," in cell]
    if (
        with_comma
        and all(map(_MAYBE_THOUSANDS.fullmatch, with_comma))
        and len(with_comma) < sum(map(bool, cells)) * 0.9
    ):
        raise AnnotateError(
            f"In the column {name!r}, the comma of {with_comma[0]!r} could mark thousands or decimals. "
            "Save the numbers with no thousands separator."
        )
    known = {cell: number(cell, rubric) for cell in set(cells)}
    values = np.array([known[cell] for cell in cells], float)
    strange = [cell.strip() for cell in cells if np.isnan(known[cell]) and cell.strip().casefold() not in GAPS]
    if len(strange) > np.isfinite(values).sum():
        raise AnnotateError(
            f"The column {name!r} has {strange[0][:40]!r}, which is no number and no score of the scale. "
            "A signal is a score or a measure of the answer itself, and never a fact about the student."
        )
    return Column(name, values, strange)


def number(cell: str, rubric: Rubric) -> float:
    """NaN where it is none."""
    text = cell.strip().removesuffix("%")
    value = meaning(text.replace(grouped[1], "") if (grouped := _THOUSANDS.fullmatch(text)) else text)
    if isinstance(value, Decimal):
        return float(value) if abs(value) < LARGEST else np.nan
    return next(
        (numbers_of(each.scale)[each.scale.point(cell)] for each in rubric.traits if cell in each.scale), np.nan
    )


def numbers_of(scale: Scale) -> list[float]:
    """What each point of a scale is, as a signal's number."""
    return list(map(float, scale.numbers or range(1, len(scale) + 1)))


def cell_under(name: str, row: dict[str, str]) -> str | None:
    if name in row:
        return row[name]
    return next((cell for heading, cell in row.items() if plain(heading) == plain(name)), None)
