"""What more reads would bring: they take away the riskiest texts, teach the model, and narrow the bound."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotate.arrays import Bools, Floats, Ints
from annotate.domain import Goal
from annotate.engine.planning import quality as rules
from annotate.engine.planning.quality import BOUND_REACH, Kappa, OwnShare

# The machine's squared error is taken to fall as 1 + LEARNING / sqrt(reads), or less where its QWK is under SKILLED.
LEARNING, SKILLED = 6.0, 0.3
# Over the many reads that the standard takes of them, the model also learns which answers it can be sure of.
LEARNING_OF_SHORT_ANSWERS = 12.0
# This share of the picks does as well as taking the very riskiest, and the others as well as random reads.
AIM = 0.8
# How far the course of a project strays: by so many of today's standard errors, and so much as reads multiply.
STRAY, DRIFT = 0.9, 0.1
# Today's correction is partly the luck of the sample, and this much of it fades as reads multiply.
FADING = 0.8
# Gross errors fall as this power of the squared error, and their logarithm strays by so much.
TAIL_LEARNING, TAIL_STRAY = 3.0, 0.6
# The share of scores that differ at all falls as this power of it.
DIFFERING_LEARNING = 0.6
# Only random reads of the machine's own share can judge it. So on a long way there are no more than these, at its end.
MOST_RANDOM = 100
# Once about this share of the texts has been picked, the picks are unlike those that are left.
PICKS_TELL = 0.25
HOPEFUL, LIKELY, WARY = -1.28, 0.0, 1.28
MAX_STEPS = 120
# The machine's QWK after 100 reads: on a task that suits it, on a usual one, and on a hard one.
SKILLS = (0.82, 0.68, 0.5)
# The error falls as this power of the share unread, and the relative error of n random reads is NOISE / sqrt(n).
AIMED, NOISE = 1.3, 1.4
FEWEST, RANDOM_SHARE = 50, 0.3
# However low the goal, a hard task takes so many reads to show that the machine beats the average score.
FEWEST_IF_HARD = 150
# Under the standard, a lucky, a usual and a hard task take so many reads, and this share of the texts besides.
ON_ESSAYS = ((50, 0.03), (90, 0.06), (150, 0.4))
ON_SHORT_ANSWERS = ((100, 0.4), (100, 0.75), (100, 0.95))
# Up to so many reads, a forecast for short answers reaches as far as those do.
TELLING_READS = 100
# Reading everything is the better deal where a usual task would leave the machine fewer texts than this.
WORTH_SAVING = 50


class Range(NamedTuple):
    """Further reads. Four projects in five take from `low` to `high`."""

    low: int
    likely: int
    high: int


class Point(NamedTuple):
    """After so many further reads: the weakest trait's delivered QWK with its 80% range, and its likely bound.

    The machine then scores `by_machine` students, and a person would give another score to `differing` of them.
    """

    reads: int
    qwk: float
    low: float
    high: float
    bound: float
    by_machine: float | None = None
    differing: float | None = None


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

    def __init__(self, share: OwnShare, order: Ints, reads: Ints, random_share: float, goal: Goal) -> None:
        self.share, self.quality, self.reads = share, share.quality, reads
        quality, evidence = share.quality, share.quality.evidence
        left, made = len(order), evidence.is_read.sum()
        random = reads * random_share
        if goal.is_for_students:
            random = np.minimum(random, MOST_RANDOM)
        unaimed = reads - (reads - random) * AIM * (goal.of != "machine")
        self._kept = np.maximum(1 - unaimed / left, 1e-9)
        self._first = np.clip(left - (left - reads) / self._kept, 0, left).round().astype(int)
        cells, students = quality.chances.cells[order], evidence.weights[order]
        self._students, self._squares = (self._left_by_cell(cells, each) for each in (students, students**2))
        sampled = max(len(quality.draw.sample), 1)
        drawn_from = left - reads + random / random_share / 2 if random_share else np.full(len(reads), left)
        self._sample_growth = 1 + random / sampled * (left + made) / drawn_from
        self._sample = sampled * self._sample_growth * (left - reads) / (left + made)
        if goal.is_for_students:
            # Picks tell of the machine's own share too, for as long as texts like them are left in it.
            like_the_rest = random * (left - reads) / drawn_from + (reads - random) * np.exp(-reads / left / PICKS_TELL)
            self._sample = share.left.worth_reads * (1 - reads / left) + like_the_rest
        usual = LEARNING_OF_SHORT_ANSWERS if goal.is_for_students and evidence.are_short_answers else LEARNING
        learning = usual * evidence.still_learns * np.clip(quality.machine.value / SKILLED, 0, 1)
        self._learned = (1 + learning / np.sqrt(made + reads)) / (1 + learning / np.sqrt(made))
        self._news = np.sqrt(reads / (made + reads))
        self._lasting = 1 - FADING * self._news
        self._drift = DRIFT * np.sqrt(np.log1p(reads / made))
        self._errors = self._remaining(quality.chances.mean(quality.chances.squared_errors))

    def margin(self, goal: Goal, luck: float) -> Floats:
        if goal.of == "differ":
            return goal.differ - self.differing(luck, is_bound=True) / self.quality.size
        if goal.of == "standard":
            return self.agreement(luck, rules.BOUND_REACH) - self.share.people.bar(goal)
        figure = self.delivered if goal.of == "delivered" else self.machine
        return figure(luck, rules.BOUND_REACH) - goal.qwk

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

    @property
    def by_machine(self) -> Floats:
        """The students who are still left to it at each step."""
        return self._students.sum(axis=1)

    def agreement(self, luck: float, reach: float = 0) -> Floats:
        """On the machine's own share."""
        kappa, remains = self.share.agreement, self._errors / self._errors[0]
        errors = kappa.error * self._spread(kappa.influence) / np.maximum(remains, 1e-9)
        faded = (self._errors[0] / self.by_machine[0] * self.share.students / kappa.disagreement) ** (1 - self._lasting)
        return self._qwk(kappa, faded * remains / self._fewer, errors, luck, reach)

    def differing(self, luck: float, is_bound: bool = False) -> Floats:
        """The students who would get another score."""
        now, expected = self.share.differing, self._remaining(self.quality.chances.mean(self.share.differs))
        students, margin = now.value * self.share.students, (now.high - now.value) * self.share.students
        likely = students * expected / max(expected[0], 1e-9) * self._learned**DIFFERING_LEARNING
        strayed = luck * STRAY * margin / rules.INTERVAL_REACH * self._news * self._fewer
        return likely + strayed + is_bound * margin * self._spread(self.share.differs)

    def avoids_gross_errors(self, luck: float) -> Bools:
        expected = self._remaining(self.quality.chances.mean(self.share.is_far_off))
        factor = expected / max(expected[0], 1e-12) / self._fewer * self._learned**TAIL_LEARNING
        far_off = self.share.far_off * factor * np.exp(luck * TAIL_STRAY * self._news)
        return (far_off <= self.share.people.far_off) & (self.reads >= self.share.figures.unsure_lowest)

    @property
    def _fewer(self) -> Floats:
        return (self.by_machine / float(self.by_machine[0])).clip(min=1e-9)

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
        return np.cumsum(sums[::-1], axis=0, dtype=float)[::-1][step_start] * self._kept[:, None]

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

    def margin(self, goal: Goal, luck: float) -> Floats:
        """By how much the weakest trait's bound clears the goal at each step."""
        return np.min([course.margin(goal, luck) for course in self.courses], axis=0)

    def steps_to(self, goal: Goal, luck: float) -> int:
        """At least one. The last step reads everything, which meets any goal."""
        works = self.margin(goal, luck) >= 0
        for course in self.courses:
            if goal.of != "standard":
                works &= course.passes_guard(luck)
            if goal.is_for_students:
                works &= course.avoids_gross_errors(luck)
        works[0], works[-1] = False, True
        return int(works.argmax())

    def cost(self, goal: Goal) -> tuple[int, float]:
        """Of routes that take as many steps, the one that clears the goal by more is the cheaper."""
        step = self.steps_to(goal, LIKELY)
        return step, -float(self.margin(goal, LIKELY)[step])

    def needs(self, goal: Goal, owed: int) -> Range:
        reads = self.courses[0].reads
        return Range(*sorted(int(reads[self.steps_to(goal, luck)]) + owed for luck in (HOPEFUL, LIKELY, WARY)))

    def curve(self, owed: int) -> list[Point]:
        lines = [(0.0, 0.0), (WARY, 0.0), (HOPEFUL, 0.0), (0.0, rules.BOUND_REACH)]
        likely, low, high, bound = (np.min([each.delivered(*line) for each in self.courses], axis=0) for line in lines)
        # With a handful of texts left the bound gets loose, but reading more cannot undo what was shown before.
        columns = (self.courses[0].reads + owed, likely, low, high, np.maximum.accumulate(bound))
        students = (self.courses[0].by_machine, np.max([each.differing(LIKELY) for each in self.courses], axis=0))
        return list(map(Point, *(column.tolist() for column in (*columns, *students))))


