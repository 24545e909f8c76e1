"""What each command does once it is parsed: it calls the API, and prints the result.

Each function takes what was typed, by the names of the API's arguments. `commands.py` says which command runs which.
"""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

import annotate
from annotate.api.caller import Caller, Facts
from annotate.cli.parsing import Typed
from annotate.errors import AnnotateError, as_flag
from annotate.files import Sheet
from annotate.files.writing import write_csv
from annotate.parallel import Workers
from annotate.requests.assessment import Grading
from annotate.requests.base import fields_of


def _workspace(typed: Typed) -> "annotate.Workspace":
    return annotate.Workspace(typed.pop("workspace"))


def _assessment(typed: Typed) -> "annotate.Project":
    """Or a test, which has the same methods."""
    return annotate.Project(_workspace(typed)._open().assessment(typed.pop("project", None), typed.pop("test", None)))


def _show(result: object, typed: Typed, as_json: bool = False) -> None:
    """A table has been printed by now, as it was made."""
    if isinstance(result, Facts):
        print_facts(result, as_json)
    elif isinstance(result, str) and not typed.get("out"):
        print(result.removesuffix("\n"))


def _say_round(assessment: "annotate.Project") -> None:
    note(*assessment._handle.status().round_notes())


# Commands that are one call


def show(typed: Typed, name: str) -> None:
    as_json = typed.pop("json", False)
    _show(getattr(_assessment(typed), name)(**typed), typed, as_json)


def change(typed: Typed, name: str) -> None:
    note(getattr(_assessment(typed), name)(**typed))


def step(typed: Typed, name: str) -> None:
    """It may move the rounds on, so it says where they stand."""
    assessment = _assessment(typed)
    if isinstance(outcome := getattr(assessment, name)(**typed), str):
        note(outcome)
    if not typed.get("preview"):
        _say_round(assessment)


def on_workspace(typed: Typed, name: str) -> None:
    result = getattr(_workspace(typed), name)(**typed)
    if result:
        print(result, file=sys.stdout if name == "invite" else sys.stderr)


def by_itself(typed: Typed, name: str) -> None:
    as_json = typed.pop("json", False)
    result = getattr(annotate, name)(**typed)
    if isinstance(result, str):
        note(result)
    else:
        _show(result, typed, as_json)


# The others


def init(typed: Typed) -> None:
    workspace = _workspace(typed)
    if "test" in typed or "item_column" in typed:
        created = workspace.create_test(name=typed.pop("test", None), **typed)
    else:
        text_column, *others = typed.pop("text_columns", [None])
        if others:
            raise AnnotateError(
                f"--text-column is given {len(others) + 1} times, and takes one value. For a test with a column for "
                "each item, give the test's name with --test."
            )
        if for_a_test := typed.keys() & {"scored_items", "weights"}:
            raise AnnotateError(f"{as_flag(min(for_a_test))} is for a test. Name it with --test.")
        created = workspace.create_project(name=typed.pop("project", None), text_column=text_column, **typed)
    if not typed.get("preview"):
        _say_round(created)


def demo(typed: Typed) -> None:
    from annotate.services.demo import FOLDER

    workspace = annotate.Workspace(typed.pop("workspace", FOLDER))
    workspace.demo(everything=True)
    if typed.pop("serve", True):
        workspace.serve(**typed)


def restore(typed: Typed) -> None:
    annotate.Workspace.restore(**typed)


def methods(_: Typed) -> None:
    for kind, rows in annotate.methods().groupby("kind", sort=False):
        print("Strategies:" if kind == "strategy" else "Models:")
        for row in rows.itertuples():
            print(f"  {row.name:16}{row.summary}{' The default.' if row.default else ''}")


def original(typed: Typed) -> None:
    _assessment(typed).original(**{"out": "."} | typed)


def alerts(typed: Typed) -> None:
    assessment = _assessment(typed)
    if not typed.pop("phrases", False):
        assessment.alerts(**typed)
        return
    _show("\n".join(assessment.phrases(**typed)), typed)


def explain(typed: Typed) -> None:
    table = _assessment(typed).explain(**typed)
    neighbours = (f"{essay_id}: {score}" for essay_id, score in table.attrs["neighbours"].items())
    print(table.to_string(index=False), table.attrs["method"], "The nearest hand-scored essays:", sep="\n\n")
    print(*neighbours, sep="\n")


def detector(typed: Typed) -> None:
    assessment = _assessment(typed)
    print(assessment.detector(**typed) or f"This {assessment._handle.noun} has no detector.")


