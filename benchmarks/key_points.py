"""What ticks are worth: python -m benchmarks.key_points CORPORA [qwk | reads | speed]

The ticks of the first 500 answers to ASAP-SAS items 1 and 5 are model-labelled. The scores are people's.
"""

import sys
import tempfile
import time
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import annotate
from annotate.domain import Rubric, Scale, Ticks, Trait
from annotate.engine.features.texts import Texts
from annotate.engine.learner import Learner
from annotate.engine.metrics import qwk
from annotate.engine.models.signals.key_points import Ticked
from annotate.files import Source
from annotate.files.key_points import from_lines
from annotate.files.rubrics import rubric_toml
from annotate.services.workspace import Workspace
from annotate.store import Store

BY_TOTAL = {1: (0, 1, 2, 3), 5: (0, 1, 1, 2, 3)}
SPLITS, SEEDS, STUDENTS = 10, 6, 10_000


def item(corpora, number):
    """All its answers, those with ticks first, and its trait with the marking guide's key points."""
    folder = Path(corpora) / "short-answers"
    ticks = pd.read_csv(folder / f"item{number}_points.csv", dtype={"model_points": str}).fillna({"model_points": "0"})
    table = pd.read_csv(folder / f"item{number}.csv").merge(ticks[["Id", "model_points"]], how="left")
    guide = (folder / f"item{number}.txt").read_text().split("[Key Elements]:")[1].split("[Marking")[0]
    trait = Trait(Scale.parse("0-3"), key_points=tuple(from_lines(guide)), by_total=BY_TOTAL[number])
    return table.sort_values("model_points", key=pd.isna, kind="stable"), Rubric((trait,)).with_ids(0).traits[0]


def gains(corpora):
    """On 300 of the 500, and on the item's later answers, on which nothing was tuned."""
    rows = []
    for number in BY_TOTAL:
        table, trait = item(corpora, number)
        texts, human = list(table["EssayText"]), table["Score1"].to_numpy()
        learner, pool, later = Learner.over(texts[:500], 4, 0), Texts(texts[:500]), Texts(texts[500:])
        has = [frozenset(map(int, cell.split())) - {0} for cell in table["model_points"][:500]]
        every = frozenset(point.id for point in trait.key_points)
        for size, seed in ((size, seed) for size in (50, 100) for seed in range(100, 100 + SPLITS)):
            order = np.random.default_rng(seed).permutation(500)
            read, unseen = order[:size].tolist(), order[200:]
            ticks = {int(pool.digests[row]): Ticks(has[row], every) for row in read}
            ways = {"scores": [], "and wording": [Ticked(0, trait, {})], "and ticks": [Ticked(0, trait, ticks)]}
            for way, signals in ways.items():
                model = learner.with_signals(signals).fit("gp", {row: int(human[row]) for row in read})
                points = model.predict(pool).points
                row = {"item": number, "scores": size, "from": way, "QWK": qwk(human[unseen], points[unseen])}
                row["on later answers"] = qwk(human[500:], model.predict(later).points)
                if model.finder:
                    found = model.finder.found(pool, points)
                    row["found points that are ticked"] = np.mean([p.id in has[at] for at in unseen for p in found[at]])
                rows.append(row)
    print(pd.DataFrame(rows).groupby(["scores", "item", "from"], sort=False).mean().round(3).to_string())


def one_project(table, trait, seed, with_ticks):
    """A live project, until it is ready."""
    with tempfile.TemporaryDirectory() as folder:
        rubric = Path(folder) / "rubric.toml"
        rubric.write_text(rubric_toml(Rubric((trait if with_ticks else replace(trait, key_points=(), by_total=()),))))
        essays = table.rename(columns={"EssayText": "essay"})[["essay"]].reset_index(names="essay_id")
        project, reads = annotate.Workspace(Path(folder) / "ws").create_project(essays, rubric=rubric, seed=seed), 0
        given = table.rename(columns={"Score1": "score", "model_points": "points"})[
            ["score", "points"][: 1 + with_ticks]
        ]
        while len(ids := project.batch()["essay_id"]):
            project.record(given.loc[ids].reset_index(names="essay_id"), scorer="Ann", confirm=True)
            reads += len(ids)
        scores = project.export().set_index("essay_id").query("source == 'machine'")["score"].astype(int)
    gaps = scores - table.loc[scores.index, "Score1"]
    return {"reads": reads, "machine's agreement": 1 - (gaps**2).mean() / (2 * table["Score1"].var())}


def reads(corpora):
    rows = []
    for number in BY_TOTAL:
        table, trait = item(corpora, number)
        table = table.head(500).astype({"Id": str}).set_index("Id")
        for seed, with_ticks in ((seed, with_ticks) for seed in range(SEEDS) for with_ticks in (False, True)):
            rows.append({"item": number, "ticks": with_ticks, **one_project(table, trait, seed, with_ticks)})
            print(rows[-1], file=sys.stderr)
    print(pd.DataFrame(rows).groupby(["item", "ticks"]).mean().round(3))


def speed(corpora):
    """Every student has a read with ticks. The preview and the change are each timed, as a page makes them."""
    table, trait = item(corpora, 1)
    table = table.head(500).sample(STUDENTS, replace=True, random_state=0, ignore_index=True)
    ids = [f"s{at}" for at in range(STUDENTS)]
    with tempfile.TemporaryDirectory() as folder:
        (rubric := Path(folder) / "rubric.toml").write_text(rubric_toml(Rubric((trait,))))
        essays = pd.DataFrame({"essay_id": ids, "essay": table["EssayText"] + " " + ids})
        annotate.Workspace(Path(folder) / "ws").create_project(essays, rubric=rubric)
        project = Workspace(Store(Path(folder) / "ws"), "Lead").project()
        pd.DataFrame({"essay_id": ids, "points": table["model_points"]}).to_csv(
            ticks := Path(folder) / "ticks.csv", index=False
        )
        project.record(project.read_scores(Source(str(ticks))), "Ann", confirmed=True)
        began = time.perf_counter()
        try:
            project.change_key_point(1, worth="2")
        except annotate.Unconfirmed as question:
            shown = time.perf_counter()
            question.go_ahead()
            print(f"{len(question.rows) - 1:,} of {STUDENTS:,} students move.")
            print(f"The preview takes {shown - began:.2f} s, and the change {time.perf_counter() - shown:.2f} s.")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {"qwk": gains, "reads": reads, "speed": speed}
    for name in sys.argv[2:] or parts:
        parts[name](sys.argv[1])
