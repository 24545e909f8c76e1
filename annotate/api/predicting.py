"""Machine scores for new essays, from a project or from a saved model."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

import pandas as pd

from annotate.api.boundary import HERE, File, Value, by_id, frame, public, source_of
from annotate.errors import AnnotateError
from annotate.files.essays import Essay
from annotate.files.frames import as_cell
from annotate.parallel import Workers
from annotate.project.handle import Handle
from annotate.project.outputs.travelling import Travelling


@public
def predict(
    model: File,
    essays: Any,
    *,
    project: str | None = None,
    id_column: str | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    one_per: str | None = None,
    attempts: str | None = None,
    question: Value | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """As `Project.predict`, with a saved model and no workspace. `project` names an item of a test's file."""
    scorer, how = Travelling.open(source_of(model), project, HERE.warn), (encoding, sheet, one_per, attempts, question)
    return predicted(scorer, essays, id_column, text_column, how, Workers(jobs, scheduler))


def predicted(
    scorer: Handle | Travelling, essays: Any, id_column: str | None, text_column: str | None, how: Any, workers: Workers
) -> pd.DataFrame:
    """`how` has the rest of what `source_of` takes."""
    new: Iterable[Essay]
    if isinstance(essays, str | PathLike | pd.DataFrame):
        _, new = scorer.essays_to_predict(source_of(essays, *how), id_column, text_column)
    else:
        texts = by_id(dict(enumerate(essays, 1)) if isinstance(essays, list | tuple) else essays, "essays")
        if not all(pd.api.types.is_scalar(text) for _, text in texts):
            raise AnnotateError("Each essay must be a text.")
        new = [Essay(essay_id, as_cell(text)) for essay_id, text in texts]
    return frame(scorer.predict(new, workers=workers))
