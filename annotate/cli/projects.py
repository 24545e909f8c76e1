"""Commands that create, steer and watch a project."""

from __future__ import annotations

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from annotate.cli import common
from annotate.cli.common import note, open_project
from annotate.errors import AnnotateError

if TYPE_CHECKING:
    from annotate.rubric import Rubric

app = typer.Typer()

Holdout = Annotated[int | None, typer.Option(help="Essays that measure the model; at first 100, and 0 for none.")]
RubricFile = Annotated[
    Path | None, typer.Option("--rubric", help="A TOML file with scale, descriptors, task and source.")
]
TaskFile = Annotated[Path | None, typer.Option("--task", help="A .txt or .docx file with the students' task.")]
SourceFile = Annotated[Path | None, typer.Option("--source", help="A .txt or .docx file with the source passage.")]


@app.command()
def init(
    workspace: common.Workspace,
    essays: Annotated[Path, typer.Option(help="CSV, TSV, .xlsx, JSON Lines, or a zip of .txt or .docx files.")],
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
    encoding: common.Encoding = None,
    sheet: common.SheetName = None,
) -> None:
    """Create a project, and open round 1."""
    from annotate.files.essays import NO_ID, all_essays, find_columns
    from annotate.files.reading import read_table
    from annotate.files.scores import read_marks
    from annotate.files.source import Source
    from annotate.project.intake import importing
    from annotate.rubric import Rubric
    from annotate.store.database import Store

    if (scale is None) == (rubric is None):
        raise AnnotateError("Give either --scale or --rubric.")
    wording = _worded(None if scale is None else Rubric.holistic(scale), rubric, task, source)
    with common.progress_bar("Importing the essays"):
        table = read_table(Source(str(essays), None, encoding, sheet), [id_column, text_column])
        columns = find_columns(table, id_column, text_column)
        draft = importing.draft(
            project or essays.stem,
            all_essays(table, columns),
            wording,
            strategy,
            model,
            batch_size,
            holdout,
            seed,
        )
        marks = []
        if scores == essays or (score_columns and scores is None):
            own_ids = NO_ID if columns.id is None else table.columns[columns.id]
            marks = read_marks(table.source, wording, own_ids, score_columns or ())
        elif scores:
            marks = read_marks(Source(str(scores)), wording, None, score_columns or ())
        store = Store(workspace, create=True)
        created = importing.create_project(
            store, draft, allow_same_essays=project is not None, scores=marks, scorer=scorer
        )
    ids = "numbered from 1" if columns.id is None else f"with ids from {table.listing([columns.id])}"
    note(f"Created {created.name!r}: {len(draft.essays):,} essays from {table.listing([columns.text])}, {ids}.")
    note(f"The scale is {wording.scales}.", *importing.import_notes(store, created))
    common.advance(store, created)
    common.report_round(store, created)


@app.command()
def status(
    workspace: common.Workspace,
    as_json: common.AsJson = False,
    project: common.ProjectName = None,
) -> None:
    """Show the round and the learning curve."""
    from annotate.project.overview import status_json, status_text
    from annotate.project.overview.progress import progress

    store, found = open_project(workspace, project)
    state = progress(store, found.id)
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
    project: common.ProjectName = None,
) -> None:
    """Show or change the settings for the next rounds."""
    from annotate.project.intake import settings

    store, found = open_project(workspace, project)
    wording = _worded(found.rubric, rubric, task, source)
    changed = settings.change(
        store,
        found.id,
        strategy=strategy,
        model=model,
        batch_size=batch_size,
        holdout=holdout,
        rubric=wording,
        marking=marking,
        actor=common.ACTOR,
    )
    common.advance(store, found)
    marking = found.marking if marking is None else marking
    for name, value in (asdict(changed) | {"marking": "on" if marking else "off"}).items():
        print(f"{name.replace('_', ' ')}: {value}")


@app.command()
def rubric(
    workspace: common.Workspace,
    out: Annotated[Path | None, typer.Option(help="Write this file, not to standard output.")] = None,
    project: common.ProjectName = None,
) -> None:
    """Print the rubric as TOML, which --rubric reads."""
    from annotate.files.rubrics import rubric_toml

    common.emit_document(rubric_toml(open_project(workspace, project)[1].rubric).encode(), out)


@app.command()
def close_round(workspace: common.Workspace, project: common.ProjectName = None) -> None:
    """Close the round early, retrain, and open the next."""
    from annotate.project.cycle import rounds

    store, found = open_project(workspace, project)
    rounds.close_early(store, found)
    common.advance(store, found)
    common.report_round(store, found)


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


def _worded(base: Rubric | None, rubric: Path | None, task: Path | None, source: Path | None) -> Rubric:
    from annotate.files.archive import read_document
    from annotate.files.rubrics import read_rubric
    from annotate.files.source import Source

    result = read_rubric(Source(str(rubric))) if rubric or base is None else base

    def text(file: Path | None, name: str) -> str:
        return read_document(Source(str(file))).strip() if file else getattr(result, name) or getattr(base, name, "")

    return replace(result, task=text(task, "task"), source=text(source, "source"))
