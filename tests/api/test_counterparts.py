"""A command and its method take the same things, and refuse the same things. A test has all that a project has."""

import inspect
import json
import warnings
import zipfile

import pytest

import annotate
from annotate import AnnotateError, Project, Test, Workspace
from annotate.errors import as_flag
from tests.command_line import every_command

# Where one command stands for several methods, or has another name.
METHODS = {
    "init": [Workspace.create_project, Workspace.create_test],
    "delete-project": [Project.delete],
    "export": [Project.export, Project.gradebook, Project.feedback_pages, Project.marks],
    "alerts": [Project.alerts, Project.phrases],
    "demo": [Workspace.serve],
}
# These choose the object or the method, say how to print, or ask for the second thoughts that a program does not need.
ONLY_IN_COMMANDS = {
    **dict.fromkeys(["status", "team", "evaluate"], ("json",)),
    **dict.fromkeys(["erase", "delete-project"], ("confirm",)),
    "export": ("marks", "gradebook"),
    "alerts": ("phrases",),
    "demo": ("serve",),
}
ONLY_IN_PYTHON = {"init": {"name", "text_column"}, "export": {"file", "sheet"}, "demo": {"url"}}


COMMANDS = every_command()


def methods_of(command):
    name = command.replace("-", "_").replace(" ", "_")
    return METHODS.get(command) or [next(getattr(o, name) for o in (Project, Workspace, annotate) if hasattr(o, name))]


def public(owner):
    return {name: getattr(owner, name) for name in dir(owner) if not name.startswith("_")}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_has_the_arguments_of_its_method_under_the_same_names(command):
    in_python = {name for method in methods_of(command) for name in inspect.signature(method).parameters} - {"self"}
    typed = {parameter.name: parameter for parameter in COMMANDS[command].params}
    choosing = {"workspace", "project", "test"} - in_python
    assert typed.keys() - choosing - {*ONLY_IN_COMMANDS.get(command, ())} == in_python - ONLY_IN_PYTHON.get(
        command, set()
    )
    assert all(p.opts[0] == as_flag(name) for name, p in typed.items() if p.param_type_name == "option")


def test_a_test_has_every_method_of_a_project_and_each_has_a_command():
    assert public(Test) == public(Project)
    assert set(public(Project).values()) - {method for name in COMMANDS for method in methods_of(name)} == {
        Project.item,
        Project.items,
    }


def test_every_public_function_documents_its_arguments():
    functions = {name: getattr(annotate, name) for name in annotate.__all__} | public(Project) | public(Workspace)
    for name, function in functions.items():
        assert inspect.getdoc(function), name
        if inspect.isfunction(function):
            arguments = inspect.signature(function).parameters.keys() - {"self"}
            assert all(f"{argument}: " in function.__doc__ for argument in arguments), name


@pytest.mark.parametrize(
    ("arguments", "method", "keywords"),
    [
        (["examples", "--add", "a", "--remove", "b"], "examples", {"add": "a", "remove": "b"}),
        (["rules", "--second-reads", "0.5"], "rules", {"second_reads": 0.5}),
        (["rules", "--second-reads", "120"], "rules", {"second_reads": 120}),
        (["queue", "--pass-mark", "2"], "queue", {"pass_mark": 2}),
        (["goal", "--enlarge-holdout", "5"], "goal", {"enlarge_holdout": 5}),
    ],
)
def test_both_refuse_the_same_in_the_same_words_but_for_the_options_names(cli, arguments, method, keywords):
    cli.init()
    printed = cli(arguments[0], "ws", *arguments[1:], fails=True).err
    with pytest.raises(AnnotateError) as refusal:
        getattr(Workspace("ws").project(), method)(**keywords)
    message = str(refusal.value)
    for name in inspect.signature(getattr(Project, method)).parameters:
        message = message.replace(f"{name}=", as_flag(name))
    assert printed.strip() == f"Error: {message}"


def test_a_share_is_a_percentage_in_both(cli):
    cli.init()
    cli("rules", "ws", "--second-reads", 20)
    assert Workspace("ws").project().rules()["second_share"] == 0.2
    assert Workspace("ws").project().rules(second_reads=30)["second_share"] == 0.3


def test_a_warning_names_the_line_of_the_program(cli):
    cli.init_and_finish()
    project = Workspace("ws").project()
    with warnings.catch_warnings(record=True, action="always") as caught:
        project.predict({"late": "I want to kill myself."})
    assert {warning.filename for warning in caught} == {__file__}


def test_the_command_the_report_and_a_saved_model_name_the_release(cli):
    cli.init_and_finish()
    assert cli("--version").out == f"annotate {annotate.__version__}\n"
    assert f"Annotate {annotate.__version__}" in Workspace("ws").project().report()
    cli("save-model", "ws", "essays.model")
    assert (
        json.loads(zipfile.Path("essays.model", "annotate-model.json").read_text())["release"] == annotate.__version__
    )
