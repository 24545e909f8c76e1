"""Who gets named on a simulated team of eight, with ASAP prompt 6's rater noise and a look after every 20 checks.

python -m benchmarks.team [--runs 200] [--checks 120] [--validity 0.0] [--harsh shift]

A check is a validity paper, or an essay that someone else also read. These teams get no help from the machine.
"""

import argparse

import numpy as np
import pandas as pd
from scipy import optimize, special

from annotate.engine import scorers
from annotate.engine.metrics import qwk
from annotate.parallel import Workers
from benchmarks import corpora

TEAM, HARSH, RANDOM, WITHIN, EVERY = 8, 0, 1, 60, 20


class Raters:
    """A score is the essay's quality plus normal noise, cut so that its distribution and QWK are the real ones."""

    def __init__(self, first, second):
        self.pool = np.concatenate([first, second])
        self.cuts = special.ndtri(np.cumsum(np.bincount(self.pool))[:-1] / len(self.pool))
        quality, *noises = np.random.default_rng(0).normal(size=(3, 100_000))
        self.noise = optimize.brentq(
            lambda noise: qwk(*(self.cut(quality, each, noise) for each in noises)) - qwk(first, second), 0.1, 2
        )
        mean = self.cut(quality, noises[0], self.noise).mean()
        self.shift = optimize.brentq(lambda by: self.cut(quality - by, noises[0], self.noise).mean() - mean + 0.5, 0, 3)

    def cut(self, quality, error, noise):
        return np.searchsorted(self.cuts, (quality + noise * error) / np.hypot(1, noise))

    def score(self, people, quality, harsh, rng):
        """The harsh scorer either sees every essay as worse, or takes a point off half of them."""
        errors = rng.normal(size=len(people)) * (people != scorers.KEY)
        if harsh == "shift":
            scores = self.cut(quality - self.shift * (people == HARSH), errors, self.noise)
        else:
            docked = (people == HARSH) & (rng.random(len(people)) < 0.5)
            scores = np.maximum(self.cut(quality, errors, self.noise) - docked, 0)
        return np.where(people == RANDOM, rng.choice(self.pool, len(people)), scores)


def one_run(model, options, seed):
    """For each scorer: how many checks they had when they were first named, and for what."""
    rng = np.random.default_rng([options.seed, seed])
    count = round(options.checks * TEAM / (2 - options.validity))
    scorer, quality = rng.integers(TEAM, size=count), rng.normal(size=count)
    partner = np.where(
        rng.random(count) < options.validity, scorers.KEY, (scorer + rng.integers(1, TEAM, count)) % TEAM
    )
    columns = [scorer, partner, *(model.score(people, quality, options.harsh, rng) for people in (scorer, partner))]
    people, given = np.column_stack(columns[:2]).ravel(), np.column_stack(columns[2:]).ravel()
    named = {}
    for end in range(2 * EVERY, 2 * count + 1, 2 * EVERY):
        reads = scorers.Reads(np.arange(end) // 2, people[:end], given[:end], np.full(end, np.nan))
        for person, habit in scorers.Team(reads).habits().items():
            if habit.finding:
                named.setdefault(person, (seed, person, int((reads.scorer == person).sum()), habit.finding.fault))
    return list(named.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--checks", type=int, default=120, help="for each scorer, on average")
    parser.add_argument("--validity", type=float, default=0.0, help="the share of checks that are validity papers")
    parser.add_argument("--harsh", choices=["shift", "dock"], default="shift")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    prompt = corpora.asap(6)
    model = Raters(*(prompt[f"rater{number}_domain1"].astype(int).to_numpy() for number in (1, 2)))
    runs = Workers().map(one_run, [(model, options, seed) for seed in range(options.runs)])
    named = pd.DataFrame([row for run in runs for row in run], columns=["run", "person", "checks", "fault"])
    for title, person in (("Harsh", HARSH), ("Random", RANDOM)):
        own = named[named["person"] == person]
        print(
            f"{title} scorer: named within {WITHIN} checks in {(own['checks'] <= WITHIN).sum() / options.runs:.1%} of "
            f"runs, after a median of {own['checks'].median():.0f}; first as {own['fault'].value_counts().to_dict()}"
        )
    sound = named[named["person"] > RANDOM]
    print(
        f"Sound scorers ever named: {len(sound) / options.runs / (TEAM - 2):.1%}; "
        f"runs with any of the six: {sound['run'].nunique() / options.runs:.1%}"
    )
