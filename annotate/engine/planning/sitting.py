"""All that the plan knows of a test: its items' evidence, and which text each student gave to each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotate.arrays import Bools, Floats, Ints
from annotate.engine.planning.correction import Chances, Total
from annotate.engine.planning.evidence import Evidence, State

NO_TEXT = -1
TWINS = 32
TWINS_STREAM = 2
# Until the sample says otherwise, the items are taken to err independently. This is worth so many students.
PRIOR_STUDENTS = 10


@dataclass(frozen=True)
class Item:
    """Its evidence has one trait, and `values` says what each of its points adds to the total.

    `ranks` has each student's text, or NO_TEXT where their part of the total is known in some other way.
    """

    evidence: Evidence
    values: Floats
    ranks: Ints

    @cached_property
    def chances(self) -> Chances:
        return Chances.of(self.evidence, self.evidence.traits[0])

    @cached_property
    def human(self) -> Floats:
        """By text, as are the next four. This one means something only where the text was read."""
        return self.values[self.evidence.traits[0].human]

    @cached_property
    def machine(self) -> Floats:
        return self.values[self.chances.machine[self.chances.cells]]

    @cached_property
    def expected(self) -> Floats:
        return (self.chances.table @ self.values)[self.chances.cells]

    @cached_property
    def variance(self) -> Floats:
        return self.chances.variance(np.broadcast_to(self.values, self.chances.table.shape))[self.chances.cells]

    @cached_property
    def squared_error(self) -> Floats:
        return self.variance + (self.expected - self.machine) ** 2

    def by_student(self, by_text: Floats | Ints | Bools) -> np.ndarray:
        """A student with no text gets zero, or false."""
        return np.append(by_text, np.zeros(1, by_text.dtype))[self.ranks]


@dataclass(frozen=True)
class Sitting:
    """The students are in their random order. `given` is the part of each one's total that rests on no text."""

    items: Sequence[Item]
    given: Floats
    seed: int

    @cached_property
    def first_unread(self) -> int:
        """The place of the first student who has an answer that can still be read."""
        waits = self._any([item.by_student(item.evidence.can_be_read) for item in self.items])
        return int(waits.argmax()) if waits.any() else len(waits)

    @cached_property
    def sample(self) -> Ints:
        """The students at the head of the order whose answers have all been read."""
        lacks = [item.by_student(item.evidence.is_unread | ~item.evidence.is_predicted) for item in self.items]
        return np.flatnonzero(~self._any(lacks)[: self.first_unread])

    def _any(self, by_item: list[Bools]) -> Bools:
        return np.logical_or.reduce([np.zeros(len(self.given), bool), *by_item])


# What is expected of each student's total, corrected by the students who were read in full.
# A student's errors on separate items are not independent: one who does well elsewhere is likelier to have been
# underrated. So nothing is added up from the items' own estimates. Each student of the random sample gets *twins*
# instead, who have the same answers, with some left to the machine as often as such answers are. A twin's true total is
# known, so the twins show how far the expectations are off.


class Totals(NamedTuple):
    """As they would be delivered, and the mean and variance of what reading everything would give."""

    delivered: Floats
    expected: Floats
    variance: Floats


