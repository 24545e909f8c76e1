"""The figures for any table of human and machine scores, as tables to read and as JSON."""

from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from scipy.interpolate import make_interp_spline

from annotate.arrays import Floats
from annotate.domain import Scale, meaning
from annotate.engine.acceptance.figures import MAX_GROUPS, Figure, Sample, by_group, overall
from annotate.errors import AnnotateError, option, some, start_of
from annotate.files import Row, Source, Table
from annotate.files.reading import read_table
from annotate.files.scores import parse_point

MISSING = ("", "na", "n/a", "nan", "null", "none", "-", ".")


def verdict_text(figure: Figure, counted: str = "essays") -> str:
    if figure.verdict != "undecided":
        return figure.verdict or ""
    if figure.needed is None:
        return "undecided: too close to the bar"
    return f"undecided: about {figure.needed:,} {counted} would tell"


def readable(figures: Sequence[Figure], title: str = "Figure", counted: str = "Essays") -> pd.DataFrame:
    rows = [
        (
            each.name,
            f"{each.essays:,}",
            each.estimate.text(each.form) if each.estimate else "not estimable",
            each.criterion,
            verdict_text(each, counted.lower()) if each.estimate else "",
        )
        for each in figures
    ]
    table = pd.DataFrame(rows, columns=[title, counted, "Value (95% interval)", "Criterion", "Verdict"])
    return table if any(each.criterion for each in figures) else table.iloc[:, :3]


def as_json(figures: Sequence[Figure], groups: Mapping[str, Sequence[Figure]]) -> dict[str, Any]:
    found: dict[str, Any] = {"essays": figures[0].essays}
    for figure in figures:
        found |= _fields(figure, figure.key, f"{figure.key}_")
    by_group = {
        column: {each.name: {"essays": each.essays, **_fields(each, "difference", "")} for each in own}
        for column, own in groups.items()
    }
    return found | {"groups": by_group}


def _fields(figure: Figure, name: str, prefix: str) -> dict[str, Any]:
    estimate = figure.estimate
    low, high = (estimate.low, estimate.high) if estimate and estimate.has_ends else (None, None)
    fields: dict[str, Any] = {"low": low, "high": high}
    if figure.criterion:
        fields |= {"verdict": figure.verdict, "needed": figure.needed}
    return {name: estimate and estimate.value} | {prefix + key: value for key, value in fields.items()}


def evaluate(
    source: Source, machine: str, humans: Sequence[str], groups: Sequence[str], scale: str | None
) -> tuple[list[Figure], dict[str, list[Figure]], list[str]]:
    """The figures of the whole table, those of each column of groups, and notes."""
    if not humans:
        raise AnnotateError(f"Name a column of human scores with {option('human')}.", "human")
    table = read_table(source, [machine, *humans, *groups])
    sample, members, notes = read_sample(table, machine, humans, groups, Scale.parse(scale) if scale else None)
    return overall(sample), {name: by_group(sample, own) for name, own in members.items()}, notes


