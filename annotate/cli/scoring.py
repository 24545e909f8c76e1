"""Commands that move essays and scores through files."""

from pathlib import Path
from typing import Annotated

import typer

from annotate.cli import common, given_paths
from annotate.cli.common import EssayFile, emit, note, open_project
from annotate.errors import AnnotateError

app = typer.Typer()


@app.command()
def batch(
    workspace: common.Workspace,
    blind: Annotated[bool, typer.Option("--blind", help="Put opaque ids in place of yours.")] = False,
    second_reader: Annotated[str | None, typer.Option(metavar="NAME", help="List their second reads instead.")] = None,
    review: Annotated[bool, typer.Option("--review", help="List the review queue instead.")] = False,
    out: common.Out = None,
    project: common.ProjectName = None,
    test: common.TestName = None,
) -> None:
    """List the open round's essays that still need a score."""
    handle = common.open_either(workspace, project, test)
    emit(handle.batch(blind, second_reader, review), out)
    common.report_round(handle)


@app.command()
def export(
    workspace: common.Workspace,
    out: common.Out = None,
    with_text: Annotated[bool, typer.Option("--with-text", help="Add a column with the essays.")] = False,
    reads: Annotated[bool, typer.Option("--reads", help="List every read instead, corrections too.")] = False,
    log: Annotated[bool, typer.Option("--log", help="List every other change instead.")] = False,
    with_feedback: Annotated[
        bool, typer.Option("--feedback", help="The essays with their errors; in a .zip, by student.")
    ] = False,
    marks: Annotated[bool, typer.Option("--marks", help="Scorers' marks as JSON, to train a detector on.")] = False,
    gradebook: Annotated[Path | None, typer.Option(metavar="FILE", help="Fill in Canvas's or Moodle's file.")] = None,
    assignment: Annotated[str | None, typer.Option(help="The gradebook's column, where it has several.")] = None,
    trait: Annotated[str | None, typer.Option(help="Put this trait in the gradebook, and not the total.")] = None,
    out_of: Annotated[str | None, typer.Option(help="The maximum, where the gradebook gives none.")] = None,
    grade: Annotated[list[str] | None, typer.Option(metavar="SCORE=GRADE", help="Once for each score.")] = None,
    complete_from: Annotated[
        str | None, typer.Option(metavar="SCORE", help="The lowest that completes a Canvas assignment.")
    ] = None,
    with_comments: Annotated[bool, typer.Option("--with-comments", help="Fill in Moodle's comments too.")] = False,
    encoding: common.Encoding = None,
    project: common.ProjectName = None,
    test: common.TestName = None,
) -> None:
    """List every essay with its score and that score's source, or a test's students with their totals."""
    from annotate.files.gradebook import check_csv_name, read_gradebook
    from annotate.files.recognising import Kind
    from annotate.files.saving import check_early
    from annotate.project.exam_handle import ExamHandle
    from annotate.project.exams import wording
    from annotate.project.outputs.gradebook import Choices
    from annotate.project.overview import standard_text, status_text

    handle = common.open_either(workspace, project, test)
    if isinstance(handle, ExamHandle):
        common.only_for_a_project(
            with_text=with_text, reads=reads, log=log, feedback=with_feedback, marks=marks, gradebook=gradebook
        )
        emit(handle.export(), out)
        return note(*filter(None, [wording.students(handle.progress())]), *handle.export_warnings())
    if sum([reads, log, with_feedback, marks, bool(gradebook)]) > 1:
        raise AnnotateError("Give only one of --reads, --log, --feedback, --marks and --gradebook.")
    if not gradebook and any([assignment, trait, out_of, grade, complete_from, with_comments, encoding]):
        raise AnnotateError("That option is for filling in a gradebook. Name the file with --gradebook.")
    if reads or log:
        return emit(handle.table("reads" if reads else "log"), out)
    if marks:
        return common.emit_document(handle.document("marks.json"), out)
    if gradebook:
        if out:
            check_csv_name(out)
            check_early(out, Kind.GRADEBOOK, given_paths.inputs(out))
        choices = Choices(assignment, trait, out_of, _by_score(grade or []), with_comments, complete_from)
        filled = handle.gradebook(read_gradebook(common.source(gradebook, encoding)), choices)
        common.emit_document(filled.content, out)
        note(filled.summary, *filled.warnings)
    elif with_feedback and out and out.suffix.lower() == ".zip":
        common.emit_document(handle.document("feedback.zip"), out)
        note(*handle.feedback_warnings())
    elif with_feedback and out and out.suffix.lower() in (".html", ".htm"):
        common.emit_document(handle.document("feedback.html"), out)
    else:
        emit(handle.table("feedback" if with_feedback else "scores-with-essays" if with_text else "scores"), out)
    state = handle.progress()
    return note(
        *filter(None, [standard_text.students(state)]),
        *status_text.alert_notes(state),
        *status_text.export_warnings(state),
    )


