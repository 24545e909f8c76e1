"""The Python API does all that the commands do."""

import inspect

import pytest
import typer

import annotate
from annotate import Project, Test, Workspace
from annotate.cli import app

RENAMED_COMMANDS = {"init": Workspace.create_project, "delete-project": Project.delete}
# By command and option: the parameter, or the method, that stands for it.
RENAMED_OPTIONS = {
    ("init", "project"): "name",
    ("init", "preview"): Workspace.create_project,  # It returns a project, and a program has its table at hand.
    **dict.fromkeys([("init", "item_column"), ("init", "scored_item"), ("init", "weight")], Workspace.create_test),
    ("configure", "weight"): Test.configure,
    ("init", "earlier_score_column"): "earlier_score_columns",
    ("restore", "file"): "backup",
    ("restore", "workspace"): "folder",
    ("record", "file"): "scores",
    ("record", "yes"): "confirm",
    ("llm", "yes"): "confirm",
    ("evaluate", "file"): "scores",
    ("export", "marks"): Project.marks,
    **{
        ("export", option): Project.gradebook
        for option in ("assignment", "trait", "out_of", "grade", "complete_from", "with_comments", "encoding")
    },
    ("alerts", "phrases"): Project.phrases,
    ("demo", "serve"): Workspace.serve,
    ("demo", "host"): Workspace.serve,
    ("demo", "port"): Workspace.serve,
}
USUAL_NAMES = {"file": "essays", "score_column": "score_columns", "group": "groups", "signal": "signals"}
# The object is the workspace or the project, results are returned, and a call needs no second thoughts.
NO_SENSE_IN_PYTHON = {"workspace", "project", "test", "out", "json", "yes"}


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield f"{prefix}{name}", command


COMMANDS = dict(commands(typer.main.get_command(app)))


def counterpart(command):
    name = command.replace("-", "_").replace(" ", "_")
    found = [getattr(owner, name) for owner in (Project, Workspace) if hasattr(owner, name)]
    found += [getattr(annotate, name)] if name in annotate.__all__ else []
    return RENAMED_COMMANDS.get(command) or next(iter(found), None)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_and_each_of_its_options_has_a_counterpart(command):
    assert counterpart(command)
    parameters = inspect.signature(counterpart(command)).parameters
    for option in (each.opts[0].lstrip("-").replace("-", "_") for each in COMMANDS[command].params):
        if renamed := RENAMED_OPTIONS.get((command, option)):
            assert callable(renamed) or renamed in parameters
        else:
            assert option in {*parameters, *NO_SENSE_IN_PYTHON} or USUAL_NAMES.get(option) in parameters, option


@pytest.mark.parametrize(
    "command", [name for name, each in COMMANDS.items() if "test" in [p.name for p in each.params]]
)
def test_a_command_that_takes_a_whole_test_has_a_counterpart_for_one(command):
    others = {"init": Workspace.create_test, "invite": Workspace.invite, "delete-project": Test.delete}
    assert callable(others.get(command) or getattr(Test, command.replace("-", "_")))
