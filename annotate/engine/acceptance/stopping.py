"""Is the model ready, and if not, what is the cheapest way there?

This is for a sealed holdout. The forecast fits QWK = a - b / sqrt(scores) to the curve. To allow for looking after
every round, the lower bound has an error rate of .05 / (2 sqrt(rounds)). `benchmarks.stopping` checks that allowance
by simulation, which is no proof.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from annotate.arrays import Floats
from annotate.engine.metrics import Estimate

ALPHA = 0.05
# With fewer holdout essays, the bound itself is not to be trusted.
MIN_HOLDOUT = 30
# QWK is forecast as a - b / sqrt(training scores). Before the curve says otherwise, b is so many times 1 - QWK.
USUAL_SLOPE, SLOPE_SD, CURVE_NOISE = 1.3, 0.3, 0.02
# A holdout's figure may be unlucky, so the goal is given up only if it stays out of reach from so many standard
# errors higher: more while the model is young.
BENEFIT_OF_DOUBT, YOUNG_BENEFIT, YOUNG_SCORES = 1.0, 2.0, 100
HOLDOUT_STEP = 25
MAX_MORE_TRAINING = 2000


@dataclass(frozen=True)
class Evidence:
    """Of one trait: the latest QWK on `essays` of the holdout, and the curve as training size and QWK."""

    qwk: Estimate
    essays: int
    curve: Sequence[tuple[int, float]]

    @property
    def error(self) -> float:
        """The standard error on Fisher's z scale, from the lower end of the interval."""
        return float((_z(self.qwk.value) - _z(self.qwk.low)) / stdtrit(self.essays - 1, 0.975))

    def bound(self, looks: int) -> float:
        return float(np.tanh(_z(self.qwk.value) - _reach(self.essays, looks) * self.error))

    def forecast(self, more_training: Floats, doubt: float) -> Floats:
        sizes, values = np.array(self.curve).T
        x, usual = -(sizes**-0.5), USUAL_SLOPE * (1 - max(self.qwk.value, 0.5))
        x, weight = x - x.mean(), (CURVE_NOISE / SLOPE_SD) ** 2
        slope = max((x @ values + weight * usual) / (x @ x + weight), 0)
        now = np.tanh(_z(self.qwk.value) + doubt * self.error)
        return now + slope * (sizes[-1] ** -0.5 - (sizes[-1] + more_training) ** -0.5)


@dataclass(frozen=True)
class Room:
    """What can still be read. `holdout` is its size as set, and `reads` are those left in the budget."""

    batch: int
    training: int
    holdout: int
    max_holdout: int
    reads: float = np.inf
    reads_per_essay: float = 1.0


@dataclass(frozen=True)
class Advice:
    """`bound` is the weakest trait's. `reads` forecasts all that are still needed, if need be `at_best`."""

    step: Literal["train", "holdout", "ready", "unreachable"]
    bound: float | None = None
    reads: int | None = None
    enlarge_by: int = 0
    at_best: bool = False


def advise(traits: Sequence[Evidence], goal: float, looks: int, room: Room) -> Advice:
    """`looks` counts the rounds so far. Every trait must reach the goal."""
    essays, bound = traits[0].essays, min(trait.bound(looks) for trait in traits)
    if bound >= goal and essays >= MIN_HOLDOUT:
        return Advice("ready", bound, 0)
    doubt = YOUNG_BENEFIT if traits[0].curve[-1][0] < YOUNG_SCORES else BENEFIT_OF_DOUBT
    for hope in (0, doubt):
        if plan := _cheapest(traits, goal, looks, room, hope):
            training, holdout = plan
            reads = int(np.ceil((training + holdout - essays) * room.reads_per_essay))
            # A forecast is rough, so the holdout at most doubles before the next look.
            if holdout - room.holdout >= max(training, 1) and (not hope or training <= room.batch):
                return Advice(
                    "holdout", bound, reads, min(holdout - room.holdout, max(essays, MIN_HOLDOUT)), bool(hope)
                )
            return Advice("train", bound, reads, at_best=bool(hope))
    return Advice("unreachable", bound)


def _cheapest(traits: Sequence[Evidence], goal: float, looks: int, room: Room, doubt: float) -> tuple[int, int] | None:
    """More training scores, and the size of the holdout. The next round brings a batch in any case."""
    most = min(room.training, max(MAX_MORE_TRAINING, room.batch))
    training = np.append(np.arange(room.batch, most, room.batch), most)[:, None]
    holdout = np.append(np.arange(room.holdout, room.max_holdout, HOLDOUT_STEP), room.max_holdout)
    reads = (training + holdout - traits[0].essays) * room.reads_per_essay
    works = (reads > 0) & (reads <= room.reads) & (holdout >= MIN_HOLDOUT)
    reach = _reach(holdout, looks + np.maximum(np.ceil(training / room.batch), 1))
    for trait in traits:
        error = trait.error * np.sqrt(trait.essays / holdout)
        works &= _z(trait.forecast(training.astype(float), doubt)) - reach * error >= _z(goal)
    if not works.any():
        return None
    row, column = np.unravel_index(np.where(works, reads, np.inf).argmin(), reads.shape)
    return int(training[row, 0]), int(holdout[column])


def _reach(essays: ArrayLike, looks: ArrayLike) -> Floats:
    """In standard errors. Looks share most of their essays and their model, so the allowance grows only with the
    root of their number. benchmarks/stopping.py measures how often a project is wrongly called ready."""
    return stdtrit(np.asarray(essays) - 1, 1 - ALPHA / (2 * np.sqrt(np.asarray(looks))))


def _z(qwk: ArrayLike) -> Floats:
    return np.arctanh(np.clip(np.asarray(qwk), -0.9999, 0.9999))