def _by_score(pairs: list[str]) -> dict[str, str]:
    grades = {}
    for pair in pairs:
        score, sign, grade = pair.partition("=")
        if not sign:
            raise AnnotateError(f"{pair!r} is not a score with its grade. Write it as in --grade 3=85.")
        grades[score] = grade
    return grades


@app.command()
def save_model(
    workspace: common.Workspace,
    file: Annotated[Path, typer.Argument(help="The file to write, such as essays.model.", metavar="FILE")],
    project: common.ProjectName = None,
    test: common.TestName = None,
) -> None:
    """Write the latest model as one file, for `predict` and `init --start-from`."""
    from annotate.project.modelling import saved

    saved.check_destination(file)
    common.emit_document(common.open_either(workspace, project, test).saved_model(), file)
    note("It holds the rubric and the model, and no student's id or essay.")


@app.command()
def predict(
    workspace: Annotated[Path, typer.Argument(help="The workspace's folder, or a saved model.", metavar="WORKSPACE")],
    file: EssayFile,
    out: common.Out = None,
    id_column: common.IdColumn = None,
    text_column: common.TextColumn = None,
    encoding: common.Encoding = None,
    sheet: common.SheetName = None,
    one_per: common.OnePer = None,
    attempts: common.Attempts = None,
    question: common.Question = None,
    jobs: common.Jobs = None,
    scheduler: common.Scheduler = None,
    project: common.ProjectName = None,
) -> None:
    """Score new essays with a project's latest model, or with a saved one."""
    from annotate.parallel import Workers
    from annotate.project.handle import Handle
    from annotate.project.outputs.travelling import Travelling

    handle: Handle | Travelling
    if workspace.is_file() or (workspace.suffix and not workspace.is_dir()):
        handle = Travelling.open(common.source(workspace), project, lambda text: note(f"Warning: {text}"))
    else:
        handle = open_project(workspace, project)
    source = common.source(file, encoding, sheet, one_per, attempts, question)
    total, essays = handle.essays_to_predict(source, id_column, text_column)
    with common.progress_bar("Scoring") as report:
        emit(handle.predict(essays, lambda done: report(done / total), Workers(jobs, scheduler)), out)
    if isinstance(handle, Travelling):
        note(handle.about)


@app.command()
def select(
    file: EssayFile,
    n: Annotated[int, typer.Option("-n", min=1, help="How many essays.")],
    strategy: common.Strategy = None,
    scale: Annotated[str, typer.Option(help="Only for kmeans, which makes a cluster for each score.")] = "0-4",
    seed: common.Seed = 0,
    out: common.Out = None,
    id_column: common.IdColumn = None,
    text_column: common.TextColumn = None,
    encoding: common.Encoding = None,
    sheet: common.SheetName = None,
    one_per: common.OnePer = None,
    attempts: common.Attempts = None,
    question: common.Question = None,
) -> None:
    """Pick essays to hand-score, once, with no project."""
    from annotate import learner
    from annotate.files.essays import read_essays

    with common.progress_bar("Picking"):
        source = common.source(file, encoding, sheet, one_per, attempts, question)
        essays = read_essays(source, id_column, text_column)
        picked = learner.select_essays(essays, n, strategy, scale, seed)
    emit(picked, out, {essay.id: essay.text for essay in essays})
