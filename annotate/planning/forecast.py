"""What more reads would bring: they take away the riskiest texts, teach the model, and narrow the bound."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotate.arrays import Bools, Floats, Ints
from annotate.planning import quality as rules
from annotate.planning.evidence import Goal
from annotate.planning.quality import Kappa, Quality

# The machine's squared error is taken to fall as 1 + LEARNING / sqrt(reads), or less where its QWK is under SKILLED.
LEARNING, SKILLED = 6.0, 0.3
# This share of the picks does as well as taking the very riskiest, and the others as well as random reads.
AIM = 0.8
# How far the course of a project strays: by so many of today's standard errors, and so much as reads multiply.
STRAY, DRIFT = 0.9, 0.1
# Today's correction is partly the luck of the sample, and this much of it fades as reads multiply.
FADING = 0.8
HOPEFUL, LIKELY, WARY = -1.28, 0.0, 1.28
MAX_STEPS = 120


class Range(NamedTuple):
    """Further reads. Four projects in five take from `low` to `high`."""

    low: int
    likely: int
    high: int


class Point(NamedTuple):
    """After so many further reads: the weakest trait's delivered QWK with its 80% range, and its likely bound."""

    reads: int
    qwk: float
    low: float
    high: float
    bound: float


def steps(left: int, batch_size: int) -> Ints:
    """Whole batches from none to all that is left, thinned out toward the far end."""
    batches = -(-left // batch_size)
    if batches <= MAX_STEPS:
        counts = np.arange(batches + 1)
    else:
        counts = np.unique(np.append(0, np.geomspace(1, batches, MAX_STEPS).round().astype(int)))
    return np.minimum(counts * batch_size, left)


class Course:
    """One trait's future, where `random_share` of the further `reads` are random. `order` has the riskiest first."""

    def __init__(self, quality: Quality, order: Ints, reads: Ints, random_share: float, aims: bool) -> None:
        self.quality, self.reads, evidence = quality, reads, quality.evidence
        left, made = len(order), evidence.is_read.sum()
        unaimed = reads * (1 - (1 - random_share) * AIM * aims)
        self._kept = np.maximum(1 - unaimed / left, 1e-9)
        self._first = np.clip(left - (left - reads) / self._kept, 0, left).round().astype(int)
        cells, students = quality.chances.cells[order], evidence.weights[order]
        self._students, self._squares = (self._left_by_cell(cells, each) for each in (students, students**2))
        sampled = max(len(quality.draw.sample), 1)
        self._sample_growth = 1 + reads * random_share / sampled * (left + made) / (left - reads / 2)
        self._sample = sampled * self._sample_growth * (left - reads) / (left + made)
        learning = LEARNING * np.clip(quality.machine.value / SKILLED, 0, 1)
        self._learned = (1 + learning / np.sqrt(made + reads)) / (1 + learning / np.sqrt(made))
        self._news = np.sqrt(reads / (made + reads))
        self._lasting = 1 - FADING * self._news
        self._drift = DRIFT * np.sqrt(np.log1p(reads / made))
        self._errors = self._remaining(quality.chances.mean(quality.chances.squared_errors))

    def delivered(self, luck: float, reach: float = 0) -> Floats:
        """`luck` is in standard deviations, of which more is worse. With a `reach`, this is the bound."""
        kappa, remains = self.quality.delivered, self._errors / self._errors[0]
        errors = kappa.error * self._spread(kappa.influence) / np.maximum(remains, 1e-9)
        widening = self._remaining(self.quality.widening)
        by_chance = np.maximum(1 + (widening[0] - widening) / kappa.by_chance, 0.5)
        faded = (self._errors[0] / max(kappa.disagreement, 1e-9)) ** (1 - self._lasting)
        return self._qwk(kappa, faded * remains / by_chance, errors, luck, reach)

    def machine(self, luck: float, reach: float = 0) -> Floats:
        kappa = self.quality.machine
        return self._qwk(kappa, np.ones(len(self.reads)), kappa.error / np.sqrt(self._sample_growth), luck, reach)

    def passes_guard(self, luck: float) -> Bools:
        quality, gain = self.quality, self.quality.gain
        expected = self._remaining(quality.chances.mean(quality.gains))
        students = self._students.sum(axis=1)
        error = np.sqrt(gain.variance)
        correction = (gain.value - expected[0]) * self._lasting - luck * STRAY * error * self._news
        future = expected + correction * students / students[0] + self._errors * (1 - self._learned)
        return future > rules.GUARD_REACH * error * self._spread(quality.gains)

    def _qwk(self, kappa: Kappa, remains: Floats, errors: Floats, luck: float, reach: float) -> Floats:
        strayed = luck * np.hypot(STRAY * kappa.error * self._news, self._drift)
        factor = rules.stretch(strayed + reach * errors)
        return np.maximum(1 - (1 - kappa.value) * remains * self._learned * factor, -1)

    def _left_by_cell(self, cells: Ints, amounts: Floats) -> Floats:
        """A row for each step: by cell, the sum of these amounts over the texts that are still left."""
        starts, step_start = np.unique(self._first, return_inverse=True)
        stretch = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(cells)))
        width, kept = len(self.quality.chances.table), slice(starts[0], None)
        sums = np.bincount(stretch * width + cells[kept], amounts[kept], len(starts) * width).reshape(-1, width)
        return np.cumsum(sums[::-1], axis=0)[::-1][step_start] * self._kept[:, None]

    def _remaining(self, by_cell: Floats) -> Floats:
        """At each step, the sum of this over the students still left to the machine."""
        return self._students @ by_cell

    def _spread(self, values: Floats) -> Floats:
        """The standard error of their total at each step, as a multiple of today's."""
        variances = self.quality.chances.variance(values)
        students = self._students.sum(axis=1)
        total = students * self._remaining(variances) / (self._sample + 1) + self._squares @ variances
        return np.sqrt(total / max(total[0], 1e-12))