@dataclass(frozen=True)
class TotalSurvey:
    """`twins` has a row for each student of the `sample`, whose totals are `true`. `others` marks the rest."""

    students: Totals
    twins: Totals
    sample: Ints
    true: Floats
    others: Bools

    @classmethod
    def of(cls, sitting: Sitting, with_held: bool) -> "TotalSurvey":
        """Without `with_held`, a flagged answer is taken to be read, as it will be."""
        sample, size = sitting.sample, len(sitting.given)
        others = ~np.isin(np.arange(size), sample)
        rng = np.random.default_rng([sitting.seed, TWINS_STREAM])
        known, gaps = sitting.given.copy(), np.zeros((3, size))
        twin_gaps = np.zeros((3, len(sample), TWINS))
        for item in sitting.items:
            evidence = item.evidence
            best = np.where(evidence.is_read, item.human, item.expected)
            known += item.by_student(best)
            if_left = np.array(
                [item.by_student(each) for each in (item.machine - best, item.expected - best, item.variance)]
            )
            may_be_left = item.by_student((with_held | ~evidence.held) & (evidence.states != State.SWAYED))
            is_left = item.by_student(evidence.is_unread) & may_be_left
            gaps += if_left * is_left
            chance = np.where(may_be_left, _share_left(item, is_left, others & may_be_left), 0)
            twin_gaps += if_left[:, sample, None] * (rng.random((len(sample), TWINS)) < chance[sample, None])
        true = known[sample]
        students = Totals(known + gaps[0], known + gaps[1], gaps[2])
        twins = Totals(true[:, None] + twin_gaps[0], true[:, None] + twin_gaps[1], twin_gaps[2])
        return cls(*_with_shared_ability(students, twins, true), sample, true, others)

    def total(self, expected: Floats, variances: Floats, errors: Floats, inside: Bools | None = None) -> Total:
        """Of some value, over the students `inside`, or all.

        `expected` and `variances` are by student. `errors` has each twin's true value less its expected one.
        """
        inside = np.ones(len(expected), bool) if inside is None else inside
        unsure, own = inside & self.others, errors[inside[self.sample]].mean(axis=1)
        if not self.students.variance[unsure].any():
            return Total(float(expected[inside].sum()), 0.0)
        # The expectations count as one more student, so that a group with none in the sample still has an estimate.
        size, share = unsure.sum(), 1 / (len(own) + 1)
        correction = share * own.sum()
        by_sample = share**2 * ((own - correction) ** 2).sum() + share**2 * variances[unsure].mean()
        # A sample that missed the rare large errors also looks too steady, so the expected variance sets a floor.
        least = share * variances[unsure].mean() * self._steadiness(errors)
        variance = size**2 * max(by_sample, least) + variances[unsure].sum()
        return Total(float(expected[inside].sum() + size * correction), float(variance))

    @staticmethod
    def _steadiness(errors: Floats) -> float:
        """The mean of a student's twins varies less than one twin does: by this share, in the whole sample."""
        return float(((errors.mean(axis=1) ** 2).sum() + 1e-9) / ((errors**2).mean(axis=1).sum() + 1e-9))


def _share_left(item: Item, is_left: Bools, among: Bools) -> Floats:
    """For each student, how often an answer like theirs is left to the machine. A common one is read sooner."""
    kinds = item.by_student(2 * item.chances.cells + (item.evidence.students > 1))
    left, every = (np.bincount(kinds[among], each[among], kinds.max() + 1) for each in (is_left, among))
    overall = left.sum() / max(every.sum(), 1)
    return ((left + overall) / (every + 1))[kinds]


def _with_shared_ability(students: Totals, twins: Totals, true: Floats) -> tuple[Totals, Totals]:
    """Move the unread answers toward the student's standing on the rest, and widen the variance, as the twins show."""
    centre, prior = students.expected.mean(), PRIOR_STUDENTS * TWINS
    errors, standing = true[:, None] - twins.expected, twins.expected - centre
    usual = max(students.variance.mean(), 1e-9)
    leverage = (twins.variance * standing**2).sum() + prior * usual * max(students.expected.var(), 1e-9)
    slope = max((errors * standing).sum() / leverage, 0)
    left_over = ((errors - slope * twins.variance * standing) ** 2).sum()
    widening = (left_over + prior * usual) / (twins.variance.sum() + prior * usual)

    def adjusted(totals: Totals) -> Totals:
        expected = totals.expected + slope * totals.variance * (totals.expected - centre)
        return Totals(totals.delivered, expected, widening * totals.variance)

    return adjusted(students), adjusted(twins)
