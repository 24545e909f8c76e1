"""Scoring in groups: python -m benchmarks.groups CORPORA [actions | ready | speed]

Powergrading's score is that of two of its three graders.

In `ready`, up to a quarter of the answers are scored in groups, and a third of the odd ones get their group's score.
Half of the projects have the usual bar, and half a bar of .70.
"""

import resource
import sys
import tempfile
import time
import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import annotate
from annotate.domain import STANDARD, Goal, Scale
from annotate.engine.grouping import Answers
from annotate.engine.learner import DEFAULT_BATCH_SIZE, DEFAULT_MODEL, DEFAULT_STRATEGY
from annotate.engine.planning.evidence import State
from annotate.files.corpora import Dataset
from annotate.services.scoring import desk
from annotate.services.scoring.group_desk import GroupDesk
from annotate.services.workspace import Workspace
from annotate.simulation.rehearsal import Cohort, Rehearsal
from annotate.store import Store
from tests.helpers import invite

COPIED, ALLOWANCE, SEEDS, ANSWERS = 1 / 3, 0.02, 18, 10_000
GOALS, SHARES = (STANDARD, Goal(0.7, "standard")), (0.05, 0.1, 0.25)


def questions(corpora):
    table = pd.read_csv(
        Path(corpora) / "powergrading" / "answers.tsv",
        sep="\t",
        dtype={"answer": str},
        keep_default_na=False,
        quoting=3,
    )
    table = table[table["G1"] >= 0]
    return table.assign(score=(table[["G1", "G2", "G3"]].sum(axis=1) >= 2).astype(int)).groupby("Q#")


def group_desk(folder, texts):
    """Of a new project, with the default settings."""
    annotate.Workspace(folder).create_project(pd.DataFrame({"essay": list(texts)}), scale="0-1")
    project = Workspace(store := Store(Path(folder)), "Lead").project()
    return GroupDesk(store, invite(store, "Ann", project.id), project.id)


def actions(corpora):
    """Through the live screens. The scorer gives each its commonest score, and pulls out the others."""
    desk.MIN_READING_SECONDS, rows = 0, {}
    for question, table in questions(corpora):
        scores, counts = table.groupby("answer", sort=False)["score"].first(), Counter()
        with tempfile.TemporaryDirectory() as folder:
            screens = group_desk(folder, table["answer"])
            view = screens.current()
            while view.ticket:
                own = [scores[text] for text, _ in view.answers]
                [(usual, times)] = Counter(own).most_common(1)
                counts.update({"answers": times, "groups": 1, "pulled out": len(own) - times})
                view = screens.submit(view.ticket, [str(usual)], [at for at, each in enumerate(own) if each != usual])
            assert view.left == 0
        rows[question] = counts
    table = pd.DataFrame(rows).T
    table.loc["all"] = table.sum()
    print(table.assign(actions=table["groups"] + table["pulled out"]))


class Grouping(Rehearsal):
    """Its scorer also scores in groups, and misses some of the odd answers."""

    def __init__(self, cohort):
        self.grouped, self.pulled = {}, {}
        self.answers = Answers(cohort.texts)
        super().__init__(cohort, DEFAULT_MODEL, DEFAULT_STRATEGY)

    def group(self, answers, spared, rng):
        """So many, but none of the ranks that a round is about to read."""
        human, free = (
            self.cohort.human,
            set(range(len(self.cohort.rows))) - self.scores.keys() - set(self.cohort.rows[spared].tolist()),
        )
        wanted = len(self.grouped) + answers
        while free and len(self.grouped) < wanted:
            rows = next(
                self.answers.groups(np.array(sorted(free)), {row: (p,) for row, p in self.scores.items()}, self.pulled)
            ).rows
            [(usual, _)] = Counter(human[rows].tolist()).most_common(1)
            for row in rows:
                if human[row] == usual or rng.random() < COPIED:
                    self.scores[row] = self.grouped[row] = usual
                    free.remove(row)
                else:
                    self.pulled[row] = (usual,)

    def _take_stock(self, raw, machine):
        super()._take_stock(raw, machine)
        evidence, is_grouped = self.evidence, np.isin(self.cohort.rows, list(self.grouped))
        given = np.array([self.scores.get(row, 0) for row in self.cohort.rows.tolist()])
        states = np.where(is_grouped, State.GROUPED, evidence.states)
        self.evidence = replace(evidence, states=states, traits=[replace(evidence.traits[0], human=given)])