def before_reading(texts: int, goal: Goal, are_short_answers: bool) -> Range:
    """Reads in all, for so many distinct texts. A hard task that would leave the machine only a few leaves it none."""
    if texts <= FEWEST:
        return Range(texts, texts, texts)
    low, likely, high = _by_skill(texts, goal, are_short_answers)
    high = max(high, FEWEST_IF_HARD)
    return Range(low, likely, high if texts - high >= WORTH_SAVING else texts)


def _by_skill(texts: int, goal: Goal, are_short_answers: bool) -> Range:
    if goal.is_for_students:
        usual = ON_SHORT_ANSWERS if are_short_answers else ON_ESSAYS
        return Range(*(min(round(first + share * texts), texts) for first, share in usual))
    reads = np.arange(FEWEST, texts)
    unread = 1 - reads / texts if goal.of == "delivered" else np.ones(len(reads))
    learned = (1 + LEARNING / np.sqrt(reads)) / (1 + LEARNING / 10)
    sample = (FEWEST + RANDOM_SHARE * (reads - FEWEST)) * unread
    factor = learned * unread**AIMED * np.exp(BOUND_REACH * NOISE / np.sqrt(np.maximum(sample, 1)))
    enough = [reads[1 - (1 - skill) * factor >= goal.qwk] for skill in SKILLS]
    return Range(*(int(each[0]) if len(each) else texts for each in enough))


def widened(needs: Range, made: int, texts: int, goal: Goal) -> Range:
    """For short answers, whose first rounds say little of how far they have to go. `needs` counts further reads."""
    usual, doubt = before_reading(texts, goal, are_short_answers=True), min(TELLING_READS / made, 1)
    low, high = (round(needs.likely + doubt * (each - made - needs.likely)) for each in (usual.low, usual.high))
    return Range(max(min(needs.low, low), 1), needs.likely, min(max(needs.high, high), max(texts - made, needs.high)))


def is_small(texts: int, goal: Goal) -> bool:
    """Whether the pool is so small that reading it all is the better deal."""
    aim = goal if goal.is_for_students else Goal(goal.qwk)
    return texts - before_reading(texts, aim, are_short_answers=False).likely < WORTH_SAVING
