"""Commands that keep a workspace safe, and that take essays out of it."""

from pathlib import Path
from typing import Annotated

import typer

from annotate.cli import common
from annotate.cli.common import ProjectName, TestName, Workspace, note, open_either, open_workspace
from annotate.errors import AnnotateError

app = typer.Typer()

Backup = Annotated[Path, typer.Argument(help="The backup's file.", metavar="FILE")]
Yes = Annotated[bool, typer.Option("--yes", help="Do it. This cannot be undone.")]


@app.command()
def backup(workspace: Workspace, file: Backup) -> None:
    """Copy the whole workspace into one file, even while people score."""
    open_workspace(workspace).back_up(file)
    note(f"Wrote {file}. It holds every essay and score.")


@app.command()
def restore(file: Backup, workspace: Workspace) -> None:
    """Make a new workspace from a backup."""
    from annotate.project import workspace as workspaces

    said = workspaces.Workspace.restore(file, workspace, common.ACTOR, common.here())
    note(f"Restored into {workspace}.", *said)


@app.command()
def erase(
    workspace: Workspace,
    essay_id: Annotated[str, typer.Argument(metavar="ID")],
    yes: Yes = False,
    project: ProjectName = None,
    test: TestName = None,
) -> None:
    """Erase an essay's text, other columns and comments. Its id and score stay."""
    handle = open_either(workspace, project, test)
    _confirm(yes, f"erases the essay {essay_id!r} of {handle.name!r}")
    note(handle.erase(essay_id))


@app.command()
def delete_project(
    workspace: Workspace,
    yes: Yes = False,
    project: ProjectName = None,
    test: TestName = None,
) -> None:
    """Delete a project or a test, with its essays, reads and models."""
    opened = open_workspace(workspace)
    if finished := opened.just_deleted(project, test):
        return note(f"Finished deleting the project {finished!r}.")
    handle = opened.project(project) if test is None else opened.project_or_exam(project, test)
    _confirm(yes, f"deletes {handle.name!r}, with all its essays and scores,")
    return note(handle.delete())


def _confirm(yes: bool, what: str) -> None:
    if not yes:
        raise AnnotateError(f"This {what} for good. Add --yes to go on.")
