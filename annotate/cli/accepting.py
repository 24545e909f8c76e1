"""Commands that lead from a learning curve to delivered scores."""

import json
from pathlib import Path
from typing import Annotated

import typer

from annotate.cli import common
from annotate.cli.common import ACTOR, note, open_project
from annotate.errors import AnnotateError

app = typer.Typer()


@app.command()
def goal(
    workspace: common.Workspace,
    qwk: Annotated[float | None, typer.Option(help="The QWK to show; at first 0.70.")] = None,
    budget: Annotated[int | None, typer.Option(help="Reads in all; 0 for no limit.")] = None,
    enlarge_holdout: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="By N essays, in the open round.")
    ] = None,
    project: common.ProjectName = None,
) -> None:
    """Say what to do next, or set the goal and the budget."""
    from annotate.project.overview import advice, goal
    from annotate.project.overview.progress import progress

    store, found = open_project(workspace, project)
    if (enlarge_holdout or 0) > (reserve := found.barred - found.settings.holdout):
        raise AnnotateError(f"The holdout can grow by {reserve:,} essays at most, which is what its reserve has left.")
    goal.change(store, found.id, ACTOR, qwk, budget)
    if enlarge_holdout:
        goal.enlarge_holdout(store, found.id, ACTOR, found.settings.holdout + enlarge_holdout)
    common.advance(store, found)
    state = progress(store, found.id)
    print(f"goal: {state.project.goal:g}", f"budget: {state.project.budget or 'none'}", sep="\n")
    print(*filter(None, [advice.next_step(state), advice.effort(state)]), sep="\n")


@app.command()
def freeze(workspace: common.Workspace, project: common.ProjectName = None) -> None:
    """Stop training. Scores then never change, unless the project is reopened."""
    from annotate.project.delivering import freezing
    from annotate.project.overview import status_text
    from annotate.project.overview.progress import progress

    store, found = open_project(workspace, project)
    common.score_and_screen(store, found)
    note(freezing.freeze(store, found.id, ACTOR), *status_text.unsettled(progress(store, found.id)))
    note("Draw an audit sample with `annotate audit`. Without one, the report is provisional.")


@app.command()
def reopen(workspace: common.Workspace, project: common.ProjectName = None) -> None:
    """Undo a freeze. Scores may change again, and the audit no longer counts."""
    from annotate.project.delivering import freezing

    store, found = open_project(workspace, project)
    note(freezing.reopen(store, found.id, ACTOR))
    common.advance(store, found)
    common.report_round(store, found)


@app.command()
def audit(
    workspace: common.Workspace,
    n: Annotated[int, typer.Option("-n", min=1, help="How many essays in all.")],
    read_twice: Annotated[str, typer.Option(metavar="SHARE", help="Such as 25%. PRMSE needs some.")] = "0%",
    project: common.ProjectName = None,
) -> None:
    """Draw a fresh random sample, to be scored as any round is."""
    from annotate.project.delivering import freezing

    store, found = open_project(workspace, project)
    common.score_and_screen(store, found)
    note(freezing.draw_audit(store, found.id, ACTOR, n, common.share(read_twice) or 0))
    common.report_round(store, found)


@app.command()
def add(
    workspace: common.Workspace,
    file: common.EssayFile,
    id_column: common.IdColumn = None,
    text_column: common.TextColumn = None,
    encoding: common.Encoding = None,
    sheet: common.SheetName = None,
    project: common.ProjectName = None,
) -> None:
    """Add essays that came late."""
    from annotate.files.essays import read_essays
    from annotate.files.source import Source
    from annotate.project.intake import late_essays

    store, found = open_project(workspace, project)
    note(
        late_essays.add(
            store, found.id, ACTOR, read_essays(Source(str(file), None, encoding, sheet), id_column, text_column)
        )
    )
    common.score_and_screen(store, found)
    common.report_round(store, found)


@app.command()
def report(
    workspace: common.Workspace,
    out: Annotated[Path | None, typer.Option(help="The .html file; by default standard output.")] = None,
    groups: common.Groups = None,
    rsmeval: Annotated[Path | None, typer.Option(help="Also write the sample as a .zip for RSMTool.")] = None,
    project: common.ProjectName = None,
) -> None:
    """Write the acceptance report."""
    from annotate.project.outputs import reporting
    from annotate.project.outputs.rsmeval import archive

    if out and out.suffix.lower() in (".pdf", ".docx", ".xlsx", ".csv"):
        raise AnnotateError(f"{out}: the report is an .html file. A browser can print it as a PDF.")
    store, found = open_project(workspace, project)
    found = common.score_and_screen(store, found)
    made = reporting.report(store, found, groups or ())
    common.emit_document(made.html(), out)
    if rsmeval:
        common.emit_document(archive(store, found, groups or ()), rsmeval)
    note("Provisional. " * bool(made.provisional) + made.conclusion)


@app.command()
def evaluate(
    file: Annotated[Path, typer.Argument(help="A table of scores.", metavar="FILE")],
    machine: Annotated[str, typer.Option(help="The column of machine scores.")],
    human: Annotated[list[str], typer.Option(help="A column of human scores. The first is the reference.")],
    groups: common.Groups = None,
    scale: Annotated[str | None, typer.Option(help="Needed where the scores are not numbers.")] = None,
    as_json: common.AsJson = False,
    encoding: common.Encoding = None,
    sheet: common.SheetName = None,
) -> None:
    """The report's figures, for any table."""
    from annotate.acceptance import figures, tables
    from annotate.acceptance.evaluating import read_sample
    from annotate.files.reading import read_table
    from annotate.files.source import Source
    from annotate.rubric import Scale

    table = read_table(Source(str(file), None, encoding, sheet), [machine, *human, *(groups or ())])
    sample, members, notes = read_sample(table, machine, human, groups or (), Scale.parse(scale) if scale else None)
    overall, by_group = figures.overall(sample), {name: figures.by_group(sample, own) for name, own in members.items()}
    note(*notes)
    if as_json:
        print(json.dumps(tables.as_json(overall, by_group), indent=2))
    else:
        parts = [tables.readable(overall), *(tables.readable(own, name) for name, own in by_group.items())]
        print(*(part.to_string(index=False) for part in parts), sep="\n\n")
