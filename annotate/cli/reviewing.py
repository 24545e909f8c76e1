"""Commands for the essays that need a person."""

from pathlib import Path
from typing import Annotated

import typer

from annotate.cli import common
from annotate.cli.common import emit, note, open_project

app = typer.Typer()


@app.command()
def essays(
    workspace: common.Workspace,
    search: Annotated[str, typer.Option(help="Words in the id, the text or another column.")] = "",
    show: Annotated[str, typer.Option(help="human, machine, pending, regraded, alerts, flagged, or a flag.")] = "all",
    sort: Annotated[str, typer.Option(help="input, id, score or confidence.")] = "input",
    descending: Annotated[bool, typer.Option("--descending", help="Reverse the order.")] = False,
    out: common.Out = None,
    project: common.ProjectName = None,
) -> None:
    """Search, sort and filter the essays."""
    from annotate.project.overview.essay_table import Query

    emit(open_project(workspace, project).essays(Query(search, show, sort, descending)).sheet, out)


@app.command()
def flags(
    workspace: common.Workspace,
    release: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Let the machine score it. It may be repeated.")
    ] = None,
    hold: Annotated[bool | None, typer.Option(help="Whether flagged essays wait for a person.")] = None,
    out: common.Out = None,
    project: common.ProjectName = None,
) -> None:
    """List the flagged essays, or release some."""
    handle = open_project(workspace, project)
    common.check_out(out)
    if release:
        note(handle.release(release))
    if hold is not None:
        handle.hold_flagged(hold)
    emit(handle.table("flags"), out)


@app.command()
def queue(
    workspace: common.Workspace,
    flagged: Annotated[bool, typer.Option("--flagged", help="Add the flagged essays.")] = False,
    doubtful: Annotated[
        int | None, typer.Option("--doubtful", min=1, metavar="N", help="Add the N least confident.")
    ] = None,
    pass_mark: Annotated[str | None, typer.Option(help="With --doubtful: those nearest to this lowest pass.")] = None,
    preview: Annotated[bool, typer.Option("--preview", help="With --doubtful: only say what they buy.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Take out all that are unread.")] = False,
    project: common.ProjectName = None,
) -> None:
    """Fill the review queue, whose essays get a person's score."""
    print(*open_project(workspace, project).fill_queue(flagged, doubtful, pass_mark, preview, clear), sep="\n")


@app.command()
def alerts(
    workspace: common.Workspace,
    close: Annotated[str | None, typer.Option(metavar="ID", help="This essay has been dealt with.")] = None,
    done: Annotated[str, typer.Option("--note", help="With --close: what was done.")] = "",
    watch_list: Annotated[Path | None, typer.Option(help="A new watch list, with a phrase on each line.")] = None,
    phrases: Annotated[bool, typer.Option("--phrases", help="Print the watch list instead.")] = False,
    out: common.Out = None,
    project: common.ProjectName = None,
) -> None:
    """List the essays that may disclose harm."""
    from annotate.files.documents import read_document
    from annotate.screening import watch

    handle = open_project(workspace, project)
    common.check_out(out)
    new_list = watch.parse(read_document(common.source(watch_list))) if watch_list else None
    if close:
        handle.close_alert(close, done)
    if new_list is not None:
        handle.set_watch_list("\n".join(new_list))
    if phrases:
        return common.emit_document("".join(f"{each}\n" for each in handle.watch_list()).encode(), out)
    emit(handle.table("alerts"), out)
    return note(watch.CAUTION)


@app.command()
def explain(
    workspace: common.Workspace,
    essay_id: Annotated[str, typer.Argument(metavar="ID")],
    project: common.ProjectName = None,
) -> None:
    """Say why an essay got its machine score."""
    import pandas as pd

    from annotate.project.modelling import explanations

    why = open_project(workspace, project).explain(essay_id)
    print(pd.DataFrame(why.table[1:], columns=why.table[0]).to_string(index=False), explanations.METHOD, sep="\n\n")
    print("\nThe nearest hand-scored essays:", *(f"{each.essay}: {each.score}" for each in why.neighbours), sep="\n")
