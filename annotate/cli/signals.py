"""Commands for outside numbers, and for a language model."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from annotate.cli import common
from annotate.cli.common import note, open_project
from annotate.errors import AnnotateError

app = typer.Typer()


@app.command()
def signals(
    workspace: common.Workspace,
    add: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Take in this column. It may be repeated.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option(help="A table with ids and that column; by default the essays' own.")
    ] = None,
    id_column: common.IdColumn = None,
    remove: Annotated[str | None, typer.Option(metavar="NAME", help="Go on without this signal.")] = None,
    preview: common.Preview = False,
    encoding: common.Encoding = None,
    sheet: common.SheetName = None,
    out: common.Out = None,
    project: common.ProjectName = None,
) -> None:
    """Show what each outside signal is worth, or add or remove one."""
    from annotate.project.overview import signal_text

    handle = open_project(workspace, project)
    if remove and (add or file or preview):
        raise AnnotateError("Give --remove by itself.")
    common.check_out(out)
    if remove:
        note(handle.remove_signal(remove))
    if add or file:
        numbers = handle.read_signals(add or (), common.source(file, encoding, sheet) if file else None, id_column)
        note(receipt := handle.add_signals(numbers, preview=preview))
        if preview:
            return note(common.ONLY_A_PREVIEW)
        note(f"This is upload {receipt.upload}, which `annotate undo` can take back.")
    found = handle.signals()
    note(*signal_text.lines(found) or ["This project has no outside signal."])
    return common.emit(found.sheet, out)


@app.command()
def llm(
    workspace: common.Workspace,
    url: Annotated[str, typer.Option(help="An OpenAI-compatible address, such as http://127.0.0.1:11434/v1.")],
    model: Annotated[str, typer.Option(help="The language model's name at that address.")],
    concurrency: Annotated[int | None, typer.Option(help="Requests at once; by default 4.")] = None,
    timeout: Annotated[float | None, typer.Option(help="Seconds to wait for a reply; by default 120.")] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Show what would be sent, and send nothing.")] = False,
    confirm: Annotated[bool, typer.Option("--yes", help="Send essays off this machine without asking.")] = False,
    use_replies: Annotated[
        bool, typer.Option("--use-replies", help="Send nothing, and make its scores so far the signal.")
    ] = False,
    project: common.ProjectName = None,
) -> None:
    """Have a language model score by the rubric, as a signal.

    Any key is taken from OPENAI_API_KEY. If it is stopped, the same command resumes.
    """
    from annotate.llm.endpoint import Endpoint
    from annotate.project.overview import signal_text

    handle = open_project(workspace, project)
    shown = handle.llm_preview(Endpoint.of(url, model, concurrency, timeout))
    if preview:
        return note(shown, "This is a preview, so nothing was sent.")
    if use_replies:
        note(handle.use_llm_replies(shown))
    else:
        note(shown)
        shown.check(confirm or (shown.needs_consent and sys.stdin.isatty() and typer.confirm("Send them?", err=True)))
        note(handle.ask_llm(shown))
    return note(*signal_text.lines(handle.signals()))


@app.command()
def replies(workspace: common.Workspace, out: common.Out = None, project: common.ProjectName = None) -> None:
    """List the language model's scores and reasons."""
    common.emit(open_project(workspace, project).table("replies"), out)
