"""The demo's test, and short cuts through its workflow."""

import warnings

import pandas as pd

import annotate
from tests.helpers import ROOT

ITEMS, CHOICE = ["Puddle", "Plants", "Ramp"], "Multiple choice"
SCALES = {"Puddle": "0-3", "Plants": "0-2", "Ramp": "0-3"}
ANSWERS = pd.read_csv(ROOT / "data" / "answers.csv", dtype=str, keep_default_na=False)
LABELS = pd.read_csv(ROOT / "data" / "answer_labels.csv").set_index("student_id")
POINTS = pd.read_csv(ROOT / "data" / "answer_points.csv", dtype=str, keep_default_na=False).set_index("student_id")
RUBRICS = {item: ROOT / "data" / "items" / f"{item}.toml" for item in ITEMS}
# One score in five is a point off, so that the machine is not nearly perfect.
NOISY = (LABELS - (LABELS.reset_index().index.to_numpy()[:, None] * [3, 7, 11] % 5 == 1)).abs()


def create(folder, answers=ANSWERS, name="Science", **options):
    usual = {"scale": SCALES, "text_columns": ITEMS, "scored_items": CHOICE, "batch_size": 10}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return annotate.Workspace(folder).create_test(answers, name=name, **usual | options)


def score_batch(test, labels=LABELS):
    """Returns the batch."""
    batch = test.batch()
    test.record(
        batch.assign(score=[labels.at[each] for each in zip(batch["essay_id"], batch["item"], strict=True)]),
        scorer="Ann",
    )
    return batch


def finish(test, labels=LABELS):
    """Returns the batches."""
    batches = []
    while len(batch := score_batch(test, labels)):
        batches.append(batch)
    return batches


def export(test):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return test.export().set_index("student_id")


def save_last_term(folder):
    """The model's file, of a test whose weights are not all 1."""
    test = create(folder / "fall", ANSWERS.head(30), weights={"Ramp": 3, CHOICE: 0.5})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        score_batch(test)
        test.save_model(folder / "fall.model")
    return folder / "fall.model"