def llm(typed: Typed) -> None:
    from annotate.services.training import signal_gain

    assessment = _assessment(typed)
    note(assessment.llm(**typed))
    for item in () if any(map(typed.get, ("preview", "trial", "draft"))) else assessment._handle.items().values():
        note(*signal_gain.lines(item.signals()))


def freeze(typed: Typed) -> None:
    assessment = _assessment(typed)
    note(assessment.freeze(**typed), *assessment._handle.status().export_warnings())
    note("Draw an audit sample with `annotate audit`. Without one, the report is provisional.")


def export(typed: Typed) -> None:
    """One command for what the API has four methods for."""
    assessment = _assessment(typed)
    if len(typed.keys() & {"reads", "log", "feedback", "marks", "gradebook"}) > 1:
        raise AnnotateError("Give only one of --reads, --log, --feedback, --marks and --gradebook.")
    is_of_pages = Path(typed.get("out", "")).suffix.lower() in (".zip", ".html", ".htm") and "feedback" in typed
    if not is_of_pages and ("student" in typed or ("changed" in typed and "gradebook" not in typed)):
        raise AnnotateError("That option is for students' pages. Give --feedback, and a .zip or .html file as --out.")
    if "gradebook" in typed:
        table = assessment.gradebook(typed.pop("gradebook"), **typed)
        sys.stdout.write("" if "out" in typed else table.attrs["csv"])
    elif typed.keys() & {"encoding", *(field.name for field in fields_of(Grading))}:
        raise AnnotateError("That option is for filling in a gradebook. Name the file with --gradebook.")
    elif typed.pop("marks", False):
        marks = assessment.marks(**typed)
        sys.stdout.write("" if "out" in typed else marks)
    elif is_of_pages and typed.pop("feedback"):
        assessment.feedback_pages(**typed)
    else:
        assessment.export(**typed)


def predict(typed: Typed) -> None:
    place = Path(typed["workspace"])
    if place.is_file() or (place.suffix and not place.is_dir()):
        annotate.predict(typed.pop("workspace"), **typed)
    else:
        _assessment(typed).predict(**typed)


def erase(typed: Typed) -> None:
    assessment = _assessment(typed)
    whose = typed.get("item", assessment._handle.name)
    _confirm(assessment, typed, f"erases the essay {typed['essay_id']!r} of {whose!r}")
    note(assessment.erase(**typed))


def delete_project(typed: Typed) -> None:
    """A test is deleted only if it is named."""
    opened, project, test = _workspace(typed)._open(), typed.pop("project", None), typed.pop("test", None)
    if finished := opened.just_deleted(project, test):
        note(f"Finished deleting the project {finished!r}.")
        return
    assessment = annotate.Project(opened.assessment(project, test) if test else opened.project(project))
    _confirm(
        assessment, typed, f"deletes {typed.get('item', assessment._handle.name)!r}, with all its essays and scores,"
    )
    note(assessment.delete(**typed))


def _confirm(assessment: "annotate.Project", typed: Typed, what: str) -> None:
    """A command is typed more lightly than a program is written, so it asks where the API does not."""
    from annotate.services.intake.erasing import name_alerts

    if typed.pop("confirm", False):
        return
    handle = assessment._handle.item(typed["item"]) if "item" in typed else assessment._handle
    if waiting := handle.open_alerts(typed.get("essay_id")):
        raise AnnotateError(
            f"{name_alerts(waiting)}\nThis {what} for good, and the alerts too. "
            f"Close them first, or add --yes --open-alerts {len(waiting)} to go on."
        )
    raise AnnotateError(f"This {what} for good. Add --yes to go on.")


def note(*lines: object) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def print_table(sheet: Sheet) -> None:
    write_csv(sheet, sys.stdout)


def print_facts(facts: Facts, as_json: bool) -> None:
    print(json.dumps(facts, indent=2) if as_json else facts.text)


def _ask(question: str) -> bool:
    return sys.stdin.isatty() and typer.confirm(question, err=True)


@contextmanager
def _progress_bar(description: str) -> Iterator[Callable[[float], None]]:
    """Shown only in a terminal. It pulses until it is told a share from 0 to 1."""
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    hidden = not sys.stderr.isatty()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False, disable=hidden) as bar:
        task = bar.add_task(description, total=None)
        yield lambda share: bar.update(task, total=1, completed=share)


COMMAND_LINE = Caller(
    "Command line", as_flag, lambda text: note(f"Warning: {text}"), note, _ask, _progress_bar, print_table, Workers()
)
