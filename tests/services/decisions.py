"""A class whose essays and scores are made up, so that the machine does well on them but not perfectly."""

import numpy as np
import pandas as pd

import annotate
from tests.helpers import POINTS, TEXTS

SIZE = 400
RUBRIC = "".join(f'[[traits]]\nname = "{name}"\nscale = "0-4"\n' for name in ("Ideas", "Style", "Voice"))


def _class():
    """Each essay joins the halves of two demo essays of one score. No model can learn Voice, which is random."""
    rng, points, rows = np.random.default_rng(0), np.array(POINTS), {}
    while len(rows) < SIZE:
        first = rng.integers(len(points))
        one, two = (TEXTS[each].split() for each in (first, rng.choice(np.flatnonzero(points == points[first]))))
        words = [word for word in one[: len(one) // 2] + two[len(two) // 2 :] if rng.random() < 0.8]
        rows[" ".join(words)] = points[first]
    table = pd.DataFrame({"essay": list(rows), "Ideas": list(rows.values())})
    table["Style"] = table["Ideas"]
    table["score"] = (table["Ideas"] + rng.choice([-1, 0, 1], SIZE, p=[0.08, 0.84, 0.08])).clip(0, 4)
    table["Voice"] = (2 + rng.choice([-1, 0, 1], SIZE)).astype(int)
    table["school"] = np.where(np.arange(SIZE) % 4, "North", "South")
    return table.set_axis(pd.Index([f"s{number}" for number in range(SIZE)], name="essay_id"))


CLASS = _class()


def create(folder, with_traits=False):
    folder.mkdir(exist_ok=True)
    (folder / "rubric.toml").write_text(RUBRIC)
    scale = {"rubric": folder / "rubric.toml"} if with_traits else {"scale": "0-4"}
    project = annotate.Workspace(folder / "ws").create_project(CLASS[["essay", "school"]].reset_index(), **scale)
    project.flags(hold=False)
    return project


def score(project, ids, scorer="Ann", columns=("score",), table=CLASS):
    if len(ids):
        project.record(table.loc[list(ids), list(columns)].reset_index(), scorer=scorer, confirm=True)


def finish(project, **how):
    while len(ids := project.batch()["essay_id"]):
        score(project, ids, **how)
    return project


def exported(project):
    return project.export().set_index("essay_id")
