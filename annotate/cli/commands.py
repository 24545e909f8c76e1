"""Every command: its request, which of its fields are given by position, and which function of `running.py` runs it."""

import re
from importlib import import_module
from typing import Annotated, Any

import typer

import annotate
from annotate.cli.parsing import Typed, add_command
from annotate.requests import assessment as ask
from annotate.requests import workspace as ask_workspace
from annotate.requests.base import File, Request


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
        from annotate.cli.terminal import COMMAND_LINE

        function = getattr(import_module("annotate.cli.running"), runner)
        with calling_as(COMMAND_LINE):
            function(typed) if runner == name.replace("-", "_") else function(typed, method)

    add_command(group, name.removeprefix("reproduce-"), run, *others, request, arguments=arguments, without=without)


def _on_assessment(request: Any, runner: str, *others: Any, **options: Any) -> None:
    _add(request, runner, *others, Choice, workspace="WORKSPACE", **options)


_add(ask_workspace.Serve, "demo", Demo, called="demo", without=("url",))
_add(ask_workspace.Serve, "on_workspace", InWorkspace, workspace="WORKSPACE")
_add(
    ask_workspace.CreateTest,
    "init",
    Init,
    ask_workspace.Create,
    ask_workspace.CreateProject,
    called="init",
    without=("name", "text_column"),
    workspace="WORKSPACE",
)
_on_assessment(ask.Status, "show", AsJson)
_on_assessment(ask.Configure, "show")
_on_assessment(ask.Rubric, "show")
_on_assessment(ask.Goal, "show")
_add(ask_workspace.Invite, "on_workspace", InWorkspace, workspace="WORKSPACE", name="NAME")
_add(ask_workspace.Remove, "on_workspace", InWorkspace, workspace="WORKSPACE", name="NAME")

_on_assessment(ask.Batch, "step")
_on_assessment(ask.Record, "step", scores="FILE")
_on_assessment(ask.CloseRound, "step")
_on_assessment(ask.Add, "step", essays="FILE")
_on_assessment(ask.Versions, "show", essay_id="ID")
_on_assessment(ask.Unreadable, "show")
_on_assessment(ask.Original, "original", essay_id="ID")
_on_assessment(ask.Uploads, "show")
_on_assessment(ask.Undo, "step", upload="UPLOAD")

_on_assessment(ask.Rules, "show")
_on_assessment(ask.Team, "show", AsJson)
_on_assessment(ask.Disputes, "show")
_on_assessment(ask.Slips, "show")
_on_assessment(ask.Examples, "show")

_on_assessment(ask.Essays, "show")
_on_assessment(ask.Flags, "show")
_on_assessment(ask.Queue, "show")
_on_assessment(ask.Alerts, "alerts", OnlyPhrases)
_on_assessment(ask.Explain, "explain", essay_id="ID")

_on_assessment(ask.Regrade, "change", essay_id="ID", score="SCORE...")
_on_assessment(ask.Blanks, "change")
_on_assessment(ask.Freeze, "freeze")
_on_assessment(ask.Reopen, "step")
_on_assessment(ask.Rescore, "change")
_on_assessment(ask.Audit, "step")
_on_assessment(ask.Results, "show")
_on_assessment(ask.Report, "show")
_on_assessment(ask.Export, "export", OtherExports, ask.Grading)
_on_assessment(ask.SaveModel, "show", file="FILE")
_on_assessment(ask.Predict, "predict", PlaceOfModel, essays="FILE")

_add(ask_workspace.Backup, "on_workspace", InWorkspace, workspace="WORKSPACE", file="FILE")
_add(ask_workspace.Restore, "restore", backup="FILE", folder="WORKSPACE")
_on_assessment(ask.Erase, "erase", ForGood, essay_id="ID")
_on_assessment(ask.Delete, "delete_project", ForGood, called="delete-project")

_on_assessment(ask.Signals, "show")
_on_assessment(ask.Llm, "llm")
_on_assessment(ask.Replies, "show")
_on_assessment(ask.Detector, "detector")
_add(ask_workspace.TrainDetector, "by_itself", essays="FILE")

_add(ask_workspace.Methods, "methods")
_add(ask_workspace.Select, "by_itself", essays="FILE")
_add(ask_workspace.Evaluate, "by_itself", AsJson, scores="FILE")
_add(ask_workspace.Simulate, "by_itself", essays="FILE")
_add(ask_workspace.ReproduceSampling, "by_itself")
_add(ask_workspace.ReproduceMultitask, "by_itself")
app.add_typer(reproduce, name="reproduce")
