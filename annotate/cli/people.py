"""Commands for the team."""

from typing import Annotated

import typer

from annotate.cli.common import ProjectName, Workspace, note, open_project

app = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="NAME")]


@app.command()
def invite(
    workspace: Workspace,
    name: Name,
    lead: Annotated[bool, typer.Option("--lead", help="They see and can change every project.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="End their earlier links.")] = False,
    url: Annotated[str | None, typer.Option(help="The server's address; by default where it last ran.")] = None,
    project: ProjectName = None,
) -> None:
    """Print a personal link, for a new person or a known one."""
    from annotate.project.scoring import access
    from annotate.store.database import Store

    store = Store(workspace)
    project_ids = [] if lead else [open_project(workspace, project)[1].id]
    print(access.link(store, access.invite(store, name, lead=lead, project_ids=project_ids, replace=replace), url))


@app.command()
def remove(workspace: Workspace, name: Name) -> None:
    """End a person's access. Their scores stay."""
    from annotate.project.scoring import access
    from annotate.store.database import Store

    access.remove(Store(workspace), name)
    note(f"Removed {name}.")
