"""Run `annotate` in this process. It imports only the entry point, so it works with any release on the path."""

import contextlib
import csv
import io
import sys
from dataclasses import dataclass
from functools import cache
from unittest import mock

import typer

from annotate.cli import main

# Typer builds all the commands anew for each call, which takes longer than most of them do.
_get_command = cache(typer.main.get_command)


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
        mock.patch.object(typer.main, "get_command", _get_command),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            code = stop.code or 0
    assert fails in (None, bool(code)), err.getvalue()
    return Result(code, out.getvalue(), err.getvalue())