def read_sample(
    table: Table, machine: str, humans: Sequence[str], groups: Sequence[str] = (), scale: Scale | None = None
) -> tuple[Sample, dict[str, list[str]], list[str]]:
    """Also returns each essay's groups, and notes. The sample has the machine's scores both as given and rounded."""
    columns, group_columns = [table.column(name) for name in (machine, *humans)], list(map(table.column, groups))
    if len(set(columns)) < len(columns):
        raise table.source.error(f"{option('machine')} and each {option('human')} must name different columns")
    rows = list(table.rows())
    words = scale if scale and scale.numbers is None else None
    codes = _codes([row.cells[at] for row in rows for at in columns], scale)

    def value(row: Row, at: int) -> float:
        cell = row.cells[at]
        return np.nan if cell in codes else _number(cell, words, f"row {row.number}, {table.columns[at]}", table, scale)

    values = np.array([[value(row, at) for at in columns] for row in rows]).reshape(-1, len(columns))
    kept = ~np.isnan(values[:, :2]).any(axis=1)
    if not kept.any():
        raise table.source.error(f"no row has scores in both {table.listing(columns[:2])}")
    raw, reads = values[kept, 0], values[kept, 1:]
    points = _points(scale, reads[~np.isnan(reads)], raw)
    if not np.isin(given := np.unique(reads[~np.isnan(reads)]), points).all() and scale:
        raise table.source.error(f"the human score {np.setdiff1d(given, points)[0]:g} is not on the scale {scale}")
    step = float(np.diff(points).min(initial=np.inf))
    rounded = points[np.searchsorted((points[1:] + points[:-1]) / 2, raw, side="right")]
    notes = [f"Rows left out for lack of a machine or reference score: {(~kept).sum():,}."] * (not kept.all())
    if codes:
        listed = some([repr(start_of(code)) for code in codes])
        notes.append(f"Cells with a condition code, which count as no score: {codes.total():,} ({listed}).")
    if not np.allclose(rounded, raw):
        shown = ", ".join(f"{point:g}" for point in points[:2])
        notes.append(
            f"Machine scores were rounded to the scale {shown} … {points[-1]:g}, "
            "except for PRMSE and the figures before rounding."
        )
    if far := (np.abs(raw - raw.clip(points[0], points[-1])) > step).sum():
        notes.append(f"Machine scores more than a step off the scale, which count as its end: {far:,}.")
    members = {
        table.columns[at]: [row.cells[at] for row, ok in zip(rows, kept, strict=True) if ok] for at in group_columns
    }
    for name, own in members.items():
        if len(set(own)) > MAX_GROUPS:
            raise table.source.error(f"the column {name!r} has more than {MAX_GROUPS} groups")
    if scale:
        rounded, raw, reads, step = _in_steps(rounded, points), _in_steps(raw, points), _in_steps(reads, points), 1.0
    return Sample(reads[:, 0], rounded, raw, reads, step), members, notes


def _in_steps(values: Floats, points: Floats) -> Floats:
    """As in a project, neighbouring scores are one step apart whatever their labels."""
    return make_interp_spline(points, np.arange(len(points)), k=1)(values)


def _codes(cells: Sequence[str], scale: Scale | None) -> Counter[str]:
    """Words among the scores, such as `off topic`. Where most cells are words, they are a scale's labels."""
    given = [cell for cell in cells if cell.strip().casefold() not in MISSING]
    codes = Counter(cell for cell in given if not any(map(str.isdecimal, cell)) and not (scale and cell in scale))
    return codes if codes.total() < len(given) / 2 else Counter()


def _number(cell: str, words: Scale | None, where: str, table: Table, scale: Scale | None) -> float:
    if cell.strip().casefold() in MISSING and not (words and cell in words):
        return np.nan
    if words:
        return float(parse_point(cell, words, f"{table.source.name}, {where}") or 0)
    if not isinstance(number := meaning(cell), Decimal) or abs(number) > 10**9:
        advice = "" if scale else f"; for labels, give {option('scale')}"
        raise table.source.error(f"{cell.strip()[:40]!r} is not a number{advice}", where)
    return float(number)


def _points(scale: Scale | None, human: Floats, machine: Floats) -> Floats:
    """With no scale: the even steps that the people used, down to tenths of a point, over their range.

    A machine that gave only such points is left as it is, and so is any where people used finer ones.
    """
    if scale:
        return np.array(scale.numbers or range(len(scale)), float)
    for parts in (1, 2, 4, 10):
        if np.allclose(human * parts, np.rint(human * parts)):
            seen = np.append(human, machine) if np.allclose(machine * parts, np.rint(machine * parts)) else human
            whole = np.rint(seen * parts).astype(int)
            step = np.gcd.reduce(whole - whole.min()) if len(set(whole)) > 3 else 1
            if np.ptp(whole) <= 10_000 * step:
                return np.arange(whole.min(), whole.max() + 1, step) / parts
    return np.unique(np.append(human, machine))
