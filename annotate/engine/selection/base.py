"""What every strategy may see."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.engine.models.base import Model, Training


@dataclass(frozen=True)
class Situation:
    """The scores so far, and the rows of the pool that may be picked. No other score can be reached from here.

    `model` and `committee` fit when they are called, and only where there are scores.
    """

    training: Training
    candidates: Ints
    model: Callable[[], Model]
    committee: Callable[[], list[Model]]
    model_is_process: bool

    @property
    def has_scores(self) -> bool:
        return len(self.training.rows) > 0


# Returns exactly n distinct candidates. It is only asked for fewer than there are.
Strategy = Callable[[Situation, int, np.random.Generator], Ints]


def highest(values: Floats | Ints, n: int, rng: np.random.Generator) -> Ints:
    """The places of the n highest values, with ties broken at random."""
    order = rng.permutation(len(values))
    return order[np.argsort(-values[order], kind="stable")[:n]]
