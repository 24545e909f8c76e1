"""How good one trait's scores are: the two QWKs, the guard, and the machine on its own share of students.

A random read both trains the model and measures it, because it is set against what the model would have said without
that score. Reading the least sure texts leaves easier ones behind, so a random read counts only as far as texts like
it are still unread. The guard is that the machine must be shown to beat giving everyone the average.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotate.arrays import Bools, Floats, Ints
from annotate.domain import Goal
from annotate.engine.metrics import Estimate, Leeway, share_interval, wilson
from annotate.engine.planning import standard
from annotate.engine.planning.correction import Chances, Survey, Total, Unread
from annotate.engine.planning.evidence import Draw, Evidence, Trait
from annotate.engine.planning.standard import People, Share

# In standard errors: the reach of a 95% interval, of the bound that a verdict rests on, and of the guard.
INTERVAL_REACH, BOUND_REACH, GUARD_REACH = 2.1, 1.7, 1.7
# Leaving a score out of a few makes the machine look worse than it is, so its interval reaches further upward.
UPWARD_REACH = 2.5
# The correction may lower the error that the chances expect, but to no less than this share of it.
LEAST_ERROR = 0.25
# Until the guard is passed by so many standard errors, texts where the mean would do as well are worth more to read.
GUARD_COMFORT, GUARD_WEIGHT = 3.0, 0.5
# Gross errors are too rare to count in a sample. What the chances expect stands for so many that were seen.
EXPECTED_GROSS_ERRORS = 3.0
# Over many rounds, one finds too few of them by luck. So they are taken to be more, by this times the share read.
LUCKY_LOOKS = 0.3
# What is left has escaped every round's picks, so it differs from the reads in ways that no cell shows. That relative
# error grows with the share that was read, up to a limit.
PICKS_DIFFER, MOST_DIFFERENT = 0.3, 0.08
MIN_VARIANCE = 1e-3
FEWEST_AUDITED = 30


def stretch(reach: float | Floats) -> Floats:
    """How many times larger a disagreement may be, `reach` relative errors further on.

    For a small reach this is exp(reach). For a large one, as with a machine that hardly errs, it grows only as the
    bound on a count does, whose variance is in proportion to its mean.
    """
    return np.exp(2 * np.arcsinh(reach / 2))


@dataclass(frozen=True)
class Kappa:
    """QWK is 1 - `disagreement` / `by_chance`, both summed over students.

    `error` is the standard error of log(1 - QWK), a scale on which its skew is slight. `influence` says how each
    cell and human score moves the disagreement, less what it adds to that by chance.
    """

    disagreement: float
    by_chance: float
    error: float
    influence: Floats

    @property
    def value(self) -> float:
        return self.at(0)

    @property
    def bound(self) -> float:
        return self.at(-BOUND_REACH)

    @property
    def interval(self) -> Estimate:
        return Estimate(self.value, self.at(-INTERVAL_REACH), self.at(UPWARD_REACH))

    def at(self, errors: float) -> float:
        shortfall = self.disagreement / self.by_chance * stretch(-errors * self.error)
        return max(1 - float(shortfall), -1.0)


class Quality:
    def __init__(self, evidence: Evidence, draw: Draw, trait: Trait, counts_surprises: bool = False) -> None:
        self.evidence, self.draw, self.trait = evidence, draw, trait
        self.chances = chances = Chances.of(evidence, trait, counts_surprises)
        self.left = Survey(evidence, draw, trait, chances, with_held=False).everyone()
        self.size = float(evidence.weights.sum())
        self.read = np.zeros(chances.table.shape)
        is_read = evidence.is_read
        np.add.at(self.read, (chances.cells[is_read], trait.human[is_read]), evidence.weights[is_read])
        pending = chances.by_cell(np.where(evidence.is_unread & evidence.held, evidence.weights, 0))
        self.by_people = self.read + pending[:, None] * chances.table
        self.mean = (self._sum(self.by_people, chances.scores) + self.left.total(chances.scores).value) / self.size

    @cached_property
    def delivered(self) -> Kappa:
        """The scores that would be exported, against reading everything. A flagged text will be read, so it agrees."""
        return self._kappa(self.by_people, self.chances.scores, self.left, is_of_pool=True)

    @cached_property
    def machine(self) -> Kappa:
        """The machine's own scores, for every student and for more like them."""
        unread = self.left
        if (self.evidence.is_unread & self.evidence.held).any():
            unread = Survey(self.evidence, self.draw, self.trait, self.chances, with_held=True).everyone()
        return self._kappa(self.read, self._machine_scores, unread, is_of_pool=False)

    @cached_property
    def gains(self) -> Floats:
        """By how much the machine's squared error is less than that of giving everyone the mean."""
        return (self.chances.scores - self.mean) ** 2 - self.chances.squared_errors

    @cached_property
    def gain(self) -> Total:
        return self.left.total(self.gains)

    @property
    def passes_guard(self) -> bool:
        return bool(self.gain.value > GUARD_REACH * np.sqrt(self.gain.variance))

    @cached_property
    def widening(self) -> Floats:
        """For each cell, what a read is expected to add to the disagreement by chance."""
        return self.chances.mean((self.chances.scores - self.mean) ** 2) - (self.chances.machine - self.mean) ** 2

    def worth(self, goal: float) -> Floats:
        """For each text, how far reading it is expected to bring delivered QWK toward the goal.

        A read takes an error away. Where the machine gave about the mean, it also spreads the scores, raising QWK.
        """
        by_cell = self.chances.mean(self.chances.squared_errors) + (1 - goal) * self.widening
        if self.gain.value < GUARD_COMFORT * np.sqrt(self.gain.variance):
            by_cell -= GUARD_WEIGHT * self.chances.mean(self.gains)
        return self.evidence.weights * by_cell[self.chances.cells] / self.delivered.by_chance

    @property
    def _machine_scores(self) -> Floats:
        return np.broadcast_to(self.chances.machine[:, None].astype(float), self.read.shape)

    @staticmethod
    def _sum(students: Floats, values: Floats) -> float:
        return float((students * values).sum())

    def _kappa(self, known: Floats, given: Floats, unread: Unread, is_of_pool: bool) -> Kappa:
        """The `known` students get the scores `given`, and the `unread` get the machine's."""
        human, machine, errors = self.chances.scores, self._machine_scores, self.chances.squared_errors
        centre = (self._sum(known, given) + unread.students @ self.chances.machine) / self.size
        spreads = (human - centre) ** 2 + (machine - centre) ** 2
        by_chance = self._sum(known, (human - centre) ** 2 + (given - centre) ** 2) + unread.total(spreads).value
        least = LEAST_ERROR * float(unread.students @ self.chances.mean(errors))
        disagreement = self._sum(known, (human - given) ** 2) + max(unread.total(errors).value, least)
        if by_chance < 1e-9:
            return Kappa(0.0 if is_of_pool else 1.0, 1.0, 0.0, errors)
        influence = errors - disagreement / by_chance * spreads
        variance = unread.total(influence).variance
        if not is_of_pool:
            everyone = self.chances.by_cell(self.evidence.weights)
            variance += float(everyone @ self.chances.mean(influence**2))
            disagreement = max(disagreement, LEAST_ERROR * float(everyone @ self.chances.mean(errors)))
        return Kappa(disagreement, by_chance, float(np.sqrt(variance) / max(disagreement, 1e-9)), influence)


