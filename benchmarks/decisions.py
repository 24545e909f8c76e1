"""Do pass marks hold, and is a harsh scorer caught? python -m benchmarks.decisions [--seeds 10] [--report]

Every project is rehearsed with `gp` and the defaults, on at most 1,000 texts. Each is kept as it ends, so this resumes.
Seeds under 2,000 were used to choose the constants.

The teams are made up. Each of their reads is the score that one of the corpus's raters gave, and a second read is
another rater's. The harsh scorer takes a point off half of those, as far as the scale allows.
"""

import argparse
import json
from dataclasses import replace
from functools import cache
from math import ceil

import numpy as np
import pandas as pd

from annotate.domain import STANDARD, Goal, PassMarks, Scale
from annotate.engine import sampling, scorers
from annotate.engine.learner import DEFAULT_MODEL, DEFAULT_STRATEGY
from annotate.engine.metrics import share_interval
from annotate.engine.planning.quality import Audited
from annotate.files.corpora import Dataset
from annotate.simulation.rehearsal import Cohort, Rehearsal, rehearse
from benchmarks import corpora, groups
from benchmarks.plan import BATCH, FIRST_SEED, cohort, redrawn

KEPT = corpora.CACHE / "decisions.jsonl"
SIZE, AUDIT, TEAM, HARSH, SECOND_SHARE = 1000, 200, 5, 0, 0.1
FAILING = (0.2, 0.35, 0.5, 0.8)
ESSAYS = ("asap-1", "asap-5", "asap-6", "asap-7")


@cache
def rated(name):
    """The cohort, and a column of scores for each rater."""
    kind, number = name.split("-")
    if kind == "asap":
        table = corpora.asap(number).sample(SIZE, random_state=FIRST_SEED)
        texts, scores = table["essay"].tolist(), table[["rater1_domain1", "rater2_domain1"]].to_numpy(int)
    else:
        table = groups.questions(corpora.folder()).get_group(int(number))
        texts, scores = table["answer"].tolist(), table[["G1", "G2", "G3"]].to_numpy(int)
    scores -= scores.min()
    data = Dataset.of(name, texts, scores[:, 0].tolist(), Scale.parse(f"0-{scores.max()}"))
    return Cohort.of(data, cache=corpora.CACHE), scores[sampling.units(data.texts, 0, by_student=True)[0]]


def wrong_in(stage, human, cut):
    evidence = stage.evidence
    return int(evidence.weights * evidence.is_left @ ((human >= cut) != (evidence.traits[0].machine >= cut)))


def with_a_pass_mark(name, seed):
    pool = redrawn(rated(name)[0] if name.startswith("powergrading") else cohort(name, SIZE), seed)
    human = pool.human[pool.rows]
    cut = max(int(np.quantile(human, FAILING[seed % len(FAILING)])), 1)
    goal = replace(STANDARD, decisions=PassMarks((str(cut),)))
    *_, last = stages = list(rehearse(pool, goal, starts=[cut]))
    wrong, evidence = wrong_in(last, human, cut), last.evidence
    covered = [s.plan.wrong.students.low <= wrong_in(s, human, cut) <= s.plan.wrong.students.high for s in stages[1:]]
    drawn = np.random.default_rng(seed).permutation(np.flatnonzero(evidence.is_left))[:AUDIT]
    machine, share = evidence.traits[0].machine[drawn], last.plan.share(goal)
    audited, moved = Audited.of(machine - human[drawn], share, goal), (machine >= cut) != (human[drawn] >= cut)
    fails = audited and (
        audited.overturns or last.plan.wrong.is_overturned_by(share_interval(moved), share.students, 0.03)
    )
    by_qwk = None
    if seed % 3 == 0:
        by_qwk = next(s.reads for s in rehearse(pool, Goal(0.999)) if s.reads and wrong_in(s, human, cut) <= wrong)
    return {
        "reads": last.reads,
        "by machine": share.students,
        "wrong": wrong / evidence.weights.sum(),
        "covered": covered[-1],
        "covered at first": covered[0],
        "audit fails": None if audited is None else bool(fails),
        "reads by QWK": by_qwk,
    }


