"""What a machine score comes from. This looks only at the scores that a model gave, so it works for any model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotate.arrays import Floats
from annotate.features.pool import Pool
from annotate.models.kernel import Kernel, parts_of

RIDGE = 1.0


@dataclass(frozen=True)
class Parts:
    """In steps of the scale. They add up to the score before it is stretched and rounded."""

    average: float
    length: float
    wording: float
    content: float


def explain(texts: Sequence[str], raw: Floats, random: int) -> tuple[list[Parts], Floats]:
    """The first text's parts for each trait (a column of `raw`), and how far `gp` finds it from each text.

    The `random` texts after it stand for the pool. Length is credited first, then what measures of wording add to
    it, and content is what remains. Length goes with all else, so another order would credit it less.
    """
    pool, others = Pool(texts), slice(1, 1 + random)
    average = raw[others].mean(axis=0)

    def explained(measures: Floats) -> Floats:
        x = measures - measures[others].mean(axis=0)
        gram = x[others].T @ x[others] + RIDGE * np.eye(x.shape[1])
        return x[0] @ np.linalg.solve(gram, x[others].T @ (raw[others] - average))

    length = explained(pool.measures.length)
    surface = explained(np.hstack([pool.measures.length, pool.measures.style]))
    parts = np.column_stack([average, length, surface - length, raw[0] - average - surface])
    kernel = Kernel.prior(parts_of(pool)).block(rows := np.arange(len(texts)), rows)
    return [Parts(*row) for row in parts.tolist()], kernel[0, 0] + kernel.diagonal() - 2 * kernel[0]