class OwnShare:
    """Of one trait. `differs` and `is_far_off` have the shape of the chances' table."""

    def __init__(self, quality: Quality) -> None:
        self.quality, self.chances, evidence = quality, quality.chances, quality.evidence
        draw = Draw.of(evidence, with_picks=True)
        self.left = Survey(evidence, draw, quality.trait, self.chances, with_held=False).everyone()
        self.students = float(self.left.students.sum())
        leeway, errors = Leeway.of(quality.trait.scale_size), self.chances.squared_errors
        self.differs, self.is_far_off = ((errors > steps**2).astype(float) for steps in leeway)
        self.spreads = (self.chances.scores - quality.mean) ** 2
        in_all = (quality.by_people * self.spreads).sum() + self.left.total(self.spreads).value
        self.variance = max(float(in_all) / quality.size, MIN_VARIANCE)
        self.people = People.of(evidence, quality.trait, self.chances, self.variance)

    @cached_property
    def figures(self) -> Share:
        agreement = self.agreement
        return Share(
            round(self.students),
            round(self.quality.size),
            agreement.value,
            agreement.bound,
            self.variance,
            self.differing,
            self.far_off,
            int(self.unsure_lowest().sum()),
            self.people,
            self.quality.trait.scale_size,
        )

    @cached_property
    def agreement(self) -> Kappa:
        errors, by_chance = self.chances.squared_errors, 2 * self.variance * self.students
        if not self.students:
            return Kappa(0.0, 1.0, 0.0, errors)
        expected = self._expected(errors)
        disagreement = max(self.left.total(errors).value, LEAST_ERROR * expected, 1e-9)
        influence = errors - disagreement / (self.variance * self.quality.size) * self.spreads
        # The variance goes with what the chances expect. Set against a lucky sample's few errors, it would loosen the
        # bound as they got fewer.
        error = np.sqrt(self.left.total(influence).variance / disagreement / max(expected, disagreement))
        return Kappa(disagreement, by_chance, float(error), influence)

    @cached_property
    def differing(self) -> Estimate:
        """Wilson's interval, for a sample of the size that would be as precise."""
        if not self.students:
            return Estimate(0.0, 0.0, 0.0)
        total, expected = self.left.total(self.differs), self._expected(self.differs) / self.students
        share = max(total.value / self.students, LEAST_ERROR * expected)
        variance = (
            total.variance / self.students**2 + min(PICKS_DIFFER * self._share_read, MOST_DIFFERENT) ** 2 * expected**2
        )
        doubt = INTERVAL_REACH**2 * variance / max(expected * (1 - expected), 1e-9)
        return wilson(float(share), float(doubt))

    @cached_property
    def far_off(self) -> float:
        """What the chances expect, raised or lowered as far as the reads of like texts belie them."""
        if not self.students:
            return 0.0
        sample, weights = self.left.sample, self.left.shares * self.left.worth_reads
        seen, expected = weights @ self.is_far_off[sample], weights @ self.chances.mean(self.is_far_off)[sample[0]]
        factor = (seen + EXPECTED_GROSS_ERRORS) / (expected + EXPECTED_GROSS_ERRORS)
        factor *= 1 + LUCKY_LOOKS * self._share_read
        return float(factor * self._expected(self.is_far_off) / self.students)

    @cached_property
    def chance_of_lowest(self) -> Floats:
        """For each text, that a person would give it the lowest score."""
        return self.chances.table[self.chances.cells, 0]

    def unsure_lowest(self, chance: float = standard.SURE_OF_LOWEST) -> Bools:
        """For each text, whether it would get the lowest score with less than this chance that a person agrees."""
        evidence, chances = self.quality.evidence, self.chances
        is_lowest = (chances.machine == 0)[chances.cells] & evidence.is_predicted
        is_sure = self.chance_of_lowest >= chance
        if (is_lowest & evidence.is_read & (self.quality.trait.human == 0)).sum() < standard.READS_OF_LOWEST:
            is_sure[:] = False
        return is_lowest & ~is_sure & evidence.is_left & evidence.can_be_read

    def worth(self, goal: Goal) -> Floats:
        """For each text, how far reading it is expected to bring the machine's share toward the goal.

        An average rises only by losing what is worse than it should be, so each risk is set against what is allowed.
        """
        figures, mean = self.figures, self.chances.mean
        if goal.of == "differ":
            by_cell = mean(self.differs) / max(goal.differ * figures.everyone / max(self.students, 1), 1e-3)
        else:
            by_cell = mean(self.chances.squared_errors) / (2 * self.variance * (1 - self.people.bar(goal))) - 1
        if figures.has_gross_errors:
            by_cell = by_cell + np.maximum(mean(self.is_far_off) / self.people.far_off - 1, 0) / 2
        return self.quality.evidence.weights * (by_cell[self.chances.cells] + self.unsure_lowest())

    @property
    def _share_read(self) -> float:
        return 1 - self.students / self.quality.size

    def _expected(self, values: Floats) -> float:
        return float(self.left.students @ self.chances.mean(values))


