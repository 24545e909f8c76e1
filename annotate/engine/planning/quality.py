"""The two figures and the guard, for one trait."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotate.arrays import Floats
from annotate.engine.metrics.agreement import Estimate
from annotate.engine.planning.chances import Chances
from annotate.engine.planning.correction import Survey, Total, Unread
from annotate.engine.planning.evidence import Draw, Evidence, Trait

# In standard errors: the reach of a 95% interval, of the bound that a verdict rests on, and of the guard.
INTERVAL_REACH, BOUND_REACH, GUARD_REACH = 2.1, 1.7, 1.7
# Leaving a score out of a few makes the machine look worse than it is, so its interval reaches further upward.
UPWARD_REACH = 2.5
# The correction may lower the error that the chances expect, but to no less than this share of it.
LEAST_ERROR = 0.25
# Until the guard is passed by so many standard errors, texts where the mean would do as well are worth more to read.
GUARD_COMFORT, GUARD_WEIGHT = 3.0, 0.5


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
