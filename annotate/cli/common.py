"""Options and output that the commands share. Tables go to standard output, and all else to standard error."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from annotate.cli import given_paths
from annotate.errors import AnnotateError

if TYPE_CHECKING:
    from annotate.files.source import Source
    from annotate.files.writing import Sheet
    from annotate.project import workspace
    from annotate.project.catching_up import Here
    from annotate.project.exam_handle import ExamHandle
    from annotate.project.handle import Handle

ACTOR = "Command line"
ONLY_A_PREVIEW = "This is a preview, so nothing was stored."

Workspace = Annotated[Path, typer.Argument(help="The workspace's folder.", metavar="WORKSPACE")]
Differ = Annotated[
    str | None,
    typer.Option(
        metavar="PERCENT", help="The goal: at most so many of all students get another score than a person's."
    ),
]
ProjectName = Annotated[str | None, typer.Option("--project", help="Needed where the workspace has several.")]
TestName = Annotated[str | None, typer.Option("--test", help="A whole test; with --project, one of its items.")]
Out = Annotated[Path | None, typer.Option(help="Write a .csv or .xlsx file, not CSV to standard output.")]
IdColumn = Annotated[str | None, typer.Option(help="The column of essay ids, where it is not found by itself.")]
TextColumn = Annotated[str | None, typer.Option(help="The column of essays, where it is not found by itself.")]
ScoreColumn = Annotated[str | None, typer.Option(help="The column of scores, where it is not found by itself.")]
ScoreColumns = Annotated[
    list[str] | None, typer.Option("--score-column", help="Where it is not found by itself; once for each trait.")
]
Encoding = Annotated[str | None, typer.Option(help="Where letters come out wrong; such as cp1250 or gbk.")]
SheetName = Annotated[str | None, typer.Option("--sheet", help="For a workbook or a zip with several tables.")]
OnePer = Annotated[str | None, typer.Option(help="file or folder: what is one student's, in a zip or a folder.")]
Attempts = Annotated[str | None, typer.Option(help="latest or first: which of a student's attempts to keep.")]
Question = Annotated[str | None, typer.Option(help="Take only the answers to this one: its number, or some words.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same draws.")]
Strategy = Annotated[str | None, typer.Option(help="How batches are picked. `annotate methods` lists them.")]
Model = Annotated[str | None, typer.Option(help="What scores the essays. `annotate methods` lists them.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="How many processes; by default one for each core.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Groups = Annotated[list[str] | None, typer.Option("--group", help="A column of subgroups. It may be repeated.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
EssayFile = Annotated[Path, typer.Argument(help="A table of essays, or a zip or folder of them.", metavar="FILE")]
Yes = Annotated[bool, typer.Option("--yes", help="Agree to what it has listed, such as scores that would change.")]
Preview = Annotated[bool, typer.Option("--preview", help="Say what was understood, and store nothing.")]
EssayId = Annotated[str, typer.Argument(metavar="ID")]
Holdout = Annotated[int | None, typer.Option(help="Seal so many essays, which then only measure the model.")]
Weights = Annotated[
    list[str] | None,
    typer.Option("--weight", metavar="ITEM=WEIGHT", help="In a test's total; at first 1. It may be repeated."),
]
BatchSize = Annotated[int | None, typer.Option(help="Training essays in each round; at first 25.")]


def percentage(text: str | None) -> float | None:
    """With or without its sign."""
    try:
        return None if text is None else float(text.replace(",", ".").strip().removesuffix("%"))
    except ValueError:
        raise AnnotateError(f"{text!r} is not a percentage, such as 10.") from None


def share(text: str | None) -> float | None:
    """`10%`, `10` and `0.1` are one share."""
    if text is None:
        return None
    try:
        number = float(text.replace(",", ".").strip().removesuffix("%"))
    except ValueError:
        raise AnnotateError(f"{text!r} is not a share, such as 10%.") from None
    if number == 1 and "%" not in text:
        raise AnnotateError("A share of 1 could be 1% or 100%. Write which.")
    return number / 100 if "%" in text or number > 1 else number


def here() -> Here:
    """A command does the work that the server's workers would, so that it needs no server."""
    from annotate.parallel import Workers
    from annotate.project.catching_up import Here

    return Here(lambda text: note(f"Warning: {text}"), progress_bar, Workers())


def open_workspace(folder: Path, create: bool = False) -> workspace.Workspace:
    from annotate.project import workspace

    return workspace.Workspace.open(folder, ACTOR, here(), create=create)


def open_project(folder: Path, name: str | None) -> Handle:
    return open_workspace(folder).project(name)


def open_either(folder: Path, project: str | None, test: str | None) -> Handle | ExamHandle:
    return open_workspace(folder).project_or_exam(project, test)


def refuse(why: str, **options: object) -> None:
    """Any of these that was given."""
    if given := [name.replace("_", "-") for name, value in options.items() if value]:
        raise AnnotateError(f"--{given[0]} {why}")


def only_for_a_project(**options: object) -> None:
    refuse("is for one project, and not a whole test. Name the item with --project.", **options)


def source(
    file: Path,
    encoding: str | None = None,
    sheet: str | None = None,
    one_per: str | None = None,
    attempts: str | None = None,
    question: str | None = None,
    task_column: str | None = None,
) -> Source:
    from annotate.files.source import Source

    return Source(
        str(file), None, encoding, sheet, one_per=one_per, attempts=attempts, question=question, task_column=task_column
    )


def note(*lines: object) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def check_out(out: Path | None) -> None:
    """For a command that changes something and then writes a table, which must not be what fails."""
    from annotate.files.recognising import Kind
    from annotate.files.saving import check_early, check_table_name

    if out:
        check_table_name(out)
        check_early(out, Kind.EXPORT, given_paths.inputs(out))


def emit(sheet: Sheet, out: Path | None, picked_from: Mapping[str, str] = {}) -> None:
    from annotate.files.saving import save_table
    from annotate.files.writing import write_csv

    if out is None:
        return write_csv(sheet, sys.stdout)
    if kept := save_table(sheet, out, replace(given_paths.inputs(out), texts=picked_from)):
        note(f"{out} had more in it than a batch of these essays, so it was kept as {kept.name}.")
    return note(f"Wrote {out}.")


def emit_document(content: bytes, out: Path | None) -> None:
    from annotate.files.saving import replace_file

    if out is None:
        sys.stdout.write(content.decode())
    else:
        replace_file(out, [content], given_paths.inputs(out))
        note(f"Wrote {out}.")


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float], None]]:
    """Shown only in a terminal. It pulses until it is told a share from 0 to 1."""
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    hidden = not sys.stderr.isatty()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False, disable=hidden) as bar:
        task = bar.add_task(description, total=None)
        yield lambda share: bar.update(task, total=1, completed=share)


def report_round(handle: Handle | ExamHandle) -> None:
    from annotate.project.exams import wording
    from annotate.project.handle import Handle
    from annotate.project.overview import status_text

    if isinstance(handle, Handle):
        state = handle.progress()
        note(*status_text.alert_notes(state), *state.start.shifts, status_text.round_summary(state))
    else:
        now = handle.progress()
        note(*wording.warnings(now), wording.next_step(now).sentence)
