"""The `annotate` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import io
import sys
from collections.abc import Sequence
from contextlib import suppress

from annotate.cli.commands import COMMANDS
from annotate.cli.parsing import application
from annotate.errors import AnnotateError, Unconfirmed


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    try:
        try:
            application(COMMANDS, sys.argv)(prog_name="annotate")
        finally:
            _flush()
    except BrokenPipeError:
        sys.exit(1)
    except OSError as error:
        _fail(f"{error.filename or 'The output'} cannot be used or written ({error.strerror}).")
    except Unconfirmed as question:
        _list(question.rows)
        _fail(str(question))
    except AnnotateError as error:
        _fail(str(error))


def _list(rows: Sequence[Sequence[str]]) -> None:
    from annotate.files import Sheet
    from annotate.files.writing import write_csv

    if rows:
        write_csv(Sheet(rows[0], rows[1:]), sys.stdout)


def _flush() -> None:
    """Else a full disk would show only as Python exits, as a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()  # Python would try once more.
        raise


def _fail(message: str) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(1)
