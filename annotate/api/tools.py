"""What needs no workspace."""

from pathlib import Path

import pandas as pd

from annotate.api.arguments import function
from annotate.api.caller import Facts, Output, caller, source_of, tell, warn
from annotate.engine import learner
from annotate.engine.models import MODELS
from annotate.engine.selection import STRATEGIES
from annotate.files.corpora import read_marked
from annotate.files.essay_file import read_essays
from annotate.requests import workspace as requests


@function(requests.Methods)
def methods(_: requests.Methods) -> pd.DataFrame:
    rows = [("strategy", name, kind.summary, name == learner.DEFAULT_STRATEGY) for name, kind in STRATEGIES.items()]
    rows += [("model", name, kind.summary, name == learner.DEFAULT_MODEL) for name, kind in MODELS.items()]
    return pd.DataFrame(rows, columns=["kind", "name", "summary", "default"])


@function(requests.Select)
def select(request: requests.Select) -> pd.DataFrame:
    with caller().bar("Picking"):
        essays = read_essays(source_of(request.essays, request), request.id_column, request.text_column)
        picked = learner.select_essays(essays, request.n, request.strategy, request.scale, request.seed)
    return Output(request).table(picked, {essay.id: essay.text for essay in essays})


@function(requests.Evaluate)
def evaluate(request: requests.Evaluate) -> Facts:
    """Returns what `annotate evaluate --json` prints."""
    from annotate.engine.acceptance import tables  # It is slow to import.

    source = source_of(request.scores, request)
    overall, by_group, doubts = tables.evaluate(source, request.machine, request.human, request.groups, request.scale)
    warn(*doubts)
    parts = [tables.readable(overall), *(tables.readable(figures, name) for name, figures in by_group.items())]
    return Facts(tables.as_json(overall, by_group), "\n\n".join(part.to_string(index=False) for part in parts))


@function(requests.TrainDetector)
def train_detector(request: requests.TrainDetector) -> str:
    """Returns how well it does."""
    from annotate.services.review import detecting  # The other functions need nothing of a project.

    source = source_of(request.essays, request)
    detecting.check_new_file(Path(request.out), source)
    essays, understood = read_marked(source, request.text_column)
    tell(understood)
    with caller().bar("Training") as progress:
        detector = detecting.train_to_file(essays, request.model, Path(request.out), progress)
    tell(f"Wrote {request.out}.")
    return str(detector)
