"""Commands for the team."""

from typing import Annotated

import typer

from annotate.cli.common import ProjectName, TestName, Workspace, note, open_workspace

app = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="NAME")]


@app.command()
def invite(
    workspace: Workspace,
    name: Name,
    lead: Annotated[bool, typer.Option("--lead", help="They see and can change every project.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="End their earlier links.")] = False,
    returning: Annotated[bool, typer.Option("--returning", help="They were removed, and keep their reads.")] = False,
    url: Annotated[str | None, typer.Option(help="The server's address; by default where it last ran.")] = None,
    project: ProjectName = None,
    test: TestName = None,
) -> None:
    """Print a personal link, for a new person or a known one."""
    opened = open_workspace(workspace)
    project_ids = [] if lead else opened.project_or_exam(project, test).project_ids
    print(opened.invite(name, *project_ids, lead=lead, replace=replace, returning=returning, url=url))


@app.command()
def remove(workspace: Workspace, name: Name) -> None:
    """End a person's access. Their scores stay."""
    note(open_workspace(workspace).remove(name))
