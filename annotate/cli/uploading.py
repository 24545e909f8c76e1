"""Commands that bring files into a project, and take one out again."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from annotate.cli import common
from annotate.cli.common import note, open_project

if TYPE_CHECKING:
    from annotate.project.exam_handle import ExamHandle
    from annotate.project.handle import Handle
    from annotate.project.receipts import Receipt

app = typer.Typer()


@app.command()
def record(
    workspace: common.Workspace,
    file: Annotated[Path, typer.Argument(help="A table with essay_id and score.", metavar="FILE")],
    scorer: Annotated[str, typer.Option(help="Who gave the scores.")],
    id_column: common.IdColumn = None,
    score_columns: common.ScoreColumns = None,
    adjudicate: Annotated[bool, typer.Option("--adjudicate", help="These settle essays that have reads.")] = False,
    preview: common.Preview = False,
    confirm: Annotated[bool, typer.Option("--yes", help="Store it, though it looks like the wrong file.")] = False,
    encoding: common.Encoding = None,
    sheet: common.SheetName = None,
    project: common.ProjectName = None,
    test: common.TestName = None,
) -> None:
    """Store scores from a file.

    If that completes the round, retrain and open the next.
    """
    from annotate.project.exam_handle import ExamHandle

    handle, source = common.open_either(workspace, project, test), common.source(file, encoding, sheet)
    if isinstance(handle, ExamHandle):
        receipt = handle.record(
            source, scorer, id_column, score_columns or (), adjudicate=adjudicate, preview=preview, confirmed=confirm
        )
    else:
        scores = handle.read_scores(source, id_column, score_columns or (), adjudicate)
        receipt = handle.record(scores, scorer, preview=preview, confirmed=confirm)
    _report(handle, receipt, preview)


@app.command()
def add(
    workspace: common.Workspace,
    file: common.EssayFile,
    id_column: common.IdColumn = None,
    text_column: common.TextColumn = None,
    resubmitted: Annotated[
        str | None, typer.Option(help="replace or keep the earlier essay, where a student has handed in another.")
    ] = None,
    take: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID", help="Take this student's new work, and keep the others' earlier. It may be repeated."
        ),
    ] = None,
    preview: common.Preview = False,
    encoding: common.Encoding = None,
    sheet: common.SheetName = None,
    one_per: common.OnePer = None,
    attempts: common.Attempts = None,
    question: common.Question = None,
    project: common.ProjectName = None,
    test: common.TestName = None,
) -> None:
    """Add essays that came late, or a test's late students."""
    from annotate.project.exam_handle import ExamHandle
    from annotate.project.intake.resubmissions import choice_of

    handle, choice = common.open_either(workspace, project, test), choice_of(resubmitted, take or ())
    source = common.source(file, encoding, sheet, one_per, attempts, question)
    if isinstance(handle, ExamHandle):
        common.only_for_a_project(id_column=id_column, text_column=text_column, question=question)
        receipt = handle.add(source, preview=preview, resubmitted=choice)
    else:
        essays = handle.read_essays(source, id_column, text_column)
        receipt = handle.add_essays(essays, preview=preview, resubmitted=choice)
    _report(handle, receipt, preview)


@app.command()
def versions(
    workspace: common.Workspace,
    essay_id: Annotated[str | None, typer.Argument(help="By default, all who resubmitted.", metavar="[ID]")] = None,
    out: common.Out = None,
    project: common.ProjectName = None,
) -> None:
    """List every version that a student handed in, with its score."""
    common.emit(open_project(workspace, project).versions(essay_id), out)


@app.command()
def unreadable(workspace: common.Workspace, out: common.Out = None, project: common.ProjectName = None) -> None:
    """List the students' files that could not be read."""
    common.emit(open_project(workspace, project).table("unreadable"), out)


@app.command()
def original(
    workspace: common.Workspace,
    essay_id: common.EssayId,
    out: Annotated[Path, typer.Option(help="The folder to save in; by default the current one.")] = Path(),
    project: common.ProjectName = None,
) -> None:
    """Save a student's files as they were handed in."""
    from annotate.project.intake import submitted

    for path in submitted.save(open_project(workspace, project).originals(essay_id), out):
        note(f"Wrote {path}.")


@app.command()
def uploads(workspace: common.Workspace, out: common.Out = None, project: common.ProjectName = None) -> None:
    """List the files that brought scores, late essays or signals."""
    common.emit(open_project(workspace, project).table("uploads"), out)


@app.command()
def undo(
    workspace: common.Workspace,
    upload: Annotated[int, typer.Argument(help="Its number, which `annotate uploads` lists.", metavar="UPLOAD")],
    yes: common.Yes = False,
    project: common.ProjectName = None,
) -> None:
    """Undo one upload, and leave all else as it is."""
    handle = open_project(workspace, project)
    note(handle.confirming(yes).undo(upload))
    common.report_round(handle)


def _report(handle: Handle | ExamHandle, receipt: Receipt, preview: bool) -> None:
    note(receipt)
    if preview:
        return note(common.ONLY_A_PREVIEW)
    if receipt.upload:
        note(f"This is upload {receipt.upload}, which `annotate undo` can take back.")
    return common.report_round(handle)
