"""What does the standard cost, and does "ready" hold? python -m benchmarks.standard

Every project is rehearsed with `gp` and the defaults. Each is kept as it ends, so this resumes, and `--report`
prints what there is so far. Seeds under 1,000 were used to choose the constants.

So the figures rest on fresh draws, but not on fresh essays. Every read counts, those of flagged texts too. With no
second reads the bar is the assumed one. In the study "second reads", the first rater gives the scores, and the second
reads a tenth of the texts again. On prompt 3 some gross errors show in no prediction, so the machine seldom scores
anyone.
"""

import argparse
import json
from dataclasses import dataclass, replace
from functools import cache
from math import ceil
from unittest import mock

import numpy as np
import pandas as pd

from annotate.domain import STANDARD, Goal, Scale
from annotate.engine import sampling
from annotate.engine.metrics import qwk
from annotate.engine.planning import standard
from annotate.engine.planning.evidence import SecondReads
from annotate.files.corpora import Dataset
from annotate.simulation import rehearsal
from annotate.simulation.rehearsal import Cohort, Rehearsal, rehearse
from benchmarks import corpora
from benchmarks.plan import ESSAYS, FIRST_SEED, SHORT, cohort, redrawn

KEPT = corpora.CACHE / "standard.jsonl"
SECOND_SHARE, TOLERANCE = 0.1, 0.02


@dataclass(frozen=True)
class TwiceScored(Cohort):
    second: np.ndarray


class WithSecondReads(Rehearsal):
    """After each round, another person reads a share of what has been read."""

    read_twice = ()

    def _learn(self):
        cohort, once = self.cohort, np.setdiff1d(list(self.scores), self.read_twice).astype(int)
        wanted = ceil(SECOND_SHARE * len(self.scores)) - len(self.read_twice)
        self.read_twice += (*np.random.default_rng([cohort.learner.seed, len(once)]).permutation(once)[:wanted],)
        super()._learn()

    def _take_stock(self, raw, machine):
        super()._take_stock(raw, machine)
        cohort, rows = self.cohort, list(self.read_twice)
        seconds = SecondReads(np.argsort(cohort.rows)[rows].tolist(), (cohort.second - cohort.human)[rows].tolist())
        self.evidence = replace(self.evidence, traits=[replace(self.evidence.traits[0], second_reads=seconds)])


@cache
def with_two_raters(name):
    """The first rater gives the scores, and the second the second reads. Also returns the bar that they truly set."""
    kind, number = name.split("-")
    if kind == "asap":
        table, columns = corpora.asap(number), ["essay", "rater1_domain1", "rater2_domain1"]
    else:
        file = corpora.folder() / "short-answers" / f"item{number}.csv"
        table, columns = pd.read_csv(file, dtype=str, keep_default_na=False), ["EssayText", "Score1", "Score2"]
    texts, scores = table[columns[0]].tolist(), table[columns[1:]].to_numpy(int)
    first, second = (scores - scores.min()).T
    data = Dataset.of(name, texts, first.tolist(), Scale.parse(f"{scores.min()}-{scores.max()}"))
    order, _ = sampling.units(data.texts, 0, by_student=True)
    pool = TwiceScored(**vars(Cohort.of(data, cache=corpora.CACHE)), second=second[order])
    return pool, max(qwk(first, second) - standard.ALLOWANCE, standard.LOWEST_BAR)


def project(pool, seed, goal=STANDARD, bar=None):
    pool = redrawn(pool, seed)
    with mock.patch.object(rehearsal, "Rehearsal", WithSecondReads if isinstance(pool, TwiceScored) else Rehearsal):
        stages = list(rehearse(pool, goal))
    last, evidence = stages[-1], stages[-1].evidence
    share, reads = last.plan.share(goal), last.reads
    human, machine, is_left = (
        np.repeat(each, evidence.students)
        for each in (pool.human[pool.rows], evidence.traits[0].machine, evidence.is_left)
    )
    is_lowest = is_left & (machine == 0)
    forecasts = [[stage.reads + more for more in stage.plan.needs] for stage in stages[1:-1]]
    return {
        "reads": reads,
        "texts": len(pool.rows),
        "students": len(human),
        "flagged": int(pool.held.sum()),
        "agreement": last.truth.agreement,
        "bar": bar or share.people.bar(goal),
        "by machine": last.truth.by_machine,
        "differing": last.truth.differing,
        "far off": last.truth.far_off,
        "lowest": int(is_lowest.sum()),
        "right lowest": int((human[is_lowest] == 0).sum()),
        "covered": covers(last),
        "covered at first": covers(stages[1]),
        "spread": float(np.where(is_left, machine, human).std() / human.std()),
        "forecast held": float(np.mean([low <= reads <= high for low, _, high in forecasts])) if forecasts else None,
        "said to save little": bool(forecasts) and forecasts[0][1] >= len(pool.rows) / 2,
    }


