"""The command line as a caller of the API. Tables and documents go to standard output, and notes to standard error."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from annotate.api.caller import Caller, Facts
from annotate.errors import as_flag
from annotate.files.writing import Sheet, write_csv
from annotate.parallel import Workers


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
