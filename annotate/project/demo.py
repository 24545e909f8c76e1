"""The demo project: synthetic essays, with some rounds replayed from their model-given labels."""

from dataclasses import replace
from pathlib import Path

from annotate.files.essays import EssayFile
from annotate.files.rubrics import read_rubric
from annotate.files.scores import Mark, ScoreFile
from annotate.files.source import Source
from annotate.project.handle import Handle
from annotate.project.intake.importing import draft
from annotate.project.outputs.demo_label import NAME
from annotate.project.workspace import Workspace

FOLDER = "annotate-demo"
REPLAYED_ROUNDS = 3
# Its essays are easy to score, so the usual goal would leave a visitor nothing to do.
GOAL = 0.95

_INSTALLED = Path(__file__).parents[1] / "_app"
_CHECKOUT = Path(__file__).parents[2]
APP_FOLDER = _CHECKOUT if (_CHECKOUT / "pyproject.toml").is_file() else _INSTALLED


def build(workspace: Workspace) -> Handle:
    """Add the demo to a workspace, or finish adding it. A demo that is already there is left alone."""
    file = EssayFile.read(Source(str(APP_FOLDER / "data" / "essays.csv")))
    labels = {essay.id: int(essay.other["model_label"]) for essay in file.essays}
    demo = next((each for each in workspace.projects() if each.project.name == NAME), None)
    if demo is None:
        rubric = read_rubric(Source(str(APP_FOLDER / "data" / "rubric.toml")))
        unlabelled = [replace(essay, other={"origin": essay.other["origin"]}) for essay in file.essays]
        new = draft(NAME, replace(file, essays=unlabelled), rubric, batch_size=10)
        demo = workspace.create(new, allow_same_essays=True)
        demo.set_goal(GOAL, of="delivered")
    while (names := [str(row[0]) for row in demo.batch().rows]) and demo.progress().round.number <= REPLAYED_ROUNDS:
        marks = [Mark(NAME, name, (labels[name],)) for name in names]
        demo.record(ScoreFile("the demo's labels", marks), "Replayed model labels")
    return demo
