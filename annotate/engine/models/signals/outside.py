"""A number for each essay from elsewhere, such as a vendor's score or a language model's.

The model gets the number, and the number that a text like this one usually gets, which also fills the gaps. They
count for next to nothing until they correlate with the scores beyond chance.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from annotate.arrays import Floats, Ints
from annotate.engine.features.pool import Pool
from annotate.engine.features.surface import Scaler
from annotate.engine.features.texts import Texts
from annotate.engine.models.kernel import Kernel, Linear, Posterior, parts_of
from annotate.engine.models.regression import Regression
from annotate.engine.models.signals.base import Signal
from annotate.engine.sampling import identity

EVERY_TRAIT = -1
FEWEST_NUMBERS = 5
# The imitation's cost is cubic in the numbers that it learns from.
MOST_NUMBERS = 2000
# Wild numbers are drawn in, so that they do not flatten the rest. A number is wild if it is in so small a tail, and
# beyond the others by more than this share of their range. A rare top score is not.
TAIL, REACH = 0.005, 0.5
# A number is far above its text if it is so many usual gaps above, and at least this share of the signal's range.
USUAL_GAPS, LEAST_GAP = 2.5, 0.5
MEDIAN_TO_SD = 1.48
# With less of a link to the reads, a signal has no "above", and is not trusted.
LEAST_CORRELATION = 0.3


@dataclass(frozen=True)
class Imitation:
    """What number a text like this usually gets, learned from the pool's numbers and from no score.

    A text that it learned from, known by its digest, gets what the others predict for it, just as a new text would.
    """

    regression: Regression
    lowest: float
    highest: float
    digests: Ints
    left_out: Floats

    def __call__(self, texts: Texts) -> Floats:
        learned = dict(zip(self.digests.tolist(), self.left_out.tolist(), strict=True))
        return np.array(list(map(learned.get, map(_digest, texts.texts), self.regression(texts))), float)


@dataclass(frozen=True)
class Ceiling:
    """The best number that an essay may have, as a line over the score that its text alone would get."""

    name: str
    worst: float
    best: float
    slope: float
    height: float

    def is_passed(self, texts: Texts, alone: Floats) -> np.ndarray:
        return _from_0_to_1(texts.numbers(self.name), self.worst, self.best) > self.slope * alone + self.height


@dataclass(frozen=True, eq=False)
class Outside(Signal):
    """Its values are the essay's own number, and the imitation's, which also fills the gaps.

    The imitation learns from far more essays than people score, and evens out the source's whims. Where the source
    is weak, it is worth more than the number itself. With too few numbers there is none, and the signal says nothing.
    """

    part = Linear
    share = 0.3

    name: str
    trait: int = EVERY_TRAIT
    imitations: tuple[Imitation, ...] = ()

    @classmethod
    def of(cls, name: str, trait: int | None) -> Self:
        return cls(name, EVERY_TRAIT if trait is None else trait)

    def serves(self, trait: int) -> bool:
        return self.trait in (EVERY_TRAIT, trait)

    def fitted(self, pool: Pool) -> Self:
        return replace(
            self, imitations=pool.kept((Outside, self.name), lambda: _imitate(pool, pool.numbers(self.name)))
        )

    def values(self, texts: Texts) -> Floats:
        if not self.imitations:
            return np.zeros((len(texts), 2))
        [imitation] = self.imitations
        own, usual = texts.numbers(self.name), imitation(texts)
        filled = np.where(np.isnan(own), usual, _from_0_to_1(own, imitation.lowest, imitation.highest))
        return np.column_stack([filled, usual])

    def scaler(self, values: Floats) -> Scaler:
        """Wide enough to clip no number. Where full marks are rare, they are many standard deviations out."""
        return Scaler.of(values).reaching(0, 1)

    def direction(self, pool: Pool, rows: Ints, points: Ints) -> int:
        """1 if it rises with the scores, -1 if it falls, and 0 if it has too little to do with them."""
        link, _ = self._link(pool, rows, points)
        if not (self.imitations and abs(link) >= LEAST_CORRELATION):
            return 0
        return 1 if link > 0 else -1

    def lines(self, pool: Pool, rows: Ints, points: Ints, direction: int, scale_size: int) -> list[tuple[float, float]]:
        """Slopes and heights that would turn its first value into points, were the number right as it stands.

        Either its range is the whole scale, or each of its units is a point, as when a source gives no full marks.
        """
        [imitation], top, numbers = self.imitations, scale_size - 1, pool.numbers(self.name)
        worst, best = _ends(numbers)[::direction]
        span = abs(best - worst)
        on_numbers = [(top / (best - worst), -worst * top / (best - worst))]
        if span != top and top / 2 <= span <= 2 * top:
            on_numbers.append((direction, np.rint(np.nanmedian(points - direction * numbers[rows]))))
        width = imitation.highest - imitation.lowest
        return [(slope * width, height + slope * imitation.lowest) for slope, height in on_numbers]

    def relevance(self, pool: Pool, rows: Ints, points: Ints) -> float:
        """From a Bayes factor for its correlation with the scores, so that noise does next to no harm."""
        link, count = self._link(pool, rows, points)
        if np.isnan(link):
            return 1.0
        return float(expit(-count / 2 * np.log(max(1 - link**2, 1e-9)) - np.log(count)))

    def _link(self, pool: Pool, rows: Ints, points: Ints) -> tuple[float, int]:
        """The correlation with the scores, or NaN, and how many of those have a number."""
        numbers = pd.Series(pool.numbers(self.name)[rows])
        with np.errstate(invalid="ignore"):
            return numbers.corr(pd.Series(points), min_periods=FEWEST_NUMBERS), numbers.count()

    def ceilings(self, pool: Pool, rows: Ints, points: Ints, alone: Floats) -> tuple[Ceiling, ...]:
        """At most one. The usual gap is a median, so that many essays which try one trick do not hide each other."""
        numbers, direction = pool.numbers(self.name), self.direction(pool, rows, points)
        if not direction:
            return ()
        known = np.isfinite(numbers)
        worst, best = _ends(numbers)[::direction]
        own, alone = _from_0_to_1(numbers[known], worst, best), alone[known]
        slope = float(np.linalg.lstsq(np.vander(alone, 2), own)[0][0])
        gaps = own - slope * alone
        middle = np.median(gaps)
        usual = MEDIAN_TO_SD * np.median(np.abs(gaps - middle))
        return (Ceiling(self.name, worst, best, slope, float(middle + max(USUAL_GAPS * usual, LEAST_GAP))),)


def _imitate(pool: Pool, numbers: Floats) -> tuple[Imitation, ...]:
    rows = np.flatnonzero(np.isfinite(numbers))[:MOST_NUMBERS]
    if len(rows) < FEWEST_NUMBERS:
        return ()
    lowest, highest = _ends(numbers)
    if lowest == highest:
        return ()
    # A later essay may have a score that none in the pool has.
    reach = REACH * (highest - lowest)
    lowest, highest = lowest - reach, highest + reach
    posterior = Posterior.of(
        Kernel.prior(parts_of(pool)), rows, _from_0_to_1(numbers[rows], lowest, highest), quickly=True
    )
    digests = np.array([_digest(pool.texts[row]) for row in rows], np.int64)
    return (Imitation(Regression.of(pool, rows, posterior), lowest, highest, digests, posterior.left_out),)


def _ends(numbers: Floats) -> tuple[float, float]:
    """The lowest and the highest number that is not wild."""
    low, high = np.nanquantile(numbers, [TAIL, 1 - TAIL])
    reach = REACH * (high - low)
    tame = numbers[(numbers >= low - reach) & (numbers <= high + reach)]
    return float(tame.min()), float(tame.max())


def _digest(text: str) -> int:
    return int.from_bytes(identity(text)[:8], signed=True)


def _from_0_to_1(numbers: Floats, lowest: float, highest: float) -> Floats:
    return ((numbers - lowest) / (highest - lowest)).clip(0, 1)
