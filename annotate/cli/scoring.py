"""Commands that move essays and scores through files."""

from pathlib import Path
from typing import Annotated

import typer

from annotate.cli import common
from annotate.cli.common import emit, note, open_project

app = typer.Typer()

EssayFile = Annotated[Path, typer.Argument(help="A table of essays, or a zip of them.", metavar="FILE")]


@app.command()
def batch(
    workspace: common.Workspace,
    blind: Annotated[bool, typer.Option("--blind", help="Put opaque ids in place of yours.")] = False,
    out: common.Out = None,
    project: common.ProjectName = None,
) -> None:
    """List the open round's essays that still need a score."""
    from annotate.files.reading import keep_if_worked_on
    from annotate.project import vendor

    store, found = open_project(workspace, project)
    common.advance(store, found)
    if out and (kept := keep_if_worked_on(out, ["essay_id", "essay"])):
        note(f"{out} had more in it than a batch, so it was kept as {kept}.")
    emit(vendor.batch(store, found, blind), out)
    common.report_round(store, found)


@app.command()
def record(
    workspace: common.Workspace,
    file: Annotated[Path, typer.Argument(help="A table with essay_id and score.", metavar="FILE")],
    scorer: Annotated[str, typer.Option(help="Who gave the scores.")],
    id_column: common.IdColumn = None,
    score_column: common.ScoreColumn = None,
    encoding: common.Encoding = None,
    sheet: common.SheetName = None,
    project: common.ProjectName = None,
) -> None:
    """Store scores from a file.

    If that completes the round, retrain and open the next.
    """
    from annotate.files.scores import read_marks
    from annotate.files.source import Source
    from annotate.project import vendor

    store, found = open_project(workspace, project)
    marks = read_marks(Source(str(file), None, encoding, sheet), found.rubric.scale, id_column, score_column)
    note(vendor.record(store, found, marks, scorer))
    common.advance(store, found)
    common.report_round(store, found)


@app.command()
def export(
    workspace: common.Workspace,
    out: common.Out = None,
    with_text: Annotated[bool, typer.Option("--with-text", help="Add a column with the essays.")] = False,
    reads: Annotated[bool, typer.Option("--reads", help="List every read instead, corrections too.")] = False,
    with_feedback: Annotated[bool, typer.Option("--feedback", help="The essays with their errors shown.")] = False,
    project: common.ProjectName = None,
) -> None:
    """List every essay with its score and that score's source."""
    from annotate.files.writing import replace_file
    from annotate.parallel import Workers
    from annotate.project import export, feedback, machine, work, worker

    store, found = open_project(workspace, project)
    if reads:
        emit(export.history(store, found), out)
        return
    common.advance(store, found)
    with common.progress_bar("Scoring every essay") as report:
        machine.score_all(store, found.id, report, Workers())
    if not with_feedback:
        emit(export.scores(store, found, with_text), out)
        return
    with common.progress_bar("Finding errors") as report:
        if failure := worker.catch_up(store, found.id, work.DETECT, report):
            note(f"Warning: {failure}")
    if out and out.suffix.lower() == ".html":
        replace_file(out, [feedback.page(store, found)])
        note(f"Wrote {out}.")
    else:
        emit(feedback.sheet(store, found), out)


@app.command()
def predict(
    workspace: common.Workspace,
    file: EssayFile,
    out: common.Out = None,
    id_column: common.IdColumn = None,
    text_column: common.TextColumn = None,
    encoding: common.Encoding = None,
    sheet: common.SheetName = None,
    jobs: common.Jobs = None,
    scheduler: common.Scheduler = None,
    project: common.ProjectName = None,
) -> None:
    """Score new essays with the project's latest model."""
    from annotate.files.essays import checked_stream
    from annotate.files.source import Source
    from annotate.parallel import Workers
    from annotate.project import machine

    store, found = open_project(workspace, project)
    with common.progress_bar("Scoring") as report:
        total, essays = checked_stream(Source(str(file), None, encoding, sheet), id_column, text_column)
        emit(machine.predict(store, found, essays, lambda done: report(done / total), Workers(jobs, scheduler)), out)


@app.command()
def select(
    file: EssayFile,
    n: Annotated[int, typer.Option("-n", min=1, help="How many essays.")],
    strategy: common.Strategy = None,
    scale: Annotated[str, typer.Option(help="Only for kmeans, which makes a cluster for each score.")] = "0-4",
    seed: common.Seed = 0,
    out: common.Out = None,
    id_column: common.IdColumn = None,
    text_column: common.TextColumn = None,
    encoding: common.Encoding = None,
    sheet: common.SheetName = None,
) -> None:
    """Pick essays to hand-score, once, with no project."""
    from annotate import learner
    from annotate.files.essays import read_essays
    from annotate.files.source import Source
    from annotate.files.writing import Sheet
    from annotate.rubric import Scale

    with common.progress_bar("Picking"):
        essays = read_essays(Source(str(file), None, encoding, sheet), id_column, text_column)
        picks = learner.select(
            [essay.text for essay in essays], n, strategy or learner.DEFAULT_STRATEGY, len(Scale.parse(scale)), seed
        )
    emit(Sheet(["essay_id", "essay"], [(essays[index].id, essays[index].text) for index in picks]), out)
