"""The `annotate` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import io
import os
import sys

import typer

from annotate.cli import (
    accepting,
    detecting,
    keeping,
    people,
    projects,
    reviewing,
    scoring,
    serving,
    simulating,
    teamwork,
)
from annotate.errors import AnnotateError

app = typer.Typer(
    help="Hand-score a few essays, and trust a model with the rest.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (serving, projects, people, scoring, teamwork, reviewing, accepting, keeping, detecting, simulating):
    app.add_typer(module.app)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    try:
        app(prog_name="annotate")
    except AnnotateError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
    except BrokenPipeError:
        os._exit(1)