@dataclass(frozen=True)
class Route:
    """A mix of reads, followed for every trait."""

    random_share: float
    courses: Sequence[Course]

    def shown(self, goal: Goal, luck: float) -> Floats:
        """The weakest trait's bound at each step."""
        figure = Course.delivered if goal.of == "delivered" else Course.machine
        return np.min([figure(course, luck, rules.BOUND_REACH) for course in self.courses], axis=0)

    def steps_to(self, goal: Goal, luck: float) -> int:
        """At least one. The last step reads everything, which meets any goal."""
        works = self.shown(goal, luck) >= goal.qwk
        for course in self.courses:
            works &= course.passes_guard(luck)
        works[0], works[-1] = False, True
        return int(works.argmax())

    def cost(self, goal: Goal) -> tuple[int, float]:
        """Of routes that take as many steps, the one that clears the goal by more is the cheaper."""
        step = self.steps_to(goal, LIKELY)
        return step, -float(self.shown(goal, LIKELY)[step])

    def needs(self, goal: Goal, owed: int) -> Range:
        reads = self.courses[0].reads
        return Range(*sorted(int(reads[self.steps_to(goal, luck)]) + owed for luck in (HOPEFUL, LIKELY, WARY)))

    def curve(self, owed: int) -> list[Point]:
        lines = [(0.0, 0.0), (WARY, 0.0), (HOPEFUL, 0.0), (0.0, rules.BOUND_REACH)]
        likely, low, high, bound = (np.min([each.delivered(*line) for each in self.courses], axis=0) for line in lines)
        # With a handful of texts left the bound gets loose, but reading more cannot undo what was shown before.
        columns = (self.courses[0].reads + owed, likely, low, high, np.maximum.accumulate(bound))
        return list(map(Point, *(column.tolist() for column in columns)))
