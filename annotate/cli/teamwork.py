"""Commands for running a team."""

import json
from typing import Annotated

import typer

from annotate.cli import common
from annotate.cli.common import ACTOR, emit, note, open_project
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
    project: common.ProjectName = None,
) -> None:
    """Show or change the rules for second reads and checks on scorers."""
    from annotate.project.scoring import rules

    store, found = open_project(workspace, project)
    changed = rules.change(
        store,
        found.id,
        ACTOR,
        second_share=common.share(second_reads),
        resolution=resolution and resolution.strip().lower(),
        adjudicate_over=adjudicate_over,
        seconds_first=seconds_first,
        validity_share=common.share(validity),
        qualification=qualification,
    )
    common.advance(store, found)
    print(*rules.summary(changed), sep="\n")


@app.command()
def team(
    workspace: common.Workspace,
    as_json: common.AsJson = False,
    pause: Annotated[str | None, typer.Option(metavar="NAME", help="Serve them nothing.")] = None,
    resume: Annotated[str | None, typer.Option(metavar="NAME", help="End a pause.")] = None,
    withdraw: Annotated[str | None, typer.Option(metavar="NAME", help="Take back all their reads.")] = None,
    restore: Annotated[str | None, typer.Option(metavar="NAME", help="Undo a withdrawal.")] = None,
    waive: Annotated[str | None, typer.Option(metavar="NAME", help="Let them score without qualifying.")] = None,
    project: common.ProjectName = None,
) -> None:
    """Show how the scorers compare, or act on one."""
    from annotate.project.overview import team_tables
    from annotate.project.scoring import oversight

    store, found = open_project(workspace, project)
    actions = (oversight.pause, oversight.resume, oversight.withdraw, oversight.restore, oversight.waive)
    asked = [(act, name) for act, name in zip(actions, (pause, resume, withdraw, restore, waive), strict=True) if name]
    if len(asked) > 1:
        raise AnnotateError("Give one action at a time.")
    for act, name in asked:
        note(act(store, found.id, ACTOR, name))
        common.advance(store, found)
    state = team_tables.team_status(store, found.id)
    print(json.dumps(team_tables.as_json(state), indent=2) if as_json else team_tables.as_text(state))


@app.command()
def disputes(workspace: common.Workspace, out: common.Out = None, project: common.ProjectName = None) -> None:
    """List the essays whose reads are too far apart. `record --adjudicate` settles them."""
    from annotate.project.scoring import adjudication

    common.emit_for_scoring(adjudication.sheet(*open_project(workspace, project)), out)


@app.command()
def slips(
    workspace: common.Workspace,
    reread: Annotated[bool, typer.Option("--reread", help="Have another scorer read them.")] = False,
    out: common.Out = None,
    project: common.ProjectName = None,
) -> None:
    """List the training scores that lie far from what the others predict."""
    from annotate.project.modelling import slips

    store, found = open_project(workspace, project)
    with common.progress_bar("Checking the scores"):
        while (suspects := slips.offered(store, found)) is None:
            slips.search(store, found.id)
    emit(slips.sheet(suspects), out)
    if reread and suspects:
        slips.reread(store, found.id, ACTOR, suspects)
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
    from annotate.project.scoring import examples

    store, found = open_project(workspace, project)
    if add and remove:
        raise AnnotateError("Give either --add or --remove.")
    if add:
        examples.add(store, found.id, ACTOR, add, use.strip().lower(), rationale, score or ())
    if remove:
        examples.remove(store, found.id, ACTOR, remove)
    emit(examples.sheet(found, examples.listing(store, found)), out)
