"""A project and a test with the settings that users get, after one round or at their goal. Each is made once."""

import shutil
import tempfile
import warnings
from functools import cache
from pathlib import Path

import pandas as pd

import annotate
from tests.helpers import DEMO, LABEL_OF_TEXT
from tests.services.exams import science

FOLDER = tempfile.TemporaryDirectory()
HARM = "I want to die."
_ROWS = [
    (row.student_id, {"Puddle": row.Puddle, "Plants": row.Plants})
    for row in science.ANSWERS.itertuples()
    if row.Puddle and row.Plants
]
_LABELS = {text: int(science.LABELS.at[name, item]) for name, texts in _ROWS for item, text in texts.items()}


class Essays:
    """A project of 130 essays, two of them alike, and one that may disclose harm."""

    items = ("",)
    first = (
        *((essay.id, {"": essay.text}) for essay in DEMO[:128]),
        ("twin", {"": DEMO[0].text}),
        ("sad", {"": f"{DEMO[128].text} {HARM}"}),
    )
    spare = tuple((essay.id, {"": essay.text}) for essay in DEMO[130:200])
    labels = LABEL_OF_TEXT

    @classmethod
    def table(cls, students):
        return pd.DataFrame([(name, texts[""]) for name, texts in students], columns=["essay_id", "essay"])

    @classmethod
    def create(cls, folder):
        annotate.Workspace(folder).create_project(cls.table(cls.first), scale="0-4")

    @classmethod
    def open(cls, folder):
        project = annotate.Workspace(folder).project()
        return project, {"": project}


class Answers:
    """A test of two items, for 200 students."""

    items = ("Puddle", "Plants")
    first = (*_ROWS[:199], ("sad", {"Puddle": HARM, "Plants": _ROWS[0][1]["Plants"]}))
    spare, labels = _ROWS[200:], _LABELS

    @classmethod
    def table(cls, students):
        return pd.DataFrame([{"student_id": name, **texts} for name, texts in students])

    @classmethod
    def create(cls, folder):
        scales = {item: science.SCALES[item] for item in cls.items}
        annotate.Workspace(folder).create_test(cls.table(cls.first), name="Quiz", scale=scales, text_columns=cls.items)

    @classmethod
    def open(cls, folder):
        test = annotate.Workspace(folder).test()
        return test, {item: test.item(item) for item in cls.items}


@cache
def _made(work, is_ready):
    """A workspace after one round, or at its goal, and who gave each text which score."""
    folder, said = Path(FOLDER.name, f"{work.__name__}-{is_ready}"), {}
    work.create(folder)
    whole, items = work.open(folder)
    while not said or (is_ready and len(whole.batch())):
        for item, project in items.items():
            batch = project.batch()
            scores = [work.labels.get(text, 1) for text in batch["essay"]]
            upload = project.record(batch.assign(score=scores), scorer="Ann").upload
            said |= {
                (item, text): ("Ann", str(score), upload) for text, score in zip(batch["essay"], scores, strict=True)
            }
    assert not is_ready or all("machine" in set(project.export()["source"]) for project in items.values())
    whole._handle.store.scrub()  # So that one file holds it all.
    return folder, said


def copy(work, folder, is_ready=True):
    """The project or test, its items by name, and who gave each text which score, in which upload."""
    with warnings.catch_warnings(action="ignore"):
        source, said = _made(work, is_ready)
    shutil.copy(source / "annotate.db", folder)
    return *work.open(folder), dict(said)
