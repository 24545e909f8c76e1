"""What a machine score comes from. This looks only at the scores that a model gave, so it works for any model."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

import numpy as np

from annotate.arrays import Floats
from annotate.domain import Scale
from annotate.engine.features.pool import Pool
from annotate.engine.models import gp
from annotate.engine.models.signals.base import Signal

RIDGE = 1.0


@dataclass(frozen=True)
class Parts:
    """In steps of the scale. They add up to the score before it is stretched and rounded."""

    average: float
    length: float
    wording: float
    content: float
    outside: float | None = None

    def as_sum(self, scale: Scale, point: int) -> list[str]:
        """The average, the parts, what stretching and rounding add, and the score. They add up as printed.

        Labels that are not evenly spaced numbers count from 1.
        """
        numbers, score = scale.numbers, scale.labels[point]
        if numbers is None or len({high - low for low, high in pairwise(numbers)}) > 1:
            numbers = tuple(map(Decimal, range(1, len(scale) + 1)))
            score = f"{score} (counts as {point + 1})"
        step = numbers[1] - numbers[0]
        average = round(numbers[0] + step * Decimal(self.average), 2)
        parts = [
            round(step * Decimal(each), 2)
            for each in (self.length, self.wording, self.outside, self.content)
            if each is not None
        ]
        to_the_scale = numbers[point] - average - sum(parts)
        return [f"{average:zf}", *(f"{each:+zf}" for each in (*parts, to_the_scale)), score]


def explain(
    texts: Sequence[str],
    raw: Floats,
    random: int,
    signals: Sequence[Signal] = (),
    cache: Path | None = None,
    outside: Sequence[Floats] = (),
) -> tuple[list[Parts], Floats]:
    """The first text's parts for each trait (a column of `raw`), and how far `gp` finds it from each text.

    The `random` texts after it stand for the pool. Length is credited first, then what measures of wording add to
    it, then any `outside` numbers, which are those of the rows of `raw`, and content is what remains.
    Length goes with all else, so another order would credit it less.
    """
    pool, others = Pool(texts, cache), slice(1, 1 + random)
    average = raw[others].mean(axis=0)

    def explained(measures: Floats) -> Floats:
        x = measures - measures[others].mean(axis=0)
        gram = x[others].T @ x[others] + RIDGE * np.eye(x.shape[1])
        return x[0] @ np.linalg.solve(gram, x[others].T @ (raw[others] - average))

    length = explained(pool.measures.length)
    measures = np.hstack([pool.measures.length, pool.measures.style])[: len(raw)]
    surface = explained(measures)
    with_numbers = explained(np.column_stack([measures, *map(_standardised, outside)]))
    parts = [
        average,
        length,
        surface - length,
        raw[0] - average - with_numbers,
        *[with_numbers - surface] * bool(outside),
    ]
    # Reading is slow, and the web process must not load torch.
    at_hand = [signal for signal in signals if signal.is_prepared(pool)]
    kernel = gp.prior(pool, at_hand).block(rows := np.arange(len(texts)), rows)
    return [Parts(*row) for row in np.column_stack(parts).tolist()], kernel[0, 0] + kernel.diagonal() - 2 * kernel[0]


def _standardised(numbers: Floats) -> Floats:
    """A gap counts as the mean."""
    known = np.ma.masked_invalid(numbers)
    return np.ma.filled((known - known.mean()) / known.std(), 0)
