"""Commands that keep a workspace safe, and that take essays out of it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from annotate.cli import common
from annotate.cli.common import ProjectName, TestName, Workspace, note, open_either, open_workspace
from annotate.errors import AnnotateError

if TYPE_CHECKING:
    from annotate.project.exam_handle import ExamHandle
    from annotate.project.handle import Handle

app = typer.Typer()

Backup = Annotated[Path, typer.Argument(help="The backup's file.", metavar="FILE")]
Yes = Annotated[bool, typer.Option("--yes", help="Do it. This cannot be undone.")]
OpenAlerts = Annotated[int, typer.Option(metavar="N", help="Erase the N open alerts too, which you have seen.")]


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
    open_alerts: OpenAlerts = 0,
    project: ProjectName = None,
    test: TestName = None,
) -> None:
    """Erase an essay's text, other columns and comments, in every version. Its id and score stay."""
    handle = open_either(workspace, project, test)
    _confirm(yes, f"erases the essay {essay_id!r} of {handle.name!r}", handle, essay_id)
    note(handle.erase(essay_id, open_alerts))


@app.command()
def delete_project(
    workspace: Workspace,
    yes: Yes = False,
    open_alerts: OpenAlerts = 0,
    project: ProjectName = None,
    test: TestName = None,
) -> None:
    """Delete a project or a test, with its essays, reads and models."""
    opened = open_workspace(workspace)
    if finished := opened.just_deleted(project, test):
        return note(f"Finished deleting the project {finished!r}.")
    handle = opened.project(project) if test is None else opened.project_or_exam(project, test)
    _confirm(yes, f"deletes {handle.name!r}, with all its essays and scores,", handle)
    return note(handle.delete(open_alerts))


def _confirm(yes: bool, what: str, handle: "Handle | ExamHandle", essay_id: str | None = None) -> None:
    from annotate.project.intake.erasing import name_alerts

    if yes:
        return
    if waiting := handle.open_alerts(essay_id):
        raise AnnotateError(
            f"{name_alerts(waiting)}\nThis {what} for good, and the alerts too. "
            f"Close them first, or add --yes --open-alerts {len(waiting)} to go on."
        )
    raise AnnotateError(f"This {what} for good. Add --yes to go on.")
