"""Every command. Its arguments, options and help are made from its request, so they are those of the API."""

import inspect
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

import annotate
from annotate.errors import AnnotateError, as_flag
from annotate.requests import assessment, workspace
from annotate.requests.base import Field, File, Kind, Request, fields_of, summary_of

Typed = dict[str, Any]
_REPEATING = (Kind.VALUES, Kind.BY_ITEM, Kind.PAIRS)
_METAVARS: dict[object, str | None] = {
    Kind.FILE: "PATH",
    **dict.fromkeys([Kind.TABLE, Kind.DATA], "FILE"),
    **dict.fromkeys([Kind.PERCENT, Kind.SHARE], "PERCENT"),
    **dict.fromkeys([Kind.COUNT, int, int | None, float | None], "N"),
    **dict.fromkeys([bool, bool | None], None),
}


class InWorkspace(Request):
    workspace: Annotated[File, "The workspace's folder."]


class Choice(InWorkspace):
    project: Annotated[str | None, "Needed where the workspace has several."] = None
    test: Annotated[str | None, "A whole test; with --project or --item, one of its items."] = None


class AsJson(Request):
    json: Annotated[bool, "Print JSON, for programs."] = False


class ForGood(Request):
    confirm: Annotated[bool, "Do it. This cannot be undone."] = False


class Init(InWorkspace):
    """Create a project or a test, and open round 1."""

    project: Annotated[str | None, "The project's name; by default the file's."] = None
    test: Annotated[str | None, "Make a test of this name, with a project for each item."] = None


class Demo(Request):
    """Serve a demo of synthetic essays: a project under way, a finished one and a small test."""

    workspace: Annotated[File, "Where to keep it; by default ./annotate-demo."] = None
    serve: Annotated[bool | None, "Serve it, or only create it."] = None


class OtherExports(Request):
    marks: Annotated[bool, "Give scorers' marks as JSON instead, to train a detector on."] = False
    gradebook: Annotated[File, "Fill in this gradebook of Canvas's, or worksheet of Moodle's."] = None
    encoding: Annotated[str | None, "The gradebook's, where letters come out wrong."] = None
    feedback: Annotated[bool, "List the essays with their errors instead. A .zip gets a page for each student."] = False


class OnlyPhrases(Request):
    phrases: Annotated[bool, "Print the watch list instead."] = False


class PlaceOfModel(Request):
    workspace: Annotated[File, "The workspace's folder, or a saved model."]


app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
reproduce = typer.Typer(help="Run a paper's experiment.", no_args_is_help=True)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"annotate {annotate.__version__}")
        raise typer.Exit


@app.callback()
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


def add_command(
    group: typer.Typer,
    name: str,
    run: Callable[[Typed], object],
    *requests: Any,
    arguments: Mapping[str, str] = {},
    without: Collection[str] = (),
) -> None:
    """`run` gets what was typed, by field. The first request that has a docstring gives the help.

    `arguments` has the placeholder of each field that is given by position. `without` names fields to leave out.
    """
    fields: dict[str, Field] = {}
    for field in (field for request in requests for field in fields_of(request) if field.name not in without):
        fields.setdefault(field.name, field)
    parameters = [_argument(fields[field], placeholder) for field, placeholder in arguments.items()]
    parameters += [_option(field) for field in fields.values() if field.name not in arguments]

    def command(**values: Any) -> None:
        run({field: value for field, value in values.items() if _was_typed(fields[field], value)})

    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    group.command(name, cls=_Command, help=next(filter(None, map(summary_of, requests))))(command)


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


def _add(
    request: Any, runner: str, *others: Any, called: str = "", without: tuple[str, ...] = (), **arguments: str
) -> None:
    """The command, and the API's method, have the request's name. A runner of that name is the command's own."""
    method = re.sub("(?<=.)(?=[A-Z])", "_", request.__name__).lower()
    name = called or method.replace("_", "-")
    group = reproduce if name.startswith("reproduce-") else app

    def run(typed: Typed) -> None:
        """The API is imported only now, so that `--help` is quick."""
        from annotate.api.caller import calling_as
        from annotate.cli.running import COMMAND_LINE

        function = getattr(import_module("annotate.cli.running"), runner)
        with calling_as(COMMAND_LINE):
            function(typed) if runner == name.replace("-", "_") else function(typed, method)

    add_command(group, name.removeprefix("reproduce-"), run, *others, request, arguments=arguments, without=without)