def with_a_team(name, seed, is_harsh):
    """Whoever is named is withdrawn, and the others read their essays again."""
    (pool, raters), rng = rated(name), np.random.default_rng([seed, 3])
    size, fair = len(raters), rng.permuted(raters, axis=1)[:, :2]
    people = rng.permuted(np.tile(np.arange(TEAM), (size, 1)), axis=1)[:, :2]
    if name.startswith("powergrading"):  # Three real graders, each with their own habits.
        people = rng.permuted(np.tile(np.arange(3), (size, 1)), axis=1)[:, :2]
        fair = np.take_along_axis(raters, people, axis=1)
    is_theirs = people[:, 0] == HARSH
    given = np.maximum(fair - (people == HARSH) * is_harsh * (rng.random(fair.shape) < 0.5), 0)
    pool = replace(redrawn(pool, seed), human=given[:, 0].copy())
    project, twice, named_at = Rehearsal(pool, DEFAULT_MODEL, DEFAULT_STRATEGY), [], None
    while (planned := project.plan(STANDARD, BATCH)).round.size:
        project.read(planned.round)
        read = np.array(list(project.scores))
        twice += rng.permutation(np.setdiff1d(read, twice))[: ceil(SECOND_SHARE * len(read)) - len(twice)].tolist()
        rows, turn = np.append(read, twice).astype(int), np.repeat([0, 1], [len(read), len(twice)])
        expected = np.where(pool.held, np.nan, project.evidence.traits[0].raw[np.argsort(pool.rows)])
        habits = scorers.Team(scorers.Reads(rows, people[rows, turn], given[rows, turn], expected[rows])).habits()
        if named := [person for person, habit in habits.items() if habit.finding]:
            named_at = len(read)
            break
    harsh_read = [row for row in project.scores if is_theirs[row]]
    delivered = fair[:, 1] if named_at and HARSH in named else given[:, 0]
    return {
        "reads": len(project.scores),
        "named": named_at is not None,
        "their error": float(np.mean((delivered - raters.mean(axis=1))[harsh_read])),
    }


GRADED = [f"powergrading-{number}" for number in (3, 7, 13, 20)]
STUDIES = {
    "pass mark": ([*ESSAYS, "short-5", *GRADED[2:]], with_a_pass_mark),
    "harsh scorer": (ESSAYS[:3], lambda name, seed: with_a_team(name, seed, True)),
    "sound team": ([*ESSAYS[:3], *GRADED], lambda name, seed: with_a_team(name, seed, False)),
}


def summary(own):
    own = own.dropna(axis=1, how="all")
    found = {"projects": len(own), "reads": own["reads"].mean()}
    if "named" in own:
        return found | {"named": own["named"].sum(), "their error": own["their error"].mean()}
    ready, compared = own[own["by machine"] > 0], own.reindex(columns=["reads", "reads by QWK"]).dropna()
    return found | {
        "ready": len(ready),
        "wrong": ready["wrong"].mean(),
        "over 4%": (ready["wrong"] > 0.04).sum(),
        "covered": ready["covered"].sum(),
        "at first": own["covered at first"].sum(),
        "audited": own.get("audit fails", pd.Series()).count(),
        "fail": own.get("audit fails", pd.Series()).sum(),
        "compared": len(compared),
        "fewer reads": 1 - compared["reads"].sum() / max(compared["reads by QWK"].sum(), 1),
    }


def kept():
    return [json.loads(line) for line in KEPT.read_text().splitlines()] if KEPT.exists() else []


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10, help="Projects for each corpus.")
    parser.add_argument("--first-seed", type=int, default=2 * FIRST_SEED)
    parser.add_argument("--studies", nargs="+", choices=STUDIES, default=STUDIES)
    parser.add_argument("--report", action="store_true", help="Run nothing.")
    asked = parser.parse_args()
    seeds = range(asked.first_seed, asked.first_seed + asked.seeds)
    KEPT.parent.mkdir(parents=True, exist_ok=True)
    finished = {(row["study"], row["corpus"], row["seed"]) for row in kept()}
    for seed in () if asked.report else seeds:
        for study in asked.studies:
            for name in (name for name in STUDIES[study][0] if (study, name, seed) not in finished):
                row = {"study": study, "corpus": name, "seed": seed} | STUDIES[study][1](name, seed)
                with KEPT.open("a") as file:
                    print(json.dumps(row), file=file)
    for study, rows in pd.DataFrame(kept()).query("seed in @seeds").groupby("study", sort=False):
        table = {name: summary(own) for name, own in rows.groupby("corpus")} | {"all": summary(rows)}
        print(study, pd.DataFrame(table).T.round(3).to_string(), "", sep="\n")
