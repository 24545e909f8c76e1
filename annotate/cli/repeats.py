"""An option that takes one value, and is given several, keeps only the last. That never happens in silence."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from typer.core import TyperGroup

from annotate.cli import given_paths
from annotate.cli.common import note
from annotate.errors import AnnotateError

# Dropping one of these would drop students' work, so they are refused. Scripts do override the others.
_NAME_DATA = ("--essays", "--scores", "--id-column", "--start-from")


class Group(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None and not isinstance(command, TyperGroup):
            lenient = command.context_class(command, parent=ctx, resilient_parsing=True)
            values, _, given = command.make_parser(lenient).parse_args(list(rest))
            given_paths.remember(command.callback, values)
            for option, times in Counter(given).items():
                if times > 1 and not option.multiple:
                    _report(option.opts[0], times)
        return name, command, rest


def one(option: str, values: Sequence[str] | None) -> str | None:
    """For an option that repeats only where a test is made."""
    if values and len(values) > 1:
        _report(option, len(values))
    return values[-1] if values else None


def _report(option: str, times: int) -> None:
    if option == "--text-column":
        advice = "For a test with a column for each item, give `annotate init` the test's name with --test."
        raise AnnotateError(f"{option} is given {times} times, and takes one value. {advice}")
    if option in _NAME_DATA:
        raise AnnotateError(f"{option} is given {times} times, and takes one value. Run the command once for each.")
    note(f"Warning: {option} is given {times} times, and only the last counts.")
