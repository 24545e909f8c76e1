"""Commands that lead from a learning curve to delivered scores."""

import json
from pathlib import Path
from typing import Annotated

import typer

from annotate.cli import common, given_paths
from annotate.cli.common import note, open_project
from annotate.errors import AnnotateError

app = typer.Typer()


@app.command()
def goal(
    workspace: common.Workspace,
    qwk: Annotated[float | None, typer.Option(help="The QWK to show. Alone, it keeps the kind of goal.")] = None,
    of: Annotated[
        str | None, typer.Option(help="standard (the default), delivered or machine. In a test, also total or items.")
    ] = None,
    differ: common.Differ = None,
    all_by_hand: Annotated[bool | None, typer.Option(help="Whether people score all the rest.")] = None,
    budget: Annotated[int | None, typer.Option(help="Reads in all; 0 for no limit.")] = None,
    enlarge_holdout: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="By N essays, in the open round.")
    ] = None,
    project: common.ProjectName = None,
    test: common.TestName = None,
) -> None:
    """Say what to do next, or set the goal and the budget."""
    from annotate.project.exam_handle import ExamHandle
    from annotate.project.exams import wording
    from annotate.project.overview import advice, standard_text, status_text

    handle = common.open_either(workspace, project, test)
    if isinstance(handle, ExamHandle):
        common.only_for_a_project(enlarge_holdout=enlarge_holdout)
        handle.set_goal(qwk, budget, of and of.strip().lower(), all_by_hand, common.percentage(differ))
        print(wording.as_text(handle.progress()))
        return
    handle.set_goal(
        qwk, budget, enlarge_holdout or 0, of and of.strip().lower(), all_by_hand, common.percentage(differ)
    )
    state = handle.progress()
    aim = f"{100 * state.project.goal_differ:g}%" if state.bar is None else f"{state.bar:g}"
    print(f"goal: {aim}", f"budget: {state.project.budget or 'none'}", f"of: {state.project.goal_of}", sep="\n")
    said = [standard_text.students(state), advice.in_figures(state), status_text.quality(state), advice.effort(state)]
    print(*filter(None, said), sep="\n")


@app.command()
def freeze(
    workspace: common.Workspace,
    project: common.ProjectName = None,
    test: common.TestName = None,
) -> None:
    """Stop training, and refuse any change that would start it again."""
    handle = common.open_either(workspace, project, test)
    note(handle.freeze(), *handle.export_warnings())
    note("Draw an audit sample with `annotate audit`. Without one, the report is provisional.")


@app.command()
def reopen(
    workspace: common.Workspace,
    yes: common.Yes = False,
    project: common.ProjectName = None,
    test: common.TestName = None,
) -> None:
    """Let the model learn again. The audit no longer counts, and scores that are out stay."""
    handle = common.open_either(workspace, project, test)
    note(handle.confirming(yes).reopen())
    common.report_round(handle)


@app.command()
def rescore(
    workspace: common.Workspace,
    yes: common.Yes = False,
    project: common.ProjectName = None,
    test: common.TestName = None,
) -> None:
    """List the scores that the newest model would change, and with --yes, change them."""
    note(common.open_either(workspace, project, test).confirming(yes).rescore())


@app.command()
def audit(
    workspace: common.Workspace,
    n: Annotated[int | None, typer.Option("-n", min=1, help="How many essays in all, or a test's students.")] = None,
    read_twice: Annotated[str, typer.Option(metavar="SHARE", help="Such as 25%. PRMSE needs some.")] = "0%",
    drop_second_reads: Annotated[bool, typer.Option("--drop-second-reads", help="Wait for them no longer.")] = False,
    project: common.ProjectName = None,
    test: common.TestName = None,
) -> None:
    """Draw a fresh random sample, to be scored as any round is."""
    handle = common.open_either(workspace, project, test)
    note(handle.audit(n, common.share(read_twice) or 0, drop_second_reads))
    common.report_round(handle)


