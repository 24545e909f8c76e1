"""Commands that steer and watch a project or a test."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from annotate.cli import common
from annotate.cli.common import note, open_project
from annotate.errors import AnnotateError

app = typer.Typer()

RubricFile = Annotated[
    Path | None, typer.Option("--rubric", help="A TOML file with scale, descriptors, task and source.")
]
TaskFile = Annotated[Path | None, typer.Option("--task", help="A document with the students' task.")]
SourceFile = Annotated[Path | None, typer.Option("--source", help="A document with the source passage.")]


@app.command()
def status(
    workspace: common.Workspace,
    as_json: common.AsJson = False,
    project: common.ProjectName = None,
    test: common.TestName = None,
) -> None:
    """Show the round and the learning curve, or a test's items."""
    from annotate.project.exams import wording
    from annotate.project.overview import status_json, status_text
    from annotate.project.overview.progress import Progress

    state = common.open_either(workspace, project, test).progress()
    if isinstance(state, Progress):
        print(json.dumps(status_json.as_json(state), indent=2) if as_json else status_text.as_text(state))
    else:
        print(json.dumps(wording.as_json(state), indent=2) if as_json else wording.as_text(state))


@app.command()
def configure(
    workspace: common.Workspace,
    strategy: common.Strategy = None,
    model: common.Model = None,
    batch_size: common.BatchSize = None,
    holdout: common.Holdout = None,
    rubric: RubricFile = None,
    task: TaskFile = None,
    source: SourceFile = None,
    marking: Annotated[bool | None, typer.Option(help="Whether scorers mark errors by selecting text.")] = None,
    masking: Annotated[bool | None, typer.Option(help="Whether students' names in essays are hidden.")] = None,
    weights: common.Weights = None,
    yes: common.Yes = False,
    project: common.ProjectName = None,
    test: common.TestName = None,
) -> None:
    """Show or change the settings for the next rounds."""
    from annotate.files.rubrics import worded
    from annotate.project.changes import UNCHANGED
    from annotate.project.exam_handle import ExamHandle

    handle = common.open_either(workspace, project, test).confirming(yes)
    if isinstance(handle, ExamHandle):
        common.only_for_a_project(holdout=holdout is not None, rubric=rubric, task=task, source=source)
        return note(
            handle.configure(
                weights or (), strategy=strategy, model=model, batch_size=batch_size, marking=marking, masking=masking
            )
        )
    if weights:
        raise AnnotateError("--weight is for the items of a test. Name the test with --test, and no --project.")
    wording = worded(handle.project.rubric, rubric, task, source)
    said = handle.configure(
        strategy=strategy,
        model=model,
        batch_size=batch_size,
        holdout=holdout,
        marking=marking,
        masking=masking,
        rubric=wording,
    )
    if said != UNCHANGED:
        note(said)
    now = handle.project
    holdout_now = "not sealed" if now.is_planned else now.settings.holdout
    switches = {"marking": "on" if now.marking else "off", "masking": "on" if now.masking else "off"}
    for name, value in (asdict(now.settings) | {"holdout": holdout_now} | switches).items():
        print(f"{name.replace('_', ' ')}: {value}")
    return None


@app.command()
def rubric(
    workspace: common.Workspace,
    out: Annotated[Path | None, typer.Option(help="Write this file, not to standard output.")] = None,
    project: common.ProjectName = None,
) -> None:
    """Print the rubric as TOML, which --rubric reads."""
    common.emit_document(open_project(workspace, project).document("rubric.toml"), out)


@app.command()
def close_round(workspace: common.Workspace, project: common.ProjectName = None) -> None:
    """Close the round early, retrain, and open the next."""
    handle = open_project(workspace, project)
    note(handle.close_round())
    common.report_round(handle)


@app.command()
def methods() -> None:
    """List the strategies and models."""
    from annotate import learner
    from annotate.models import MODELS
    from annotate.selection import STRATEGIES

    for title, kinds in (("Strategies", STRATEGIES), ("Models", MODELS)):
        print(f"{title}:")
        for name, kind in kinds.items():
            default = " The default." if name in (learner.DEFAULT_STRATEGY, learner.DEFAULT_MODEL) else ""
            print(f"  {name:16}{kind.summary}{default}")
