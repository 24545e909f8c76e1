"""Every command: its request, which of its fields are given by position, and which function of `running.py` runs it."""

import re
from typing import Annotated, Any

from annotate.cli.parsing import Command
from annotate.requests import assessment, workspace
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
    feedback: Annotated[bool, "List the essays with their errors instead. A .zip or .html gets students' pages."] = (
        False
    )
    changed: assessment.Changed = False
    student: assessment.Student = None


class OnlyPhrases(Request):
    phrases: Annotated[bool, "Print the watch list instead."] = False


class PlaceOfModel(Request):
    workspace: Annotated[File, "The workspace's folder, or a saved model."]


def _command(
    request: Any, runner: str, *others: Any, called: str = "", without: tuple[str, ...] = (), **arguments: str
) -> Command:
    """The command, and the API's method, have the request's name."""
    method = re.sub("(?<=.)(?=[A-Z])", "_", request.__name__).lower()
    return Command(called or method.replace("_", "-"), runner, method, (*others, request), arguments, without)


def _on_assessment(request: Any, runner: str, *others: Any, **options: Any) -> Command:
    return _command(request, runner, *others, Choice, workspace="WORKSPACE", **options)


COMMANDS = [
    _command(workspace.Serve, "demo", Demo, called="demo", without=("url",)),
    _command(workspace.Serve, "on_workspace", InWorkspace, workspace="WORKSPACE"),
    _command(
        workspace.CreateTest,
        "init",
        Init,
        workspace.Create,
        workspace.CreateProject,
        called="init",
        without=("name", "text_column"),
        workspace="WORKSPACE",
    ),
    _on_assessment(assessment.Status, "show", AsJson),
    _on_assessment(assessment.Configure, "show"),
    _on_assessment(assessment.Rubric, "show"),
    _on_assessment(assessment.Points, "show"),
    _on_assessment(assessment.Goal, "show"),
    _command(workspace.Invite, "on_workspace", InWorkspace, workspace="WORKSPACE", name="NAME"),
    _command(workspace.Remove, "on_workspace", InWorkspace, workspace="WORKSPACE", name="NAME"),
    _on_assessment(assessment.Batch, "step"),
    _on_assessment(assessment.Record, "step", scores="FILE"),
    _on_assessment(assessment.CloseRound, "step"),
    _on_assessment(assessment.Add, "step", essays="FILE"),
    _on_assessment(assessment.Versions, "show", essay_id="ID"),
    _on_assessment(assessment.Unreadable, "show"),
    _on_assessment(assessment.Original, "original", essay_id="ID"),
    _on_assessment(assessment.Uploads, "show"),
    _on_assessment(assessment.Undo, "step", upload="UPLOAD"),
    _on_assessment(assessment.Rules, "show"),
    _on_assessment(assessment.Team, "show", AsJson),
    _on_assessment(assessment.Disputes, "show"),
    _on_assessment(assessment.Slips, "show"),
    _on_assessment(assessment.Examples, "show"),
    _on_assessment(assessment.Essays, "show"),
    _on_assessment(assessment.Flags, "show"),
    _on_assessment(assessment.Queue, "show"),
    _on_assessment(assessment.Alerts, "alerts", OnlyPhrases),
    _on_assessment(assessment.Explain, "explain", essay_id="ID"),
    _on_assessment(assessment.Appeal, "show", students="ID..."),
    _on_assessment(assessment.Regrade, "change", essay_id="ID", score="SCORE..."),
    _on_assessment(assessment.Blanks, "change"),
    _on_assessment(assessment.Freeze, "freeze"),
    _on_assessment(assessment.Reopen, "step"),
    _on_assessment(assessment.Rescore, "change"),
    _on_assessment(assessment.Audit, "step"),
    _on_assessment(assessment.Results, "show"),
    _on_assessment(assessment.Report, "show"),
    _on_assessment(assessment.Export, "export", OtherExports, assessment.Grading),
    _on_assessment(assessment.SaveModel, "show", file="FILE"),
    _on_assessment(assessment.Predict, "predict", PlaceOfModel, essays="FILE"),
    _command(workspace.Backup, "on_workspace", InWorkspace, workspace="WORKSPACE", file="FILE"),
    _command(workspace.Restore, "restore", backup="FILE", folder="WORKSPACE"),
    _on_assessment(assessment.Erase, "erase", ForGood, essay_id="ID"),
    _on_assessment(assessment.Delete, "delete_project", ForGood, called="delete-project"),
    _on_assessment(assessment.Signals, "show"),
    _on_assessment(assessment.Llm, "llm"),
    _on_assessment(assessment.Replies, "show"),
    _on_assessment(assessment.Comments, "show"),
    _on_assessment(assessment.Detector, "detector"),
    _command(workspace.TrainDetector, "by_itself", essays="FILE"),
    _command(workspace.Methods, "methods"),
    _command(workspace.Select, "by_itself", essays="FILE"),
    _command(workspace.Evaluate, "by_itself", AsJson, scores="FILE"),
    _command(workspace.Simulate, "by_itself", essays="FILE"),
    _command(workspace.ReproduceSampling, "by_itself"),
    _command(workspace.ReproduceMultitask, "by_itself"),
]
