"""The acceptance report on ELLIPSE's overall score, with subgroups: python -m benchmarks.subgroups"""

import tempfile

import pandas as pd

import annotate
from annotate.engine.acceptance import tables
from annotate.store import Store
from benchmarks import corpora
from tests.helpers import handle_of

ID, SCALE, GROUPS = "text_id_kaggle", "1,1.5,2,2.5,3,3.5,4,4.5,5", ["gender", "race_ethnicity", "SES"]

if __name__ == "__main__":
    known = pd.read_csv(file := corpora.folder() / "ellipse" / "essays.csv", dtype=str).set_index(ID)["Overall"]
    with tempfile.TemporaryDirectory() as folder:
        project = annotate.Workspace(folder).create_project(
            file, scale=SCALE, id_column=ID, text_column="full_text", batch_size=50, holdout=100
        )
        for _ in range(3):
            project.record(known[project.batch()["essay_id"]], scorer="Replay")
        project.freeze()
        project.audit(500)
        project.record(known[project.batch()["essay_id"]], scorer="Replay")
        [section] = handle_of(Store(folder), 1).report(GROUPS).sections
    for name, figures in {"Figure": section.main, **section.subgroups()}.items():
        print(tables.readable(figures, name).to_string(index=False), end="\n\n")
