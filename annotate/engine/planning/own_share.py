"""The machine's scores of the students who are left to it, set against a person's. People's reads earn it nothing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotate.arrays import Bools, Floats, Ints
from annotate.engine.metrics.agreement import Estimate, Leeway, share_interval, wilson
from annotate.engine.planning import standard
from annotate.engine.planning.correction import Survey
from annotate.engine.planning.evidence import Draw, Goal
from annotate.engine.planning.quality import INTERVAL_REACH, LEAST_ERROR, Kappa, Quality, stretch
from annotate.engine.planning.standard import People, Share

# Gross errors are too rare to count in a sample. What the chances expect stands for so many that were seen.
EXPECTED_GROSS_ERRORS = 3.0
# Over many rounds, one finds too few of them by luck. So they are taken to be more, by this times the share read.
LUCKY_LOOKS = 0.3
# What is left has escaped every round's picks, so it differs from the reads in ways that no cell shows. That relative
# error grows with the share that was read, up to a limit.
PICKS_DIFFER, MOST_DIFFERENT = 0.3, 0.08
MIN_VARIANCE = 1e-3
FEWEST_AUDITED = 30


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
        else:
            falls_short = agreement.high < share.people.bar(goal)
        overturns = goal.is_for_students and (falls_short or far_off.low > share.people.far_off)
        return cls(len(gaps), agreement, differing, far_off, overturns)
