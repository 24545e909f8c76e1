"""Commands for running a team."""

import json
from typing import Annotated

import typer

from annotate.cli import common
from annotate.cli.common import emit, note, open_project
from annotate.errors import AnnotateError

app = typer.Typer()


@app.command()
def rules(
    workspace: common.Workspace,
    second_reads: Annotated[str | None, typer.Option(metavar="SHARE", help="Such as 10%.")] = None,
    resolution: Annotated[str | None, typer.Option(help="first, higher, mean or sum.")] = None,
    adjudicate_over: Annotated[int | None, typer.Option(min=0, max=200, help="Steps apart; at first 1.")] = None,
    seconds_first: Annotated[bool | None, typer.Option(help="Serve waiting second reads before all else.")] = None,
    validity: Annotated[str | None, typer.Option(metavar="SHARE", help="Validity papers; at first 5%.")] = None,
    qualification: Annotated[bool | None, typer.Option(help="Whether new scorers must qualify.")] = None,
    yes: common.Yes = False,
    project: common.ProjectName = None,
) -> None:
    """Show or change the rules for second reads and checks on scorers."""
    from annotate.project.scoring.rules import summary

    handle = open_project(workspace, project)
    handle.confirming(yes).set_rules(
        second_share=common.share(second_reads),
        resolution=resolution,
        adjudicate_over=adjudicate_over,
        seconds_first=seconds_first,
        validity_share=common.share(validity),
        qualification=qualification,
    )
    print(*summary(handle.project.policy), sep="\n")


@app.command()
def team(
    workspace: common.Workspace,
    as_json: common.AsJson = False,
    pause: Annotated[str | None, typer.Option(metavar="NAME", help="Serve them nothing.")] = None,
    resume: Annotated[str | None, typer.Option(metavar="NAME", help="End a pause.")] = None,
    withdraw: Annotated[str | None, typer.Option(metavar="NAME", help="Take back all their reads.")] = None,
    restore: Annotated[str | None, typer.Option(metavar="NAME", help="Undo a withdrawal.")] = None,
    waive: Annotated[str | None, typer.Option(metavar="NAME", help="Let them score without qualifying.")] = None,
    take_off: Annotated[str | None, typer.Option(metavar="NAME", help="Take them off this project.")] = None,
    yes: common.Yes = False,
    project: common.ProjectName = None,
) -> None:
    """Show how the scorers compare, or act on one."""
    from annotate.project.overview import team_tables

    handle = open_project(workspace, project)
    if done := handle.confirming(yes).oversee(
        pause=pause, resume=resume, withdraw=withdraw, restore=restore, waive=waive, take_off=take_off
    ):
        note(done)
    state = handle.team()
    print(json.dumps(team_tables.as_json(state), indent=2) if as_json else team_tables.as_text(state))


@app.command()
def disputes(workspace: common.Workspace, out: common.Out = None, project: common.ProjectName = None) -> None:
    """List the essays whose reads are too far apart. `record --adjudicate` settles them."""
    emit(open_project(workspace, project).table("disputes"), out)


@app.command()
def slips(
    workspace: common.Workspace,
    reread: Annotated[bool, typer.Option("--reread", help="Have another scorer read them.")] = False,
    out: common.Out = None,
    project: common.ProjectName = None,
) -> None:
    """List the training scores that lie far from what the others predict."""
    from annotate.project.modelling import slips

    handle = open_project(workspace, project)
    suspects = handle.second_looks().suspects or []
    emit(slips.sheet(suspects), out)
    if reread and suspects:
        handle.reread(suspects)
        note(f"Queued for another read: {len(suspects)}.")


@app.command()
def examples(
    workspace: common.Workspace,
    add: Annotated[str | None, typer.Option(metavar="ID", help="A scored training essay.")] = None,
    use: Annotated[str, typer.Option(help="anchor, qualification, qualification-2 or validity.")] = "anchor",
    rationale: Annotated[str, typer.Option(help="Why it has its score.")] = "",
    score: Annotated[list[str] | None, typer.Option(help="Once for each trait; by default the hand score.")] = None,
    remove: Annotated[str | None, typer.Option(metavar="ID", help="It is an example no more.")] = None,
    out: common.Out = None,
    project: common.ProjectName = None,
) -> None:
    """List, add or remove anchors, qualification essays and validity papers."""
    handle = open_project(workspace, project)
    if add and remove:
        raise AnnotateError("Give either --add or --remove.")
    common.check_out(out)
    if add:
        note(handle.add_example(add, use, rationale, score or ()))
    if remove:
        note(handle.remove_example(remove))
    emit(handle.table("examples"), out)
