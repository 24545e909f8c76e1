"""A researcher's function as a strategy. It sees plain arrays, and its picks are checked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.engine.features.dense import DenseFeatures
from annotate.engine.selection.base import Situation
from annotate.errors import AnnotateError


class PoolView:
    """What the function sees. `texts`, `features` and `probabilities` have a row for each essay.

    `candidates` are the rows that it may pick, in random order. `scored` are those with `scores`, which count steps
    from the bottom of the scale. No other score is here.
    """

    def __init__(self, situation: Situation, rng: np.random.Generator) -> None:
        self._situation = situation
        self.texts = list(situation.training.pool.as_written)
        self.candidates = rng.permutation(situation.candidates)
        self.scored, self.scores = situation.training.rows.copy(), situation.training.points.copy()

    @cached_property
    def features(self) -> Floats:
        pool = self._situation.training.pool
        return DenseFeatures.of(pool)(pool)

    @cached_property
    def probabilities(self) -> Floats:
        """The model's chance of each point of the scale. Before there are any scores, all are equal."""
        training = self._situation.training
        if not self._situation.has_scores:
            return np.full((len(training.pool), training.scale_size), 1 / training.scale_size)
        return np.exp(self._situation.model().predict(training.pool).log_probabilities)


@dataclass(frozen=True)
class Function:
    """Results are reused only under the same `version`."""

    name: str
    version: str
    choose: Callable[[PoolView, int, np.random.Generator], Iterable[int]] = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self.name

    def __call__(self, situation: Situation, n: int, rng: np.random.Generator) -> Ints:
        try:
            returned = self.choose(PoolView(situation, rng), n, rng)
            picks = np.array(list(returned) if np.iterable(returned) else returned)
        except AnnotateError:
            raise
        except Exception as error:
            raise AnnotateError(
                f"The strategy {self.name} failed with {len(situation.training.rows):,} essays scored. "
                f"{type(error).__name__}: {error}",
                "strategies",
            ) from error
        if fault := _fault(picks, n, situation.candidates):
            raise AnnotateError(
                f"The strategy {self.name} must return {n:,} different rows from pool.candidates, but {fault}.",
                "strategies",
            )
        return picks.astype(int)


def _fault(picks: Ints, n: int, candidates: Ints) -> str | None:
    if picks.ndim != 1:
        return f"it returned an array of shape {picks.shape}" if picks.ndim else f"it returned {picks.item()!r:.40}"
    if len(picks) != n:
        return f"it returned {len(picks):,}"
    if not np.issubdtype(picks.dtype, np.integer):
        return f"it returned values such as {picks.tolist()[0]!r:.40}"
    if len(barred := np.setdiff1d(picks, candidates)):
        return f"row {barred[0]} is not among them"
    if len(set(picks)) < n:
        return f"it returned row {np.bincount(picks).argmax()} more than once"
    return None
