"""Keep a saved model of the current format, and what it answers: python -m tests.formats.make_saved

Run this once, in the commit that adds a format. The files of released formats never change.
"""

import tempfile
import warnings
from pathlib import Path

import pandas as pd

import annotate
from annotate.services.training import saved_model
from tests.helpers import POINTS, TEXTS
from tests.services.exams.science import ANSWERS

FOLDER = Path(__file__).parent / "saved"
ODD = ["", "No.", TEXTS[0] + " So there.", TEXTS[250] * 3, " ".join(ANSWERS["Puddle"][:6]), "Größe zählt nicht. " * 20]
NEW = pd.DataFrame({"essay": [*TEXTS[240:250], TEXTS[1], *ODD], "prompt": "Trail", "vendor": 20})
PADDED = f"{TEXTS[251]} " + (
    "There are many different perspectives to consider, and each of them has its own merits. Throughout history, "
    "thoughtful individuals have wrestled with questions of exactly this kind. Consequently, we should reflect deeply "
    "before arriving at any definite conclusion. Ultimately, understanding the bigger picture requires an open mind "
    "and considerable effort. Furthermore, one must recognize that the implications are both significant and lasting."
)


def new_essays(version):
    if version == 1:
        return NEW
    return pd.concat([NEW, NEW[:1].assign(essay=PADDED)], ignore_index=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    FOLDER.mkdir(exist_ok=True)
    table = pd.DataFrame({"essay": TEXTS[:60], "prompt": "Trail", "vendor": [10 * each for each in POINTS[:60]]})
    with tempfile.TemporaryDirectory() as scratch:
        earlier = pd.DataFrame({"essay": TEXTS[60:90], "score": POINTS[60:90]})
        options = {"scale": "0-4", "task_column": "prompt", "signals": "vendor", "start_from": earlier}
        project = annotate.Workspace(scratch).create_project(table, **options)
        project.points(add=["Says what the trail would cost.", "Speaks of the train."])
        for_id = {name: (POINTS[int(name) - 1], TEXTS[int(name) - 1]) for name in project.batch()["essay_id"]}
        ticks = {name: [1] * ("cost" in text) + [2] * ("train" in text) for name, (_, text) in for_id.items()}
        project.record({name: {"score": for_id[name][0], "points": ticks[name]} for name in ticks}, scorer="Ann")
        project.save_model(FOLDER / f"{saved_model.FORMAT}.model")
    found = annotate.predict(FOLDER / f"{saved_model.FORMAT}.model", new_essays(saved_model.FORMAT))
    found.to_csv(FOLDER / f"{saved_model.FORMAT}.csv", index=False)