def one_project(cohort, goal, rng, share):
    """After the first round, this share of the answers is scored in groups. The plan then goes on until it is ready."""
    project = Grouping(cohort)
    while not (planned := project.plan(goal, DEFAULT_BATCH_SIZE)).is_ready and planned.round.size:
        if project.scores and not project.grouped:
            project.group(int(share * len(cohort.rows)), list(planned.round.random), rng)
            project._learn()
            planned = project.plan(goal, DEFAULT_BATCH_SIZE)
        project.read(planned.round)
    evidence, truth = project.evidence, cohort.human[cohort.rows]
    trait, weights = evidence.traits[0], evidence.students
    given, variance = np.where(evidence.is_left, trait.machine, trait.human), np.repeat(truth, weights).var()
    bar = planned.share(goal).people.bar(goal)

    def is_under(inside):
        squares = np.average((given - truth)[inside] ** 2, weights=weights[inside]) if inside.any() else 0
        return 1 - squares / (2 * variance) < bar - ALLOWANCE

    return {
        "projects": 1,
        "with machine scores": evidence.is_left.any(),
        "wrongly ready": is_under(evidence.is_left),
        "counting the groups' scores too": is_under(evidence.is_left | (evidence.states == State.GROUPED)),
    }


def ready(corpora):
    """Wrongly ready is with the machine's true agreement more than .02 under the bar.

    At the usual bar the machine seldom scores such answers at all, so half of the projects have a bar of .70.
    """
    sets = [("Powergrading", table["answer"], table["score"]) for _, table in questions(corpora)]
    for number in (1, 5, 9):
        table = pd.read_csv(Path(corpora) / "short-answers" / f"item{number}.csv").head(800)
        sets.append(("ASAP-SAS", table["EssayText"], table["Score1"]))
    rows = []
    for corpus, texts, points in sets:
        dataset = Dataset.of("", list(texts), list(points), Scale.parse(f"0-{points.max()}"))
        for seed in range(SEEDS):
            goal, share = GOALS[seed % 2], SHARES[seed % 3]
            found = one_project(Cohort.of(dataset, seed), goal, np.random.default_rng(seed), share)
            rows.append({"corpus": corpus, "bar": goal.qwk or "usual", **found})
    print(pd.DataFrame(rows).groupby(["corpus", "bar"], sort=False).sum().to_string())


def speed(corpora):
    """Each of the answers is different: two of Powergrading's, or one of ASAP-SAS's with a few words changed."""
    rng, folder = np.random.default_rng(0), Path(corpora) / "short-answers"
    short = pd.concat(table["answer"] for _, table in questions(corpora)).unique()
    longer = pd.concat(pd.read_csv(folder / f"item{number}.csv")["EssayText"] for number in (1, 3, 5, 7, 9)).to_numpy()
    for name, firsts in (("short", short), ("longer", longer)):
        texts = dict.fromkeys(
            f"{a} {b}" for a, b in zip(rng.choice(firsts, 2 * ANSWERS), rng.choice(short, 2 * ANSWERS), strict=True)
        )
        with tempfile.TemporaryDirectory() as place:
            screens, began = group_desk(place, list(texts)[:ANSWERS]), time.perf_counter()
            view, first = screens.current(), time.perf_counter()
            desk.MIN_READING_SECONDS = 0
            screens.submit(view.ticket, ["1"])
            megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            later = time.perf_counter() - first
            print(f"{name}: the first group {first - began:.2f} s, the next {later:.2f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {"actions": actions, "ready": ready, "speed": speed}
    for part in sys.argv[2:] or parts:
        parts[part](sys.argv[1])
