"""Commands that move essays and scores through files."""

from pathlib import Path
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
    from annotate.project.scoring import by_file

    store, found = open_project(workspace, project)
    common.advance(store, found)
    common.emit_for_scoring(by_file.batch(store, found, blind, second_reader, review), out)
    common.report_round(store, found)


@app.command()
def record(
    workspace: common.Workspace,
    file: Annotated[Path, typer.Argument(help="A table with essay_id and score.", metavar="FILE")],
    scorer: Annotated[str, typer.Option(help="Who gave the scores.")],
    id_column: common.IdColumn = None,
    score_columns: common.ScoreColumns = None,
    adjudicate: Annotated[bool, typer.Option("--adjudicate", help="These settle essays that have reads.")] = False,
    encoding: common.Encoding = None,
    sheet: common.SheetName = None,
    project: common.ProjectName = None,
) -> None:
    """Store scores from a file.

    If that completes the round, retrain and open the next.
    """
    from annotate.files.scores import read_marks
    from annotate.files.source import Source
    from annotate.project.scoring import by_file

    store, found = open_project(workspace, project)
    marks = read_marks(
        Source(str(file), None, encoding, sheet), found.rubric, id_column, score_columns or (), adjudicate
    )
    note(by_file.record(store, found, marks, scorer, adjudicate))
    common.advance(store, found)
    common.report_round(store, found)


@app.command()
def export(
    workspace: common.Workspace,
    out: common.Out = None,
    with_text: Annotated[bool, typer.Option("--with-text", help="Add a column with the essays.")] = False,
    reads: Annotated[bool, typer.Option("--reads", help="List every read instead, corrections too.")] = False,
    log: Annotated[bool, typer.Option("--log", help="List changes to rules, examples and scorers instead.")] = False,
    with_feedback: Annotated[bool, typer.Option("--feedback", help="The essays with their errors shown.")] = False,
    marks: Annotated[bool, typer.Option("--marks", help="Scorers' marks as JSON, to train a detector on.")] = False,
    project: common.ProjectName = None,
) -> None:
    """List every essay with its score and that score's source."""
    from annotate.project.checks import detecting
    from annotate.project.outputs import feedback, grades, history
    from annotate.project.overview import status_text
    from annotate.project.overview.progress import progress

    store, found = open_project(workspace, project)
    if reads + log + with_feedback + marks > 1:
        raise AnnotateError("Give only one of --reads, --log, --feedback and --marks.")
    if reads or log:
        return emit((history.all_reads if reads else history.log)(store, found), out)
    if marks:
        return common.emit_document(feedback.marks_file(store, found), out)
    found = common.score_and_screen(store, found)
    state = progress(store, found.id)
    note(*status_text.alert_notes(state), *status_text.export_warnings(state))
    if not with_feedback:
        return emit(grades.scores(store, found, with_text), out)
    with common.progress_bar("Finding errors") as report:
        detecting.check_all(store, found.id, report)
    if out and out.suffix.lower() in (".html", ".htm"):
        return common.emit_document(feedback.page(store, found), out)
    return emit(feedback.sheet(store, found), out)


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
    from annotate.project.outputs import outside_essays

    store, found = open_project(workspace, project)
    with common.progress_bar("Scoring") as report:
        total, essays = checked_stream(Source(str(file), None, encoding, sheet), id_column, text_column)
        workers = Workers(jobs, scheduler)
        emit(outside_essays.predict(store, found, essays, lambda done: report(done / total), workers, note), out)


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
