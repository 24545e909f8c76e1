"""Make a command's arguments, options and help from requests, so that they are those of the Python API."""

import inspect
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Annotated, Any, NamedTuple

import typer
from typer.core import TyperCommand

import annotate
from annotate.errors import AnnotateError, as_flag
from annotate.requests.base import Field, Kind, fields_of, summary_of

Typed = dict[str, Any]
_REPEATING = (Kind.VALUES, Kind.BY_ITEM, Kind.PAIRS)
_METAVARS: dict[object, str | None] = {
    Kind.FILE: "PATH",
    **dict.fromkeys([Kind.TABLE, Kind.DATA], "FILE"),
    **dict.fromkeys([Kind.SHARE, Kind.SMALL_SHARE], "PERCENT"),
    **dict.fromkeys([Kind.COUNT, int, int | None, float | None], "N"),
    **dict.fromkeys([bool, bool | None], None),
}


class Command(NamedTuple):
    """`runner` names a function of `running.py`, which is given the API's `method` unless it is the command's own.

    The first of the `requests` that has a docstring gives the help. `arguments` has the placeholder of each field that
    is given by position, and `without` names fields to leave out.
    """

    name: str
    runner: str
    method: str
    requests: tuple[Any, ...]
    arguments: Mapping[str, str]
    without: Collection[str]

    def run(self, typed: Typed) -> None:
        """The API is imported only now, so that `--help` is quick."""
        from annotate.api.caller import calling_as
        from annotate.cli import running

        is_its_own = self.runner == self.name.replace("-", "_")
        with calling_as(running.COMMAND_LINE):
            getattr(running, self.runner)(typed, *() if is_its_own else [self.method])


def application(commands: Iterable[Command], asked: Collection[str]) -> typer.Typer:
    """Only the commands whose names are `asked` get their options, as making them all would slow every command."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_options)
    reproduce = typer.Typer(help="Run a paper's experiment.", no_args_is_help=True)
    app.add_typer(reproduce, name="reproduce")
    for command in commands:
        name, summary = command.name.removeprefix("reproduce-"), next(filter(None, map(summary_of, command.requests)))
        register = (app if name == command.name else reproduce).command(name, cls=_Command, help=summary)
        register(_function(command) if name in asked else lambda: None)
    return app


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"annotate {annotate.__version__}")
        raise typer.Exit


def _options(
    _: Annotated[
        bool, typer.Option("--version", help="Print the release.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Hand-score a few essays, and trust a model with the rest."""


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """An option that takes one value would keep only the last of several, and so could drop students' work."""
        _, _, options = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(options).items():
            if times > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise AnnotateError(f"{option.opts[0]} is given {times} times, and takes one value.")
        return super().parse_args(ctx, args)


def _function(command: Command) -> Callable[..., None]:
    fields: dict[str, Field] = {}
    for field in (field for request in command.requests for field in fields_of(request)):
        if field.name not in command.without:
            fields.setdefault(field.name, field)
    parameters = [_argument(fields[field], placeholder) for field, placeholder in command.arguments.items()]
    parameters += [_option(field) for field in fields.values() if field.name not in command.arguments]

    def function(**values: Any) -> None:
        command.run({field: value for field, value in values.items() if _was_typed(fields[field], value)})

    vars(function)["__signature__"] = inspect.Signature(parameters)
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return function


def _was_typed(field: Field, value: object) -> bool:
    return value is not None and value != [] and not (field.kind is bool and value is False)


def _argument(field: Field, placeholder: str) -> inspect.Parameter:
    """One whose placeholder ends in dots takes the rest of the line."""
    kind = list[str] if placeholder.endswith("...") else _type(field)
    return _parameter(
        field, kind, typer.Argument(help=field.meaning, metavar=placeholder.strip("."), show_default=False)
    )


def _option(field: Field) -> inspect.Parameter:
    flag, metavar = as_flag(field.name), _METAVARS.get(field.kind, "TEXT")
    names = f"{flag}/--no-{flag[2:]}" if field.kind == bool | None else flag
    meaning = field.meaning + (" It may be repeated." if field.kind in _REPEATING else "")
    default = False if field.is_required or not field.default else str(field.default)
    return _parameter(field, _type(field), typer.Option(names, help=meaning, metavar=metavar, show_default=default))


def _type(field: Field) -> Any:
    if field.kind in _REPEATING:
        return list[str]
    if isinstance(field.kind, Kind):
        return int if field.kind is Kind.COUNT else str
    return field.kind


def _parameter(field: Field, kind: Any, info: object) -> inspect.Parameter:
    """The API fills in the defaults."""
    default = inspect.Parameter.empty if field.is_required else None
    return inspect.Parameter(
        field.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, info]
    )