def _on_assessment(request: Any, runner: str, *others: Any, **options: Any) -> None:
    _add(request, runner, *others, Choice, workspace="WORKSPACE", **options)


_add(workspace.Serve, "demo", Demo, called="demo", without=("url",))
_add(workspace.Serve, "on_workspace", InWorkspace, workspace="WORKSPACE")
_add(
    workspace.CreateTest,
    "init",
    Init,
    workspace.Create,
    workspace.CreateProject,
    called="init",
    without=("name", "text_column"),
    workspace="WORKSPACE",
)
_on_assessment(assessment.Status, "show", AsJson)
_on_assessment(assessment.Configure, "show")
_on_assessment(assessment.Rubric, "show")
_on_assessment(assessment.Goal, "show")
_add(workspace.Invite, "on_workspace", InWorkspace, workspace="WORKSPACE", name="NAME")
_add(workspace.Remove, "on_workspace", InWorkspace, workspace="WORKSPACE", name="NAME")

_on_assessment(assessment.Batch, "step")
_on_assessment(assessment.Record, "step", scores="FILE")
_on_assessment(assessment.CloseRound, "step")
_on_assessment(assessment.Add, "step", essays="FILE")
_on_assessment(assessment.Versions, "show", essay_id="ID")
_on_assessment(assessment.Unreadable, "show")
_on_assessment(assessment.Original, "original", essay_id="ID")
_on_assessment(assessment.Uploads, "show")
_on_assessment(assessment.Undo, "step", upload="UPLOAD")

_on_assessment(assessment.Rules, "show")
_on_assessment(assessment.Team, "show", AsJson)
_on_assessment(assessment.Disputes, "show")
_on_assessment(assessment.Slips, "show")
_on_assessment(assessment.Examples, "show")

_on_assessment(assessment.Essays, "show")
_on_assessment(assessment.Flags, "show")
_on_assessment(assessment.Queue, "show")
_on_assessment(assessment.Alerts, "alerts", OnlyPhrases)
_on_assessment(assessment.Explain, "explain", essay_id="ID")

_on_assessment(assessment.Regrade, "change", essay_id="ID", score="SCORE...")
_on_assessment(assessment.Blanks, "change")
_on_assessment(assessment.Freeze, "freeze")
_on_assessment(assessment.Reopen, "step")
_on_assessment(assessment.Rescore, "change")
_on_assessment(assessment.Audit, "step")
_on_assessment(assessment.Results, "show")
_on_assessment(assessment.Report, "show")
_on_assessment(assessment.Export, "export", OtherExports, assessment.Grading)
_on_assessment(assessment.SaveModel, "show", file="FILE")
_on_assessment(assessment.Predict, "predict", PlaceOfModel, essays="FILE")

_add(workspace.Backup, "on_workspace", InWorkspace, workspace="WORKSPACE", file="FILE")
_add(workspace.Restore, "restore", backup="FILE", folder="WORKSPACE")
_on_assessment(assessment.Erase, "erase", ForGood, essay_id="ID")
_on_assessment(assessment.Delete, "delete_project", ForGood, called="delete-project")

_on_assessment(assessment.Signals, "show")
_on_assessment(assessment.Llm, "llm")
_on_assessment(assessment.Replies, "show")
_on_assessment(assessment.Detector, "detector")
_add(workspace.TrainDetector, "by_itself", essays="FILE")

_add(workspace.Methods, "methods")
_add(workspace.Select, "by_itself", essays="FILE")
_add(workspace.Evaluate, "by_itself", AsJson, scores="FILE")
_add(workspace.Simulate, "by_itself", essays="FILE")
_add(workspace.ReproduceSampling, "by_itself")
_add(workspace.ReproduceMultitask, "by_itself")
app.add_typer(reproduce, name="reproduce")
