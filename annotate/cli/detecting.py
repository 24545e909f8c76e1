"""Commands for error detectors."""

from pathlib import Path
from typing import Annotated

import typer

from annotate.cli import common
from annotate.cli.common import note, open_project
from annotate.errors import AnnotateError

app = typer.Typer()


@app.command()
def train_detector(
    file: Annotated[Path, typer.Argument(help="Essays with errors in [[double brackets]], or FCE.", metavar="FILE")],
    out: Annotated[Path, typer.Option(help="The detector's file.")],
    model: Annotated[
        str, typer.Option(help="transformer, transformer:ENCODER, or the quicker bilstm.")
    ] = "transformer",
    text_column: common.TextColumn = None,
    encoding: common.Encoding = None,
    sheet: common.SheetName = None,
) -> None:
    """Train an error detector. If it is stopped, the same command resumes."""
    from annotate.files.marked import read_marked
    from annotate.project.checks import detecting

    source = common.source(file, encoding, sheet)
    detecting.check_new_file(out, source)
    essays, found = read_marked(source, text_column)
    note(found)
    with common.progress_bar("Training") as progress:
        detector = detecting.train_to_file(essays, model, out, progress)
    note(detector, f"Wrote {out}.")


@app.command()
def detector(
    workspace: common.Workspace,
    attach: Annotated[Path | None, typer.Option(metavar="FILE", help="A file from train-detector.")] = None,
    detach: Annotated[bool, typer.Option("--detach", help="Go on with no detector.")] = False,
    project: common.ProjectName = None,
) -> None:
    """Show, attach or detach the project's error detector."""
    from annotate.models import storage

    handle = open_project(workspace, project)
    if attach and detach:
        raise AnnotateError("Give either --attach or --detach.")
    if attach:
        handle.attach_detector(attach.name, storage.read_detector(common.source(attach)))
    if detach:
        handle.detach_detector()
    state = handle.detector()
    print(f"{state.attached.name}: {state.attached.summary}" if state.attached else "This project has no detector.")
    if state.error:
        note(f"Warning: {state.error}")