@dataclass(frozen=True)
class Audited:
    """Of one trait, on so many `essays`. Its figures are a `Share`'s, and it `overturns` if one surely fails."""

    essays: int
    agreement: Estimate
    differing: Estimate
    far_off: Estimate
    overturns: bool

    @classmethod
    def of(cls, gaps: Ints, share: Share, goal: Goal) -> "Audited | None":
        """`gaps` are in steps of the scale, between the machine's score and a person's."""
        leeway = Leeway.of(share.scale_size)
        differing, far_off = (share_interval(np.abs(gaps) > steps) for steps in leeway)
        if len(gaps) < FEWEST_AUDITED or differing is None or far_off is None:
            return None
        squares = gaps.astype(float) ** 2
        # As if one more had differed by a step, so that a run of agreement does not look like certainty.
        wary = np.append(squares, 1)
        reach = stretch(INTERVAL_REACH * wary.std() / wary.mean() / np.sqrt(len(gaps)))
        ends = 1 - np.array([squares.mean(), wary.mean() * reach, squares.mean() / reach]) / (2 * share.variance)
        agreement = Estimate(*ends.tolist())
        if goal.of == "differ":
            falls_short = differing.low * share.students > goal.differ * share.everyone
        elif goal.of == "standard":
            falls_short = agreement.high < share.people.bar(goal)
        else:
            by_machine = share.students / share.everyone if goal.of == "delivered" else 1
            falls_short = goal.qwk > max(1 - by_machine * (1 - agreement.high), 0)
        overturns = falls_short or (goal.is_for_students and far_off.low > share.people.far_off)
        return cls(len(gaps), agreement, differing, far_off, overturns)
