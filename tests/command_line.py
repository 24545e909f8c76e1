"""Run `annotate` in this process. It imports only the entry point, so it works with any release on the path."""

import contextlib
import csv
import io
import sys
from dataclasses import dataclass
from unittest import mock

import typer

from annotate.cli import main
from annotate.cli.commands import COMMANDS
from annotate.cli.parsing import application


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out.removeprefix("\ufeff"))))


def run(*arguments, fails=False):
    """`fails=None` allows either end."""
    out, err, code = io.StringIO(), io.StringIO(), 0
    with (
        mock.patch.object(sys, "argv", ["annotate", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            code = stop.code or 0
    assert fails in (None, bool(code)), err.getvalue()
    return Result(code, out.getvalue(), err.getvalue())


def every_command():
    """By name, as Typer makes them."""
    app = typer.main.get_command(application(COMMANDS, [each.name.removeprefix("reproduce-") for each in COMMANDS]))
    papers = app.commands.pop("reproduce").commands
    return app.commands | {f"reproduce {name}": command for name, command in papers.items()}
