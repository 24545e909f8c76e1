"""The students whom the machine may put on the other side of a pass mark than a person would."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.engine.metrics import Estimate
from annotate.engine.planning import forecast
from annotate.engine.planning.correction import Chances, Survey
from annotate.engine.planning.evidence import Cuts, Draw, Evidence
from annotate.engine.planning.forecast import Range
from annotate.engine.planning.quality import BOUND_REACH, INTERVAL_REACH, UPWARD_REACH, stretch
from annotate.engine.selection.base import highest

# The picks leave few random reads that are like the unread, so what the chances expect stands for so many errors seen.
EXPECTED_ERRORS = 8.0
# The relative error that is left however many were seen: what is unread has escaped every round's picks.
UNLIKE_THE_READS = 0.22
# So much of a round is random, which keeps the figure honest about students far from the mark.
RANDOM_SHARE = 0.12


@dataclass(frozen=True)
class Wrong:
    """Of `everyone`, about so many students are put in a band that is `too_high`, or `too_low`.

    `error` is the relative standard error of their sum.
    """

    everyone: int
    too_high: float
    too_low: float
    error: float

    @property
    def students(self) -> Estimate:
        value = self.too_high + self.too_low
        low, high = value * stretch(np.array([-UPWARD_REACH, INTERVAL_REACH]) * self.error)
        return Estimate(round(value), int(low), min(int(np.ceil(high)), self.everyone))

    @property
    def each_way(self) -> tuple[int, int]:
        """Too high and too low, in whole students who add up."""
        return round(self.too_high), round(self.too_high + self.too_low) - round(self.too_high)

    @property
    def bound(self) -> float:
        return (self.too_high + self.too_low) * float(stretch(BOUND_REACH * self.error))

    def is_within(self, share: float) -> bool:
        """A project may have no whole student to spare, so less than half of one counts as none."""
        return self.bound <= max(share * self.everyone, 0.5)

    def is_overturned_by(self, audited: Estimate, by_machine: int, share: float) -> bool:
        """`audited` is the share of the machine's decisions that an audit found wrong."""
        return audited.low * by_machine > share * self.everyone

    def needs(self, risks: Floats, share: float) -> Range:
        """Further reads, where `risks` has the wrong decisions that each takes away, in the order of reading."""
        left = 1 - np.cumsum(risks) / max(risks.sum(), 1e-12)
        bounds = (self.bound * np.exp(luck * self.error) for luck in (forecast.HOPEFUL, 0, forecast.WARY))
        picks = (int((bound * left > share * self.everyone).sum()) + 1 for bound in bounds)
        return Range(*(min(round(each / (1 - RANDOM_SHARE / 2)), len(risks)) for each in picks))


class Decisions:
    def __init__(self, evidence: Evidence, cuts: Cuts) -> None:
        self.evidence, self.cuts = evidence, cuts
        self.chances = chances = Chances.of(evidence, cuts.trait, counts_surprises=True)
        self.moves = cuts.band(np.arange(cuts.trait.scale_size)) - cuts.band(chances.machine)[:, None]
        self.is_wrong = (self.moves != 0).astype(float)

    @cached_property
    def chance(self) -> Floats:
        """For each text, that a person would put it in another band than the machine does."""
        return self.chances.mean(self.is_wrong)[self.chances.cells]

    def against(self, ranks: Ints, given: Ints) -> Floats:
        """The same for these texts, where the machine's points are the `given` ones."""
        bands = self.cuts.band(np.arange(self.cuts.trait.scale_size))
        by_band = self.chances.table @ (bands[:, None] != np.arange(len(self.cuts.starts) + 1))
        return by_band[self.chances.cells[ranks], self.cuts.band(given)]

    @cached_property
    def riskiest(self) -> Ints:
        """The texts that can be taken from the machine, in the order in which they are worth reading."""
        evidence = self.evidence
        order = highest(evidence.weights * self.chance, len(self.chance), np.random.default_rng(evidence.seed))
        return order[(evidence.is_left & evidence.can_be_read)[order]]

    def needs(self, share: float) -> Range:
        return self.wrong.needs((self.evidence.weights * self.chance)[self.riskiest], share)

    @cached_property
    def wrong(self) -> Wrong:
        """What the chances expect, raised or lowered as far as the reads of like texts belie them."""
        evidence, chances = self.evidence, self.chances
        draw = Draw.of(evidence, with_picks=True)
        left = Survey(evidence, draw, self.cuts.trait, chances, with_held=False).everyone()
        too_high, too_low = (
            float(np.dot(left.students, chances.mean(self.is_wrong * side)))
            for side in (self.moves < 0, self.moves > 0)
        )
        if not too_high + too_low:
            return Wrong(round(evidence.weights.sum()), 0.0, 0.0, 0.0)
        weights = left.shares * left.worth_reads
        seen, expected = weights @ self.is_wrong[left.sample], weights @ chances.mean(self.is_wrong)[left.sample[0]]
        factor = float((seen + EXPECTED_ERRORS) / (expected + EXPECTED_ERRORS))
        by_luck = (evidence.weights**2 * evidence.is_left) @ (self.chance * (1 - self.chance))
        variance = 1 / (expected + EXPECTED_ERRORS) + UNLIKE_THE_READS**2 + by_luck / (too_high + too_low) ** 2
        return Wrong(round(evidence.weights.sum()), factor * too_high, factor * too_low, float(np.sqrt(variance)))


def by_another_scorer(cuts: Cuts) -> Floats:
    """For each point that a person gave, the chance that another's score is in another band, by the second reads."""
    seconds, points = cuts.trait.second_reads, np.arange(cuts.trait.scale_size)
    if not seconds.noise(points.astype(float)):
        return np.zeros(len(points))
    gaps = np.diff(seconds.every).ravel() // (1 + seconds.are_added)
    others = (points[:, None] + np.append(gaps, -gaps)).clip(0, points[-1])
    return (cuts.band(others) != cuts.band(points)[:, None]).mean(axis=1)
