"""Commands that keep a workspace safe, and that take essays out of it."""

from pathlib import Path
from typing import Annotated

import typer

from annotate.cli.common import ACTOR, ProjectName, Workspace, note, open_project
from annotate.errors import AnnotateError

app = typer.Typer()

Backup = Annotated[Path, typer.Argument(help="The backup's file.", metavar="FILE")]
Yes = Annotated[bool, typer.Option("--yes", help="Do it. This cannot be undone.")]


@app.command()
def backup(workspace: Workspace, file: Backup) -> None:
    """Copy the whole workspace into one file, even while people score."""
    from annotate.store.backups import back_up
    from annotate.store.database import Store

    back_up(Store(workspace), file)
    note(f"Wrote {file}. It holds every essay and score, so keep it private.")


@app.command()
def restore(file: Backup, workspace: Workspace) -> None:
    """Make a new workspace from a backup."""
    from annotate.store import backups

    backups.restore(file, workspace)
    note(f"Restored into {workspace}. Links work as they did at the time of the backup.")


@app.command()
def erase(
    workspace: Workspace,
    essay_id: Annotated[str, typer.Argument(metavar="ID")],
    yes: Yes = False,
    project: ProjectName = None,
) -> None:
    """Erase an essay's text, other columns and comments. Its id and score stay."""
    from annotate.project.intake import erasing

    store, found = open_project(workspace, project)
    _confirm(yes, f"erases the essay {essay_id!r} of {found.name!r}")
    note(erasing.erase_essay(store, found.id, ACTOR, essay_id))


@app.command()
def delete_project(workspace: Workspace, yes: Yes = False, project: ProjectName = None) -> None:
    """Delete a project, with its essays, reads and models."""
    from annotate.project.intake import erasing

    store, found = open_project(workspace, project)
    _confirm(yes, f"deletes {found.name!r}, with all its essays and scores,")
    note(erasing.delete_project(store, found.id))


def _confirm(yes: bool, what: str) -> None:
    if not yes:
        raise AnnotateError(f"This {what} for good. Add --yes to go on.")
