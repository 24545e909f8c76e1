"""Commands that create, steer and watch a project."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from annotate.cli import common
from annotate.cli.common import note, open_project

app = typer.Typer()

Holdout = Annotated[int | None, typer.Option(help="Seal so many essays, which then only measure the model.")]
RubricFile = Annotated[
    Path | None, typer.Option("--rubric", help="A TOML file with scale, descriptors, task and source.")
]
TaskFile = Annotated[Path | None, typer.Option("--task", help="A document with the students' task.")]
SourceFile = Annotated[Path | None, typer.Option("--source", help="A document with the source passage.")]


@app.command()
def init(
    workspace: common.Workspace,
    essays: Annotated[Path, typer.Option(help="A table (CSV, .xlsx, JSON, Parquet), or a zip or folder of files.")],
    scale: Annotated[str | None, typer.Option(help="A range (0-4) or a list (1,1.5,2 or A1,A2,B1).")] = None,
    rubric: RubricFile = None,
    task: TaskFile = None,
    source: SourceFile = None,
    project: Annotated[str | None, typer.Option(help="Its name; by default the file's.")] = None,
    id_column: common.IdColumn = None,
    text_column: common.TextColumn = None,
    strategy: common.Strategy = None,
    model: common.Model = None,
    batch_size: common.BatchSize = None,
    holdout: Holdout = None,
    seed: common.Seed = 0,
    scores: Annotated[Path | None, typer.Option(help="Scores that you have already; it may be the same file.")] = None,
    score_columns: common.ScoreColumns = None,
    scorer: Annotated[str, typer.Option(help="Who gave those.")] = "Earlier scores",
    signals: Annotated[
        list[str] | None,
        typer.Option("--signal", metavar="COLUMN", help="Outside scores that help the model. It may be repeated."),
    ] = None,
    preview: common.Preview = False,
    encoding: common.Encoding = None,
    sheet: common.SheetName = None,
    one_per: common.OnePer = None,
    attempts: common.Attempts = None,
    question: common.Question = None,
) -> None:
    """Create a project, and open round 1."""
    from annotate.files.essays import EssayFile
    from annotate.files.rubrics import new_rubric
    from annotate.project.intake import importing
    from annotate.project.overview.plan_text import before_reading

    wording = new_rubric(scale, rubric, task, source)
    table = common.source(essays, encoding, sheet, one_per, attempts, question)
    with common.progress_bar("Reading the essays"):
        file, earlier = EssayFile.read(table, id_column, text_column), None
        if scores or score_columns:
            is_same_file = scores in (None, essays)
            scored = table if scores is None or is_same_file else common.source(scores)
            earlier = importing.earlier_scores(file, scored, wording, score_columns or (), is_same_file)
        name = project or Path(file.name).stem
        draft = importing.draft(name, file, wording, strategy, model, batch_size, holdout, seed, earlier, scorer)
        draft = draft.with_signals(signals or ())
    note(draft.receipt)
    if preview:
        return note(common.ONLY_A_PREVIEW)
    handle = common.open_workspace(workspace, create=True).create(draft, allow_same_essays=project is not None)
    note(f"Created {draft.name!r}: {len(file.essays):,} essays.")
    if draft.is_planned:
        note(before_reading(draft.distinct, handle.project.aim))
    elif earlier:
        trained = handle.progress().training_scores
        note(f"Earlier scores that train the model: {trained:,}. The rest have a code, or are kept to measure it.")
    return common.report_round(handle)


@app.command()
def status(
    workspace: common.Workspace,
    as_json: common.AsJson = False,
    project: common.ProjectName = None,
) -> None:
    """Show the round and the learning curve."""
    from annotate.project.overview import status_json, status_text

    state = open_project(workspace, project).progress()
    print(json.dumps(status_json.as_json(state), indent=2) if as_json else status_text.as_text(state))


@app.command()
def configure(
    workspace: common.Workspace,
    strategy: common.Strategy = None,
    model: common.Model = None,
    batch_size: common.BatchSize = None,
    holdout: Holdout = None,
    rubric: RubricFile = None,
    task: TaskFile = None,
    source: SourceFile = None,
    marking: Annotated[bool | None, typer.Option(help="Whether scorers mark errors by selecting text.")] = None,
    masking: Annotated[bool | None, typer.Option(help="Whether students' names in essays are hidden.")] = None,
    project: common.ProjectName = None,
) -> None:
    """Show or change the settings for the next rounds."""
    from annotate.files.rubrics import worded
    from annotate.project.changes import UNCHANGED

    handle = open_project(workspace, project)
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
