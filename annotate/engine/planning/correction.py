"""Prediction-powered totals (Angelopoulos et al. 2023): what is expected of the unread, corrected by random reads."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotate.arrays import Bools, Floats, Ints
from annotate.engine.planning.chances import Chances
from annotate.engine.planning.evidence import Draw, Evidence, State, Trait


class Total(NamedTuple):
    value: float
    variance: float


@dataclass(frozen=True)
class Unread:
    """Some students whose texts nobody has read, and the random reads that speak for them.

    The plan's picks change what is left, so a random read counts as far as texts like it are still unread. Texts
    that somebody chose may differ in ways that no prediction shows. So they are estimated along with the unread,
    as the `frame`, and their known scores are then taken off.

    `students`, `frame` and `squares` are by cell; `chosen` has the shape of the chances' table.
    """

    chances: Chances
    students: Floats
    frame: Floats
    squares: Floats
    chosen: Floats
    sample: tuple[Ints, Ints]
    shares: Floats
    borrowed: float

    def total(self, values: Floats) -> Total:
        """Over these students, of a value that depends on the cell and the human score."""
        if not self.students.any():
            return Total(0.0, 0.0)
        expected, variances = self.chances.mean(values), self.chances.variance(values)
        size, errors = self.frame.sum(), values[self.sample] - expected[self.sample[0]]
        correction = self.shares @ errors
        value = self.frame @ expected + size * correction - (self.chosen * values).sum()
        # A sample that missed the rare large errors also looks too steady, so the fitted chances set a floor.
        usual = self.frame @ variances / size
        by_chances = usual * (self.shares @ self.shares)
        by_sample = self.shares**2 @ (errors - correction) ** 2
        unsampled = usual * (1 - self.shares.sum()) ** 2
        between = self.frame @ (expected - self.frame @ expected / size) ** 2 / size
        variance = size**2 * (max(by_chances, by_sample) + unsampled) + self.squares @ variances
        return Total(float(np.clip(value, *self.limits(values))), float(variance + self.borrowed * between))

    @property
    def worth_reads(self) -> float:
        """How many evenly weighted reads would tell as much as the sample does."""
        return float(self.shares.sum() ** 2 / max(self.shares @ self.shares, 1e-12))

    def limits(self, values: Floats) -> tuple[float, float]:
        """The least and the most that the total can be."""
        return float(self.students @ values.min(axis=1)), float(self.students @ values.max(axis=1))


class Survey:
    """The random reads of one trait. Without `with_held`, flagged texts are neither estimated nor used to estimate."""

    def __init__(self, evidence: Evidence, draw: Draw, trait: Trait, chances: Chances, with_held: bool) -> None:
        self.evidence, self.trait, self.chances = evidence, trait, chances
        counts: Bools = ~np.isin(evidence.states, [State.EARLIER, State.DROPPED])
        if not with_held:
            counts &= ~evidence.held
        beyond = counts.copy()
        beyond[draw.sample] = False
        self.is_unread = beyond & evidence.is_unread
        # Flags take no notice of what the machine expects, so a flagged text that was read is one that was chosen.
        self.is_chosen = beyond & evidence.is_read & ((evidence.states == State.CHOSEN) | evidence.held)
        in_frame = chances.by_cell((self.is_unread | self.is_chosen).astype(float))
        # Where the picks are in the sample, the texts that they took away must still count against their cells.
        at_first = counts & ~draw.is_random
        overall = in_frame.sum() / max(at_first.sum(), 1)
        remains = (in_frame + overall) / (chances.by_cell(at_first.astype(float)) + 1)
        self.stands_for = np.zeros(len(counts))
        self.stands_for[draw.sample] = draw.stands_for * remains[chances.cells[draw.sample]]
        self.stands_for[~(counts & evidence.is_predicted)] = 0
        sampled = self.stands_for[self.stands_for > 0]
        self.usual_weight = float(sampled.mean()) if len(sampled) else 1.0

    def everyone(self) -> Unread:
        return self.of(np.arange(len(self.stands_for)), self.evidence.weights)

    def of(self, texts: Ints, students: Floats) -> Unread:
        """For a group, which has so many students on each of these texts."""
        cells, human, shape = self.chances.cells[texts], self.trait.human[texts], self.chances.table.shape
        is_chosen = self.is_chosen[texts]
        unread = np.where(self.is_unread[texts], students, 0)
        frame = np.where(is_chosen, students, unread)
        chosen = np.zeros(shape)
        np.add.at(chosen, (cells[is_chosen], human[is_chosen]), students[is_chosen])
        sample = np.flatnonzero(self.stands_for[texts])
        weights = self.stands_for[texts[sample]] * students[sample] / self.evidence.students[texts[sample]]
        is_predicted = self.evidence.is_predicted
        return Unread(
            self.chances,
            students=np.bincount(cells, unread, shape[0]).astype(float),
            frame=np.bincount(cells, frame, shape[0]).astype(float),
            squares=np.bincount(cells, frame**2, shape[0]).astype(float),
            chosen=chosen,
            sample=(cells[sample], human[sample]),
            # The chances count as one more read, so that a group with no random read still has an estimate.
            shares=weights / (weights.sum() + self.usual_weight),
            borrowed=float(unread[~is_predicted[texts]].sum() ** 2 / is_predicted.sum()),
        )
