"""The one loop that live projects and the simulator share: fit a model, and pick the next batch."""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np
from threadpoolctl import ThreadpoolController

from annotate import sampling
from annotate.arrays import Ints
from annotate.errors import AnnotateError
from annotate.features.pool import Pool
from annotate.models import MODELS
from annotate.models.base import Model, Training
from annotate.models.length import LengthOnly
from annotate.selection import STRATEGIES
from annotate.selection.base import Situation

DEFAULT_MODEL = "gp"
DEFAULT_STRATEGY = "variance"
DEFAULT_BATCH_SIZE = 25
MAX_BATCH_SIZE = 5000
UNKNOWN_SCALE_SIZE = 5
BASELINE = "length-only"

# Of a larger pool, the learner looks at a random sample of about this size, so that no step grows with the pool.
SAMPLE = 2000
SAMPLE_STEP = 1000

Scores = Mapping[int, int]

# One thread makes sums add up the same way on every machine, leaves a core for the scorers, and on matrices
# of this size is no slower.
one_thread = ThreadpoolController().wrap(limits=1)


def check_names(model: str = DEFAULT_MODEL, strategy: str = DEFAULT_STRATEGY) -> None:
    if model not in MODELS:
        raise AnnotateError(f"There is no model {model!r}; the models are {', '.join(MODELS)}.")
    if strategy not in STRATEGIES:
        raise AnnotateError(f"There is no strategy {strategy!r}; the strategies are {', '.join(STRATEGIES)}.")


def select(texts: Sequence[str], n: int, strategy: str, seed: int) -> list[int]:
    """One pick from any texts, with no scores. Blanks and second copies are never picked."""
    check_names(strategy=strategy)
    if STRATEGIES[strategy].active:
        usable = ", ".join(name for name, kind in STRATEGIES.items() if not kind.active)
        raise AnnotateError(f"The strategy {strategy!r} needs scores, so it needs a project. Choose from {usable}.")
    order = sampling.shuffled(texts, seed)
    if n > min(len(order), MAX_BATCH_SIZE):
        raise AnnotateError(
            f"Cannot pick {n:,} of {len(order):,} different essays; one pick takes {MAX_BATCH_SIZE:,} at most."
        )
    learner = Learner.over([texts[index] for index in order], UNKNOWN_SCALE_SIZE, seed)
    return [order[row] for row in learner.pick(strategy, n, {}, DEFAULT_MODEL)]


class Learner:
    """Works on a pool of distinct texts *in random order*, which it knows by row and fetches as it needs them.

    It keeps features between calls, but no result depends on an earlier call: the same pool, seed and scores
    always give the same model and the same picks.
    """

    def __init__(self, size: int, fetch: Callable[[Sequence[int]], Sequence[str]], scale_size: int, seed: int) -> None:
        self.size, self.scale_size, self.seed = size, scale_size, seed
        self._fetch = fetch
        self._loaded: tuple[Ints, Pool] | None = None

    @classmethod
    def over(cls, texts: Sequence[str], scale_size: int, seed: int) -> "Learner":
        return cls(len(texts), lambda rows: [texts[row] for row in rows], scale_size, seed)

    def working_set(self, scores: Scores, wanted: int = 0) -> tuple[Ints, Pool]:
        """The pool's first rows, which grow in steps as they are used up, and any others that have a score."""
        head = min(self.size, SAMPLE + (len(scores) + wanted) // SAMPLE_STEP * SAMPLE_STEP)
        rows = np.union1d(np.arange(head), np.fromiter(scores, int))
        if self._loaded is None or not np.array_equal(self._loaded[0], rows):
            self._loaded = None  # Free the old features before making the new.
            self._loaded = rows, Pool(self._fetch(rows.tolist()))
        return self._loaded

    @one_thread
    def fit(self, model: str, scores: Scores) -> Model:
        kind: type[Model] = LengthOnly if model == BASELINE else MODELS[model].model
        return kind.fit(self._training(*self.working_set(scores), scores))

    @one_thread
    def pick(
        self,
        strategy: str,
        n: int,
        scores: Scores,
        model: str,
        fitted: Model | None = None,
        barred: Collection[int] = (),
    ) -> list[int]:
        """Up to n unscored rows. `fitted` is the model for these scores, where the caller has it already."""
        rows, pool = self.working_set(scores, n + len(barred))
        candidates: Ints = np.flatnonzero(~np.isin(rows, [*scores, *barred]))
        if n < len(candidates):
            training = self._training(rows, pool, scores)
            situation = Situation(
                training,
                candidates,
                model=lambda: fitted or MODELS[model].model.fit(training),
                rival=lambda: MODELS[MODELS[model].rival].model.fit(training),
            )
            candidates = STRATEGIES[strategy].pick(situation, n, np.random.default_rng([self.seed, len(scores)]))
        return rows[candidates].tolist()

    def _training(self, rows: Ints, pool: Pool, scores: Scores) -> Training:
        scored = sorted(scores)
        points = np.array([scores[row] for row in scored], int)
        return Training(pool, np.searchsorted(rows, np.array(scored, int)), points, self.scale_size)
