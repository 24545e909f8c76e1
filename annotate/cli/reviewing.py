"""Commands for the essays that need a person."""

from pathlib import Path
from typing import Annotated

import typer

from annotate.cli import common
from annotate.cli.common import ACTOR, emit, note, open_project
from annotate.errors import AnnotateError

app = typer.Typer()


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
    from annotate.project.delivering import review_queue

    store, found = open_project(workspace, project)
    common.score_and_screen(store, found)
    if release:
        note(review_queue.release(store, found.id, ACTOR, release))
    if hold is not None:
        review_queue.set_holding(store, found.id, ACTOR, hold)
    emit(review_queue.sheet(review_queue.listing(*open_project(workspace, project))), out)


@app.command()
def queue(
    workspace: common.Workspace,
    flagged: Annotated[bool, typer.Option("--flagged", help="Add the flagged essays.")] = False,
    count: Annotated[
        int | None, typer.Option("--doubtful", min=1, metavar="N", help="Add the N least confident.")
    ] = None,
    pass_mark: Annotated[str | None, typer.Option(help="With --doubtful: those nearest to this lowest pass.")] = None,
    preview: Annotated[bool, typer.Option("--preview", help="With --doubtful: only say what they buy.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Take out all that are unread.")] = False,
    project: common.ProjectName = None,
) -> None:
    """Fill the review queue, whose essays get a person's score."""
    from annotate.project.delivering import doubtful, review_queue

    if (pass_mark or preview) and not count:
        raise AnnotateError("Say with --doubtful how many essays you can afford to have read.")
    store, found = open_project(workspace, project)
    found = common.score_and_screen(store, found)
    if clear:
        note(review_queue.clear(store, found.id, ACTOR))
    if count:
        print(offered := doubtful.offer(store, found, count, pass_mark))
        if not preview:
            note(review_queue.accept(store, found.id, ACTOR, offered))
    if flagged and not preview:
        note(review_queue.queue_flagged(store, found.id, ACTOR))
    print(f"Waiting in the review queue: {review_queue.waiting(store, found):,}.")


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
    from annotate.files.archive import read_document
    from annotate.files.source import Source
    from annotate.project import worker
    from annotate.project.checks import alerts
    from annotate.project.jobs import lanes
    from annotate.screening.watch import CAUTION

    store, found = open_project(workspace, project)
    if watch_list:
        alerts.set_phrases(store, found.id, ACTOR, read_document(Source(str(watch_list))))
    if failure := worker.catch_up(store, found.id, lanes.WATCH):
        note(f"Warning: {failure}")
    if close:
        alerts.close(store, found.id, ACTOR, close, done)
    if phrases:
        return common.emit_document("".join(f"{each}\n" for each in alerts.phrases(store, found.id)).encode(), out)
    emit(alerts.sheet(alerts.listing(store, found.id)), out)
    return note(CAUTION)


@app.command()
def explain(
    workspace: common.Workspace,
    essay_id: Annotated[str, typer.Argument(metavar="ID")],
    project: common.ProjectName = None,
) -> None:
    """Say why an essay got its machine score."""
    import pandas as pd

    from annotate.project.modelling import explanations

    store, found = open_project(workspace, project)
    why = explanations.why(store, common.score_and_screen(store, found), essay_id)
    print(pd.DataFrame(why.table[1:], columns=why.table[0]).to_string(index=False), explanations.METHOD, sep="\n\n")
    print("\nThe nearest hand-scored essays:", *(f"{each.essay}: {each.score}" for each in why.neighbours), sep="\n")