@app.command()
def regrade(
    workspace: common.Workspace,
    essay_id: common.EssayId,
    score: Annotated[list[str], typer.Argument(help="One for each trait, or a condition code.", metavar="SCORE")],
    scorer: Annotated[str, typer.Option(help="Who gives it.")],
    reason: Annotated[str, typer.Option(help="Why. It is kept with the score.")],
    project: common.ProjectName = None,
) -> None:
    """Change one student's score and no other, frozen or not."""
    note(open_project(workspace, project).regrade(essay_id, score, scorer, reason))


@app.command()
def blanks(
    workspace: common.Workspace,
    give: Annotated[str, typer.Option(help="lowest, or a condition code such as blank.")],
    yes: common.Yes = False,
    project: common.ProjectName = None,
    test: common.TestName = None,
) -> None:
    """Give every blank essay the lowest score, or a condition code."""
    note(common.open_either(workspace, project, test).confirming(yes).score_blanks(give))


@app.command()
def results(
    workspace: common.Workspace,
    pass_mark: Annotated[str | None, typer.Option(help="The lowest score that passes.")] = None,
    group: Annotated[str | None, typer.Option(help="A column of the essays, such as the class.")] = None,
    trait: Annotated[str | None, typer.Option(help="With several traits; by default their total.")] = None,
    distribution: Annotated[bool, typer.Option("--distribution", help="The share at each score instead.")] = False,
    out: common.Out = None,
    project: common.ProjectName = None,
    test: common.TestName = None,
) -> None:
    """Estimate the mean and the pass share, overall and by group, each with a margin."""
    from annotate.project.exam_handle import ExamHandle
    from annotate.project.outputs.results import METHOD

    handle = common.open_either(workspace, project, test)
    if isinstance(handle, ExamHandle):
        common.only_for_a_project(trait=trait)
        found = handle.results(pass_mark, group)
    else:
        found = handle.results(pass_mark, group, trait)
    common.emit(found.distribution if distribution else found.sheet, out)
    note(METHOD)
    if found.left_out:
        note(f"Students left out, as they have a condition code or no score: {found.left_out:,}.")


@app.command()
def report(
    workspace: common.Workspace,
    out: Annotated[Path | None, typer.Option(help="The .html file; by default standard output.")] = None,
    groups: common.Groups = None,
    rsmeval: Annotated[Path | None, typer.Option(help="Also write the sample as a .zip for RSMTool.")] = None,
    project: common.ProjectName = None,
    test: common.TestName = None,
) -> None:
    """Write the acceptance report."""
    from annotate.files.recognising import Kind
    from annotate.files.saving import check_early
    from annotate.project.handle import Handle

    if out and out.suffix.lower() in (".pdf", ".docx", ".xlsx", ".csv"):
        raise AnnotateError(f"{out}: the report is an .html file. A browser can print it as a PDF.")
    handle = common.open_either(workspace, project, test)
    if not isinstance(handle, Handle):
        common.only_for_a_project(rsmeval=rsmeval)
    made = handle.report(groups or ())
    files = [(made.html(), out)]
    if rsmeval and isinstance(handle, Handle):
        check_early(rsmeval, Kind.EXPORT, given_paths.inputs(rsmeval))
        files.append((handle.document("rsmeval.zip", groups or ()), rsmeval))
    for content, path in files:
        common.emit_document(content, path)
    note(*filter(None, [made.students]), f"Provisional. {made.conclusion}" if made.provisional else made.conclusion)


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
    from annotate.acceptance import evaluating, tables

    overall, by_group, notes = evaluating.evaluate(
        common.source(file, encoding, sheet), machine, human, groups or (), scale
    )
    note(*notes)
    if as_json:
        print(json.dumps(tables.as_json(overall, by_group), indent=2))
    else:
        parts = [tables.readable(overall), *(tables.readable(own, name) for name, own in by_group.items())]
        print(*(part.to_string(index=False) for part in parts), sep="\n\n")
