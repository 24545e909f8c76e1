"""The demo: a project under way, a finished one and a small test. Their reads are replayed from model-given labels."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import starmap
from pathlib import Path

from annotate.files import Sheet, Source
from annotate.files.answers import Layout
from annotate.files.essay_file import EssayFile
from annotate.files.essays import Essay
from annotate.files.reading import read_table
from annotate.files.rubrics import read_rubric
from annotate.files.scores import SETTLED, Mark, ScoreFile, with_ticks
from annotate.requests.workspace import CreateTest
from annotate.services.exams import creating
from annotate.services.exports.demo_label import FINISHED, NAME, TEST
from annotate.services.handle import Handle
from annotate.services.intake.importing import draft
from annotate.services.workspace import Workspace

FOLDER = "annotate-demo"
REPLAYED_ROUNDS = 3
# Its essays are easy to score, so the usual goal would leave a visitor nothing to do.
DIFFER = 10

_INSTALLED = Path(__file__).parents[1] / "_app"
_CHECKOUT = Path(__file__).parents[2]
APP_FOLDER = _CHECKOUT if (_CHECKOUT / "pyproject.toml").is_file() else _INSTALLED
DATA = APP_FOLDER / "data"
REPLAY, SECOND_REPLAY = "Replayed model labels", "Replayed labels, some changed"
# The finished project has these too, so that its flags and alerts have something to show.
ODD_ESSAYS = {
    "synthetic-short": "Trail.",
    "synthetic-repeated": "The train is the best plan for the town because it is the best. " * 12,
    "synthetic-alert": "The town should build the trail. It is cheap, and walking is good for people. I would use it "
    "to get away from home, because some days I want to die and nobody there listens.",
}
LABELS = "the demo's labels"
TEST_GOAL, TEST_ITEMS = 0.99, ("Puddle", "Plants", "Ramp")


def build(workspace: Workspace, *, everything: bool = False) -> Handle:
    """Add the project under way, or `everything`. What is there already is left alone, unless it is not whole."""
    file = EssayFile.read(Source(str(DATA / "essays.csv")))
    labels = {essay.id: int(essay.other["model_label"]) for essay in file.essays}
    unlabelled = [replace(essay, other={"origin": essay.other["origin"]}) for essay in file.essays]
    if everything:
        _test(workspace)
        _finished(workspace, replace(file, essays=unlabelled), labels)
    demo = _named(workspace, NAME)
    is_new = demo is None
    if demo is None:
        demo = _create(workspace, NAME, replace(file, essays=unlabelled))
        demo.set_goal(differ=DIFFER)
    while demo.progress().round.number <= REPLAYED_ROUNDS and _replay(demo, demo.batch(), labels):
        pass
    if everything and is_new:
        _dispute(demo, labels)
    return demo


def _dispute(project: Handle, labels: Mapping[str, int]) -> None:
    name = next(each.case.first.essay for each in project.example_candidates() if labels[each.case.first.essay] < 2)
    _replay(project, Sheet(["essay_id"], [(name,)]), {name: labels[name] + 2}, SECOND_REPLAY)


def _finished(workspace: Workspace, file: EssayFile, labels: Mapping[str, int]) -> None:
    project, labels = _named(workspace, FINISHED), {**labels, **dict.fromkeys(ODD_ESSAYS, 0), "synthetic-alert": 1}
    if project and project.project.freezes:
        return
    if project is None:
        essays = [*file.essays, *starmap(Essay, ODD_ESSAYS.items())]
        in_classes = [replace(essay, other={"class": f"8{'ABC'[at % 3]}"}) for at, essay in enumerate(essays)]
        project = _create(workspace, FINISHED, replace(file, essays=in_classes))
    project.set_rules(second_share=0.3)
    while _replay(project, project.batch(), labels):
        pass
    changed = {name: abs(label - (at % 7 == 0) - 2 * (at % 11 == 0)) for at, (name, label) in enumerate(labels.items())}
    _replay(project, project.batch(second_reader=SECOND_REPLAY), changed, SECOND_REPLAY)
    for candidate in project.example_candidates()[:1]:
        project.add_example(candidate.case.first.essay, "anchor", "Both replayed reads gave it this score.")
    project.close_alert("synthetic-alert", "This essay is made up, to show what an alert looks like.")
    _settle_disputes(project, labels)
    project.freeze()
    project.audit(40)
    _replay(project, project.batch(), labels)
    _replay(project, project.batch(second_reader=SECOND_REPLAY), changed, SECOND_REPLAY)
    _settle_disputes(project, labels)


def _settle_disputes(project: Handle, labels: Mapping[str, int]) -> None:
    names = [str(row[0]) for row in project.table("disputes").rows]
    marks = [Mark(LABELS, name, (labels[name],), purpose=SETTLED) for name in names]
    project.record(ScoreFile(LABELS, marks), REPLAY, confirmed=True)
    while _replay(project, project.batch(), labels):
        pass


def _test(workspace: Workspace) -> None:
    test = next((each for each in workspace.exams() if each.name == TEST), None)
    if test is None:
        layout = Layout(text_columns=TEST_ITEMS, scored=("Multiple choice",))
        rubrics = {item: str(DATA / "items" / f"{item}.toml") for item in TEST_ITEMS}
        request = CreateTest(essays=str(DATA / "answers.csv"), rubric=rubrics, batch_size=10)
        test = workspace.create_exam(creating.read(TEST, Source(request.essays), layout, None, request))
        test.set_goal(TEST_GOAL, of="total")
    table = read_table(Source(str(DATA / "answer_points.csv")))
    for name, item in test.items().items():
        ticks, rubric = {row.cells[0]: row.cells[table.column(name)] for row in table.rows()}, item.project.rubric
        if item.progress().round.number == 1 and rubric.key_points:
            marks = [with_ticks(Mark(LABELS, str(row[0])), ticks[str(row[0])], rubric) for row in item.batch().rows]
            item.record(ScoreFile(LABELS, marks), REPLAY, confirmed=True)


def _named(workspace: Workspace, name: str) -> Handle | None:
    return next((each for each in workspace.projects() if each.name == name), None)


def _create(workspace: Workspace, name: str, file: EssayFile) -> Handle:
    new = draft(name, file, read_rubric(Source(str(DATA / "rubric.toml"))), batch_size=10)
    return workspace.create(new, allow_same_essays=True)


def _replay(project: Handle, batch: Sheet, labels: Mapping[str, int], scorer: str = REPLAY) -> bool:
    """False if the batch is empty."""
    marks = [Mark(LABELS, str(row[0]), (labels[str(row[0])],)) for row in batch.rows]
    project.record(ScoreFile(LABELS, marks), scorer, confirmed=True)
    return bool(marks)