def covers(stage):
    """Whether the range that the lead is given held the number of students who differ."""
    share = stage.plan.traits[0].share
    low, high = np.floor(share.differing.low * share.students), np.ceil(share.differing.high * share.students)
    return bool(low <= stage.truth.differing <= high)


def with_second_reads(name, seed):
    pool, bar = with_two_raters(name)
    return project(pool, seed, bar=bar)


CHEAP = [name for name in ESSAYS if name != "asap-3"]
COSTLY = ["asap-3", *SHORT]
# Each study: how many runs each corpus gets for every ten seeds, and one run.
STUDIES = {
    "default": (dict.fromkeys(CHEAP, 80) | dict.fromkeys(COSTLY, 10), lambda name, seed: project(cohort(name), seed)),
    "second reads": (dict.fromkeys(CHEAP, 5) | dict.fromkeys(COSTLY, 3), with_second_reads),
    "pool of 300": (dict.fromkeys(ESSAYS + SHORT, 3), lambda name, seed: project(cohort(name, 300), seed)),
    "differ 10": (
        dict.fromkeys(ESSAYS + SHORT, 1),
        lambda name, seed: project(cohort(name), seed, Goal(0, "differ", 0.1)),
    ),
}


def runs(seeds):
    """The studies advance together, so that a benchmark that is cut short has some of each."""
    for done in range(seeds):
        for study, (rates, _) in STUDIES.items():
            for name, rate in rates.items():
                for count in range(-(-done * rate // 10), -(-(done + 1) * rate // 10)):
                    yield study, name, FIRST_SEED + count


def summary(own):
    ready = own[own["by machine"] > 0]
    return pd.Series(
        {
            "projects": len(own),
            "ready": len(ready),
            "median reads": own["reads"].median(),
            "mean reads": own["reads"].mean(),
            "share read": (own["reads"] / own["texts"]).mean(),
            "flagged": own["flagged"].mean(),
            "agreement": ready["agreement"].mean(),
            "under the bar": (ready["agreement"] < ready["bar"] - TOLERANCE).sum(),
            "differ": ready["differing"].sum() / max(ready["by machine"].sum(), 1),
            "most of all differ": (own["differing"] / own["students"]).max(),
            "far off": ready["far off"].sum() / max(ready["by machine"].sum(), 1),
            "lowest": ready["lowest"].sum(),
            "right": ready["right lowest"].sum() / (ready["lowest"].sum() or np.nan),
            "covered": ready["covered"].mean(),
            "at first": own["covered at first"].mean(),
            "spread": own["spread"].mean(),
            "forecast": own["forecast held"].mean(),
            "saves little": own["said to save little"].mean(),
        }
    )


def kept():
    return [json.loads(line) for line in KEPT.read_text().splitlines()] if KEPT.exists() else []


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10, help="Default projects for each corpus that takes many reads.")
    parser.add_argument("--studies", nargs="+", choices=STUDIES, default=STUDIES)
    parser.add_argument("--corpora", nargs="+", choices=ESSAYS + SHORT, default=ESSAYS + SHORT)
    parser.add_argument("--report", action="store_true", help="Run nothing.")
    asked = parser.parse_args()
    KEPT.parent.mkdir(parents=True, exist_ok=True)
    finished = {(row["study"], row["corpus"], row["seed"]) for row in kept()}
    for study, name, seed in runs(0 if asked.report else asked.seeds):
        if study in asked.studies and name in asked.corpora and (study, name, seed) not in finished:
            row = {"study": study, "corpus": name, "seed": seed} | STUDIES[study][1](name, seed)
            with KEPT.open("a") as file:
                print(json.dumps(row), file=file)
    for study, rows in pd.DataFrame(kept()).groupby("study", sort=False):
        table = {name: summary(own) for name, own in rows.groupby("corpus")} | {"all": summary(rows)}
        print(study, pd.DataFrame(table).T.round(3).to_string(), "", sep="\n")
