"""What ticks are worth: python -m benchmarks.key_points CORPORA [qwk | reads | speed]

The ticks of the first 500 answers to ASAP-SAS items 1 and 5 are model-labelled. The scores are people's.

No public set has a person's ticks. A small entailment model, cross-encoder/nli-deberta-v3-xsmall, adds next to
nothing beside the ticks and takes minutes for each item, which is why Annotate uses none.
"""

import sys
import tempfile
import time
import warnings
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import annotate
from annotate.domain import STANDARD, Rubric, Scale, Ticks, Trait
from annotate.engine.features.texts import Texts
from annotate.engine.learner import DEFAULT_BATCH_SIZE, DEFAULT_MODEL, DEFAULT_STRATEGY, Learner
from annotate.engine.metrics import qwk
from annotate.engine.models.signals.key_points import Ticked
from annotate.files import Source
from annotate.files.corpora import Dataset
from annotate.files.key_points import from_lines
from annotate.files.rubrics import rubric_toml
from annotate.services.workspace import Workspace
from annotate.simulation.rehearsal import Cohort, Rehearsal, Truth
from annotate.store import Store

BY_TOTAL = {1: (0, 1, 2, 3), 5: (0, 1, 1, 2, 3)}
SPLITS, SEEDS, STUDENTS = 10, {1: 6, 5: 16}, 10_000


def item(corpora, number):
    """All its answers, those with ticks first, and its trait with the marking guide's key points."""
    folder = Path(corpora) / "short-answers"
    ticks = pd.read_csv(folder / f"item{number}_points.csv", dtype={"model_points": str}).fillna({"model_points": "0"})
    table = pd.read_csv(folder / f"item{number}.csv").merge(ticks[["Id", "model_points"]], how="left")
    guide = (folder / f"item{number}.txt").read_text().split("[Key Elements]:")[1].split("[Marking")[0]
    trait = Trait(Scale.parse("0-3"), key_points=tuple(from_lines(guide)), by_total=BY_TOTAL[number])
    return table.sort_values("model_points", key=pd.isna, kind="stable"), Rubric((trait,)).with_ids(0).traits[0]


def numbers_in(cell):
    return frozenset(map(int, cell.split())) - {0}


def gains(corpora):
    """On 300 of the 500, and on the item's later answers, on which nothing was tuned."""
    rows = []
    for number in BY_TOTAL:
        table, trait = item(corpora, number)
        texts, human = list(table["EssayText"]), table["Score1"].to_numpy()
        learner, pool, later = Learner.over(texts[:500], 4, 0), Texts(texts[:500]), Texts(texts[500:])
        has = list(map(numbers_in, table["model_points"][:500]))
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


class Ticking(Rehearsal):
    """Its scorer ticks too. `has` is by text."""

    def __init__(self, cohort, trait, has):
        every = frozenset(point.id for point in trait.key_points)
        self.trait, self.ticks = trait, [Ticks(has[text], every) for text in cohort.texts]
        self.digests = Texts(cohort.texts).digests.tolist()
        super().__init__(cohort, DEFAULT_MODEL, DEFAULT_STRATEGY)

    def _learn(self):
        ticked = Ticked(0, self.trait, {self.digests[row]: self.ticks[row] for row in self.scores})
        self.cohort = replace(self.cohort, learner=self.cohort.learner.with_signals([ticked]))
        super()._learn()

    def _take_stock(self, raw, machine):
        super()._take_stock(raw, machine)
        if self.fitted:
            earned = self.fitted.finder.earned(self.cohort.learner.working_set(self.scores)[1])
            self.evidence = replace(self.evidence, traits=[replace(self.evidence.traits[0], by_key_points=earned)])


def reads(corpora):
    """The plan is rehearsed until it is ready. Flagged answers count as read."""
    rows = []
    for number in BY_TOTAL:
        table, trait = item(corpora, number)
        texts, human = list(table["EssayText"][:500]), list(table["Score1"][:500])
        has = dict(zip(texts, map(numbers_in, table["model_points"][:500]), strict=True))
        for seed, with_ticks in product(range(1000, 1000 + SEEDS[number]), (False, True)):
            cohort = Cohort.of(Dataset.of("", texts, human, trait.scale), seed)
            project = Ticking(cohort, trait, has) if with_ticks else Rehearsal(cohort, DEFAULT_MODEL, DEFAULT_STRATEGY)
            while not (planned := project.plan(STANDARD, DEFAULT_BATCH_SIZE)).is_ready and planned.round.size:
                project.read(planned.round)
            truth = Truth.of(project.evidence, cohort.human[cohort.rows])
            rows.append(
                {"item": number, "ticks": with_ticks, "reads": 500 - truth.by_machine, "truth": truth.agreement}
            )
    table = pd.DataFrame(rows).astype({"truth": float}).groupby(["item", "ticks"])
    print(table.agg({"reads": ["size", "mean", "median"], "truth": ["count", "min"]}).round(2))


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
