"""Real raters' scores, replayed through live projects from import to export.

python -m benchmarks.replay_raters [--seeds 3] [--scores 100]
"""

import argparse
import tempfile
from dataclasses import replace

import pandas as pd

from annotate.domain import Rubric, Scale, Trait
from annotate.engine.metrics import qwk
from annotate.files.essay_file import EssayFile
from annotate.files.essays import Essay
from annotate.files.scores import parse_mark
from annotate.services import worker
from annotate.services.exports import grades
from annotate.services.intake import importing
from annotate.services.training import predictions
from annotate.services.workspace import Workspace
from annotate.store import Store
from benchmarks import corpora
from tests.helpers import handle_of, record_marks

ONE_RATERS_SCALE = {1: "1-6", 3: "0-3", 5: "0-4", 6: "0-4", 7: "0-15"}
ASAP_TRAITS = ("Ideas", "Organization", "Style", "Conventions")
ELLIPSE_TRAITS = ("Cohesion", "Syntax", "Vocabulary", "Phraseology", "Grammar", "Conventions")


def start(store, name, table, rubric, resolution, seed=0):
    essays = list(map(Essay, table["essay_id"], table["essay"]))
    draft = importing.draft(name, EssayFile(name, essays), rubric, holdout=100, seed=seed)
    handle = Workspace(store, "Lead").create(draft, allow_same_essays=True)
    handle.set_rules(resolution=resolution)
    return handle.project


def replay(store, project, scores, scorer):
    """`scores` has a column for each trait, and is indexed by essay id."""
    marks = [parse_mark("replay", name, row, project.rubric) for name, *row in scores.itertuples()]
    record_marks(store, project, marks, scorer)


def double_scored(store, prompt, table):
    """Both raters read every essay. Prompts 1 and 7 are resolved by sum, as ASAP did."""
    rule = "sum" if prompt in (1, 7) else "first"
    project = start(store, f"Prompt {prompt}", table, Rubric.holistic(ONE_RATERS_SCALE[prompt]), rule)
    for rater in ("rater1", "rater2"):
        replay(store, project, table.set_index("essay_id")[[f"{rater}_domain1"]], rater)
    return project


def by_traits(store, name, table, rubric, raters, training_scores, seed):
    """Rounds of the default size. Returns each trait's QWK on the essays that nobody read, flagged or not."""
    project = start(store, f"{name} {seed}", table, rubric, "sum" if len(raters) == 2 else "first", seed)
    known = [table.set_index("essay_id")[columns] for columns in raters]
    worker.work_alone(store, project.id)
    for _ in range(training_scores // project.settings.batch_size):
        ids = [row[0] for row in handle_of(store, project).batch().rows]
        for number, scores in enumerate(known):
            replay(store, project, scores.loc[ids], f"Rater {number + 1}")
        worker.work_alone(store, project.id)
    predictions.score_all(store, project.id)
    sheet = grades.sheet(store, project)
    found = pd.DataFrame(sheet.rows, columns=sheet.columns).query("source != 'human'").set_index("essay_id")
    human = sum(scores.loc[found.index].astype(float).to_numpy() for scores in known)
    figures = {
        trait: qwk(human[:, at], found[f"machine_{trait}"].astype(float)) for at, trait in enumerate(rubric.columns)
    }
    total = human.sum(axis=1) if rubric.total == "sum" else human.mean(axis=1)
    return figures | {"Total": qwk(total, found["machine_score"].astype(float))}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--scores", type=int, default=100)
    options = parser.parse_args()
    ellipse = pd.read_csv(corpora.folder() / "ellipse" / "essays.csv", dtype=str)
    ellipse = ellipse.rename(columns={"text_id_kaggle": "essay_id", "full_text": "essay"})
    four = Rubric(tuple(Trait(Scale.parse("0-3"), name) for name in ASAP_TRAITS), total="sum")
    halves = Scale.of(f"{point / 2:g}" for point in range(2, 11))
    six = replace(four, traits=tuple(Trait(halves, name) for name in ELLIPSE_TRAITS), total="mean")
    asap_columns = [[f"rater{rater}_trait{trait}" for trait in range(1, 5)] for rater in (1, 2)]
    with tempfile.TemporaryDirectory() as folder:
        workspace = Store(folder, create=True)
        for number in ONE_RATERS_SCALE:
            team = handle_of(workspace, double_scored(workspace, number, corpora.asap(number))).team()
            print(
                f"Prompt {number}: QWK between the raters {team.between['Overall'].qwk.text('{:.3f}')}", *team.warnings
            )
        for case in (
            ("ASAP 7", corpora.asap(7), four, asap_columns),
            ("ELLIPSE", ellipse, six, [list(ELLIPSE_TRAITS)]),
        ):
            runs = pd.DataFrame([by_traits(workspace, *case, options.scores, seed) for seed in range(options.seeds)])
            print(f"\n{case[0]}\n{runs.agg(['mean', 'min', 'max']).round(3).to_string()}")
