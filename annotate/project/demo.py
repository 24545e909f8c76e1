"""The demo project: synthetic essays, with some rounds replayed from their model-given labels."""

from dataclasses import replace
from pathlib import Path

from annotate.files.essays import read_essays
from annotate.files.rubrics import read_rubric
from annotate.files.scores import Mark
from annotate.files.source import Source
from annotate.project import worker
from annotate.project.intake.importing import create_project, draft
from annotate.project.jobs import lanes
from annotate.project.scoring import by_file
from annotate.store import projects, rounds
from annotate.store.database import Store

NAME = "Demo (synthetic essays)"
CAUTION = "This demo's essays are model-written and model-labelled. Its figures say nothing about quality."
FOLDER = "annotate-demo"
REPLAYED_ROUNDS = 3

_INSTALLED = Path(__file__).parents[1] / "_app"
_CHECKOUT = Path(__file__).parents[2]
APP_FOLDER = _CHECKOUT if (_CHECKOUT / "pyproject.toml").is_file() else _INSTALLED


def build(store: Store) -> None:
    """Add the demo to a workspace, or finish adding it. A demo that is already there is left alone."""
    essays = read_essays(Source(str(APP_FOLDER / "data" / "essays.csv")))
    labels = {essay.id: int(essay.other["model_label"]) for essay in essays}
    with store.reading() as db:
        project = next((each for each in projects.ready(db) if each.name == NAME), None)
    if project is None:
        rubric = read_rubric(Source(str(APP_FOLDER / "data" / "rubric.toml")))
        unlabelled = [replace(essay, other={"origin": essay.other["origin"]}) for essay in essays]
        project = create_project(
            store, draft(NAME, unlabelled, rubric, batch_size=10, holdout=50), allow_same_essays=True
        )
    while True:
        worker.catch_up(store, project.id, lanes.ADVANCE)
        with store.reading() as db:
            latest = rounds.latest(db, project.id)
        if latest is None or latest.number > REPLAYED_ROUNDS:
            return
        names = [str(name) for name, _ in by_file.batch(store, project).rows]
        by_file.record(store, project, [Mark(NAME, name, (labels[name],)) for name in names], "Replayed model labels")
