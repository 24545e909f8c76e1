"""Commands that move essays and scores through files."""

from typing import Annotated

import typer

from annotate.cli import common
from annotate.cli.common import EssayFile, emit, note, open_project
from annotate.errors import AnnotateError

app = typer.Typer()


@app.command()
def batch(
    workspace: common.Workspace,
    blind: Annotated[bool, typer.Option("--blind", help="Put opaque ids in place of yours.")] = False,
    second_reader: Annotated[str | None, typer.Option(metavar="NAME", help="List their second reads instead.")] = None,
    review: Annotated[bool, typer.Option("--review", help="List the review queue instead.")] = False,
    out: common.Out = None,
    project: common.ProjectName = None,
) -> None:
    """List the open round's essays that still need a score."""
    handle = open_project(workspace, project)
    common.emit_for_scoring(handle.batch(blind, second_reader, review), out)
    common.report_round(handle)


@app.command()
def export(
    workspace: common.Workspace,
    out: common.Out = None,
    with_text: Annotated[bool, typer.Option("--with-text", help="Add a column with the essays.")] = False,
    reads: Annotated[bool, typer.Option("--reads", help="List every read instead, corrections too.")] = False,
    log: Annotated[bool, typer.Option("--log", help="List every other change instead.")] = False,
    with_feedback: Annotated[bool, typer.Option("--feedback", help="The essays with their errors shown.")] = False,
    marks: Annotated[bool, typer.Option("--marks", help="Scorers' marks as JSON, to train a detector on.")] = False,
    project: common.ProjectName = None,
) -> None:
    """List every essay with its score and that score's source."""
    from annotate.project.overview import status_text

    handle = open_project(workspace, project)
    if sum([reads, log, with_feedback, marks]) > 1:
        raise AnnotateError("Give only one of --reads, --log, --feedback and --marks.")
    if reads or log:
        return emit(handle.table("reads" if reads else "log"), out)
    if marks:
        return common.emit_document(handle.document("marks.json"), out)
    if with_feedback and out and out.suffix.lower() in (".html", ".htm"):
        common.emit_document(handle.document("feedback.html"), out)
    else:
        emit(handle.table("feedback" if with_feedback else "scores-with-essays" if with_text else "scores"), out)
    state = handle.progress()
    return note(*status_text.alert_notes(state), *status_text.export_warnings(state))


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
    from annotate.parallel import Workers

    handle = open_project(workspace, project)
    total, essays = handle.essays_to_predict(common.source(file, encoding, sheet), id_column, text_column)
    with common.progress_bar("Scoring") as report:
        emit(handle.predict(essays, lambda done: report(done / total), Workers(jobs, scheduler)), out)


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

    with common.progress_bar("Picking"):
        essays = read_essays(common.source(file, encoding, sheet), id_column, text_column)
        picked = learner.select_essays(essays, n, strategy, scale, seed)
    emit(picked, out)
