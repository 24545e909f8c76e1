"""Figures as tables to read, and as JSON."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from annotate.acceptance.figures import Figure


def verdict_text(figure: Figure, counted: str = "essays") -> str:
    if figure.verdict != "undecided":
        return figure.verdict or ""
    if figure.needed is None:
        return "undecided: too close to the bar"
    if figure.needed > figure.available:
        return f"undecided: there are too few {counted} to tell"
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
