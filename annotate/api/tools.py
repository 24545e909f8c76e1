"""What needs no workspace."""

from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import PositiveInt

from annotate import learner
from annotate.acceptance import evaluating, tables
from annotate.api.boundary import HERE, File, Table, Value, Values, frame, public, source_of
from annotate.files.essays import read_essays
from annotate.files.marked import read_marked
from annotate.models import MODELS
from annotate.project.checks import detecting
from annotate.selection import STRATEGIES


@public
def methods() -> pd.DataFrame:
    """The strategies and the models."""
    rows = [("strategy", name, kind.summary) for name, kind in STRATEGIES.items()]
    rows += [("model", name, kind.summary) for name, kind in MODELS.items()]
    return pd.DataFrame(rows, columns=["kind", "name", "summary"])


@public
def select(
    essays: Table,
    n: PositiveInt,
    *,
    strategy: str | None = None,
    scale: str = "0-4",
    seed: int = 0,
    id_column: str | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    one_per: str | None = None,
    attempts: str | None = None,
    question: Value | None = None,
) -> pd.DataFrame:
    """Pick essays to hand-score, once, with no project."""
    found = read_essays(source_of(essays, encoding, sheet, one_per, attempts, question), id_column, text_column)
    return frame(learner.select_essays(found, n, strategy, scale, seed))


@public
def evaluate(
    scores: Table,
    *,
    machine: str,
    human: Values,
    groups: Values = (),
    scale: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> dict[str, Any]:
    """What `annotate evaluate --json` prints."""
    overall, by_group, notes = evaluating.evaluate(source_of(scores, encoding, sheet), machine, human, groups, scale)
    for note in notes:
        HERE.warn(note)
    return tables.as_json(overall, by_group)


@public
def train_detector(
    essays: Table,
    out: File,
    *,
    model: str = "transformer",
    text_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> str:
    """Train an error detector, and write it to `out`. Returns how well it does."""
    source = source_of(essays, encoding, sheet)
    detecting.check_new_file(Path(out), source)
    return str(detecting.train_to_file(read_marked(source, text_column)[0], model, Path(out)))
