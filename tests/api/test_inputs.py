"""What a program may hand to the API."""

import inspect
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import annotate
from annotate import AnnotateError, Project, Workspace
from tests.helpers import DEMO, LABELS, TEXTS

FRAME = pd.DataFrame({"essay_id": [essay.id for essay in DEMO[:40]], "essay": TEXTS[:40]})
SCORED = FRAME.assign(score=FRAME["essay_id"].map(LABELS))
RUBRIC = 'total = "sum"\n[[traits]]\nname = "Ideas"\nscale = "0-4"\n[[traits]]\nname = "Style"\nscale = "0-4"\n'

pytestmark = pytest.mark.usefixtures("cli")


def by_hand(project, column="score"):
    return project.export().query("source == 'human'").set_index("essay_id")[column].dropna().to_dict()


def test_a_dataframe_goes_wherever_a_file_does():
    tables = {"essays": FRAME[:30], "late": FRAME[30:], "scored": SCORED, "some": SCORED[:20]}
    tables["both"] = SCORED.assign(machine=SCORED["score"].clip(1, 3))
    for name, table in tables.items():
        table.to_csv(f"{name}.csv", index=False)

    def results(folder, given):
        project = Workspace(folder).create_project(given["essays"], scale="0-4", scores=given["some"], batch_size=4)
        project.add(given["late"])
        project.record(given["scored"], scorer="Bob", confirm=True)
        found = [project.export(), project.predict(given["late"]), annotate.select(given["essays"], 3)]
        curves = annotate.simulate(given["scored"], f"{folder}-simulated", sizes=[10], runs=1, strategies="random")
        figures = annotate.evaluate(given["both"], machine="machine", human="score")
        return [table.to_csv() for table in found], [len(table) for table in curves.values()], figures

    assert results("frames", tables) == results("files", {name: f"{name}.csv" for name in tables})


HOLISTIC = {
    "dict": {"0": 1, "1": "3"},
    "numbers as ids": {0: 1.0, np.int64(1): np.float32(3)},
    "gaps": {0: np.int8(1), 1: [3], 2: None, 3: np.nan, 4: pd.NA, 5: ""},
    "dicts": {0: {"score": 1}, 1: pd.Series({"score": 3})},
    "series": pd.Series([1, 3]),
    "nullable series": pd.Series([3, 1, None], index=["1", "0", "2"], dtype="Int64"),
    "categories": pd.Series(["1", "3"], dtype="category"),
    "frame": pd.DataFrame({"score": [1, 3]}),
    "frame with essays": pd.DataFrame({"essay": TEXTS[:2], "score": [1, 3]}),
    "named index": pd.DataFrame({"score": [3, 1], "student_id": [7, 8]}, index=pd.Index([1, 0], name="essay_id")),
    "text index": pd.DataFrame({"score": [3, 1], "student_id": [7, 8], "valid": True}, index=["1", "0"]),
    "id column": pd.DataFrame({"essay_id": [1, 0], "score": [3, 1]}, index=[5, 9]),
    "id column and another index": pd.DataFrame({"essay_id": [1, 0], "score": [3, 1], "n": [5, 9]}).set_index("n"),
    "other headings": pd.DataFrame({"id": [1, 0], "Grade": [3, 1]}),
}


@pytest.mark.filterwarnings("ignore:Rows for essays")
@pytest.mark.parametrize("form", HOLISTIC)
def test_scores_in_any_form(form):
    essays = pd.DataFrame({"essay_id": range(12), "essay": TEXTS[:12]})
    project = Workspace("ws").create_project(essays, scale="0-4", seed=np.int64(1), holdout=np.int64(0))
    project.record(HOLISTIC[form], scorer="Ann")
    begun = Workspace("other").create_project(essays, scale="0-4", scores=HOLISTIC[form])
    assert by_hand(project) == by_hand(begun) == {"0": "1", "1": "3"}


@pytest.mark.parametrize(
    "scores",
    [
        {"a": [1, 3], "b": "off topic"},
        {"a": (1, 3.0), "b": ["off topic", None]},
        pd.Series({"a": {"Style": 3, "Ideas": 1}, "b": {"Ideas": "off topic"}}),
        pd.DataFrame({"Style": [3, None], "Ideas": [1, "off topic"], "paid": True}, index=["a", "b"]),
    ],
)
def test_traits_in_any_form(scores):
    Path("rubric.toml").write_text(RUBRIC)
    project = Workspace("ws").create_project(pd.DataFrame({"id": [*"abc"], "essay": TEXTS[:3]}), rubric="rubric.toml")
    project.record(scores, scorer="Ann")
    found = [by_hand(project, column) for column in ("Ideas", "Style", "condition_code")]
    assert found == [{"a": "1"}, {"a": "3"}, {"b": "off topic"}]


NONSENSE = [
    *(None, object(), True, -1, 10**30, float("nan"), "", "no/such/file.csv", "a\0b", "\ud800", b"\xff", Path()),
    *([], [[1]], {"a": {"b": []}}, pd.Series([1, 2]), pd.DataFrame(), pd.DataFrame([[1, [2]]], columns=["a", "a"])),
]
GOOD = {
    "essays": FRAME[:6],
    "scores": {DEMO[0].id: 1},
    "scorer": "Ann",
    "essay_id": DEMO[1].id,
    "score": 2,
    "reason": "An appeal.",
    "upload": 99,
    "name": "Bob",
    "file": "backup.db",
    "n": 2,
    "machine": "score",
    "human": "score",
}
# Nonsense in these would be taken for an address or a number of processes.
NOT_TRIED = {"self", "scheduler", "jobs"}


NOT_OPERATIONS = ("serve", "demo", "restore", "items", "item", "projects", "tests")


def methods_of(owner):
    return [name for name in dir(owner) if not name.startswith("_") and name not in NOT_OPERATIONS]


def escapes(function, **good):
    """Each argument in turn is nonsense. It may be taken, or refused with AnnotateError."""
    parameters = inspect.signature(function).parameters
    needed = {name: GOOD.get(name) for name, each in parameters.items() if each.default is each.empty} | good
    for name in sorted(parameters.keys() - NOT_TRIED):
        for nonsense in NONSENSE:
            try:
                with suppress(AnnotateError), warnings.catch_warnings(action="ignore"):
                    function(**needed | {name: nonsense})
            except Exception as error:
                yield f"{function.__name__}({name}={nonsense!a:.30}): {error!a:.150}"
    with pytest.raises(TypeError if function is Workspace else AnnotateError):
        function(**needed, no_such_option=1)


def test_bad_input_raises_only_our_error():
    workspace = Workspace("ws")
    project = workspace.create_project(FRAME[:24], scale="0-4", scores=SCORED[:12], batch_size=2)
    found = [each for name in methods_of(Project) for each in escapes(getattr(project, name))]
    for name in methods_of(Workspace):
        found += escapes(getattr(workspace, name), **({"scale": "0-4"} if name == "create_project" else {}))
    found += [*escapes(Workspace), *escapes(annotate.select), *escapes(annotate.evaluate, scores=SCORED)]
    assert not found, "\n".join(found)
    project.delete(open_alerts=len(project.alerts()))
    with pytest.raises(AnnotateError):
        project.export()
