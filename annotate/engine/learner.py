"""The one loop that live projects and the simulator share: fit a model, and pick the next batch."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ContextDecorator
from copy import copy
from dataclasses import fields, replace
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from annotate.arrays import Ints
from annotate.domain import Marked, Scale
from annotate.engine import sampling
from annotate.engine.features.pool import Pool
from annotate.engine.models import MIELS_PAIR, MODELS, Recipe
from annotate.engine.models.base import Model, Prediction, Trainer, Training
from annotate.engine.models.gp import SignalProcess
from annotate.engine.models.length import LengthOnly
from annotate.engine.models.signals.base import Signal
from annotate.engine.selection import STRATEGIES
from annotate.engine.selection.base import Situation, Strategy
from annotate.errors import AnnotateError
from annotate.files import Sheet
from annotate.files.essays import Essay
from annotate.parallel import Progress

FOLDS = 5
DEFAULT_MODEL = "gp"
DEFAULT_STRATEGY = "variance"
DEFAULT_BATCH_SIZE = 25
MAX_BATCH_SIZE = 5000
BASELINE = "length-only"

# Of a larger pool, the learner looks at a random sample of about this size, so that no step grows with the pool.
SAMPLE = 2000
SAMPLE_STEP = 1000

Scores = Mapping[int, int]
# One of Annotate's by its name, or in a simulation a researcher's own.
ModelChoice = str | Trainer
StrategyChoice = str | Strategy

# One thread makes sums add up the same way on every machine, leaves a core for the scorers, and on matrices
# of this size is no slower.
one_thread: ContextDecorator = ThreadpoolController().wrap(limits=1)


class Fit(NamedTuple):
    """`left_out` has the training essays in the order of their rows."""

    model: Model
    left_out: Prediction


def fit(kind: Trainer, training: Training) -> Fit:
    if len(training.rows) < 2:
        raise ValueError("Leaving a score out takes at least two.")
    if kind is SignalProcess:
        return Fit(*SignalProcess.fit_with_left_out(training))
    return Fit(kind.fit(training), _by_folds(kind, training))


def _by_folds(kind: Trainer, training: Training) -> Prediction:
    fold_of = np.arange(len(training.rows)) % FOLDS
    on_pool = [kind.fit(training.only(fold_of != fold)).predict(training.pool) for fold in np.unique(fold_of)]
    by_fold = (np.array([getattr(each, field.name) for each in on_pool]) for field in fields(Prediction))
    return Prediction(*(values[fold_of, training.rows] for values in by_fold))


def check_strategy(strategy: str) -> None:
    if strategy not in STRATEGIES:
        raise AnnotateError(f"There is no strategy {strategy!r}; the strategies are {', '.join(STRATEGIES)}.")


def check_batch_size(size: int) -> None:
    if not 1 <= size <= MAX_BATCH_SIZE:
        raise AnnotateError(f"The batch size must be from 1 to {MAX_BATCH_SIZE:,}.")


def select(texts: Sequence[str], n: int, strategy: str, scale_size: int, seed: int) -> list[int]:
    """One pick from any texts, with no scores. MMD is Miel's own. Blanks and second copies are never picked."""
    check_strategy(strategy)
    if STRATEGIES[strategy].active:
        usable = ", ".join(name for name, kind in STRATEGIES.items() if not kind.active)
        raise AnnotateError(f"The strategy {strategy!r} needs scores, so it needs a project. Choose from {usable}.")
    order, students = sampling.units(texts, seed)
    if n > min(len(order), MAX_BATCH_SIZE):
        raise AnnotateError(
            f"Cannot pick {n:,} of {len(order):,} different essays; one pick takes {MAX_BATCH_SIZE:,} at most."
        )
    learner = Learner.over([texts[index] for index in order], scale_size, seed, students)
    return [order[row] for row in learner.pick(strategy, n, {}, MIELS_PAIR[0])]


def select_essays(essays: Sequence[Essay], n: int, strategy: str | None, scale: str, seed: int) -> Sheet:
    picks = select(
        [essay.text_to_score for essay in essays], n, strategy or DEFAULT_STRATEGY, len(Scale.parse(scale)), seed
    )
    return Sheet(["essay_id", "essay"], [(essays[index].id, essays[index].text) for index in picks])


class _Loader:
    """Keeps the features of the rows that were last asked for."""

    def __init__(self, fetch: Callable[[Ints], Pool], students: Ints | None) -> None:
        self._fetch, self._students = fetch, students
        self._last: tuple[Ints, Pool] | None = None

    def __call__(self, rows: Ints) -> Pool:
        if self._last is None or not np.array_equal(self._last[0], rows):
            self._last = None  # Free the old features before making the new.
            self._last = rows, self._fetch(rows)
            if self._students is not None:
                self._last[1].students = self._students[rows]
        return self._last[1]


class Learner:
    """Works on a pool of distinct texts *in random order*, which it knows by row and fetches as it needs them.

    `students` says how many wrote each text, where that is not always one.

    It keeps features between calls, but no result depends on an earlier call: the same pool, seed and scores
    always give the same model and the same picks.
    """

    def __init__(
        self, size: int, fetch: Callable[[Ints], Pool], scale_size: int, seed: int, students: Ints | None = None
    ) -> None:
        self.size, self.scale_size, self.seed = size, scale_size, seed
        self._load = _Loader(fetch, students)
        self._attached: Sequence[Signal] = ()

    @classmethod
    def over(
        cls, texts: Sequence[str], scale_size: int, seed: int, students: Ints | None = None, cache: Path | None = None
    ) -> "Learner":
        return cls(len(texts), lambda rows: Pool([texts[row] for row in rows], cache), scale_size, seed, students)

    def with_seed(self, seed: int) -> "Learner":
        """A learner that shares this one's features."""
        twin = copy(self)
        twin.seed = seed
        return twin

    def with_scale(self, scale_size: int) -> "Learner":
        """For another trait of the same essays."""
        twin = copy(self)
        twin.scale_size = scale_size
        return twin

    def with_signals(self, attached: Sequence[Signal]) -> "Learner":
        """A Gaussian process then takes these too, beside those that come with its name."""
        twin = copy(self)
        twin._attached = attached
        return twin

    def working_set(self, scores: Scores, wanted: int = 0, also: Collection[int] = ()) -> tuple[Ints, Pool]:
        """The pool's first rows, which grow in steps as they are used up, and those with a score, and `also`."""
        head = min(self.size, SAMPLE + (len(scores) + wanted) // SAMPLE_STEP * SAMPLE_STEP)
        rows = np.union1d(np.arange(head), np.fromiter(chain(scores, also), int))
        return rows, self._load(rows)

    @one_thread
    def fit(
        self,
        model: ModelChoice,
        scores: Scores,
        *,
        calibrate: bool = True,
        marked: Sequence[Marked] = (),
        progress: Progress = lambda _: None,
    ) -> Model:
        training = self._training(*self.working_set(scores), scores, model)
        return _trainer(model).fit(replace(training, calibrate=calibrate, marked=marked, progress=progress))

    @one_thread
    def fit_with_left_out(self, model: ModelChoice, scores: Scores) -> Fit:
        """The model that `fit` gives, and for each score, in the order of rows, a prediction made without it.

        That costs a Gaussian process nothing more. Any other is fitted once for each fold, so it must be a quick one.
        """
        return fit(_trainer(model), self._training(*self.working_set(scores), scores, model))

    @one_thread
    def pick(
        self,
        strategy: StrategyChoice,
        n: int,
        scores: Scores,
        model: ModelChoice,
        fitted: Model | None = None,
        barred: Collection[int] = (),
        among: Collection[int] | None = None,
    ) -> list[int]:
        """Up to n unscored rows. `fitted` is the model for these scores, where the caller has it already.

        `among` limits the choice to these rows, which need not be in the working set.
        """
        current = cache(lambda: fitted or self.fit(model, scores, calibrate=False))

        def committee() -> list[Model]:
            if not isinstance(model, str):
                return [current(), self.fit(DEFAULT_MODEL, scores, calibrate=False)]
            name = Recipe.parse(model).name
            return [
                current() if member == name else self.fit(member, scores, calibrate=False)
                for member in MODELS[name].committee
            ]

        rows, pool = self.working_set(scores, n + len(barred), among or ())
        is_allowed = np.isin(rows, rows if among is None else list(among))
        candidates: Ints = np.flatnonzero(is_allowed & ~np.isin(rows, [*scores, *barred]))
        if n < len(candidates):
            is_process = _trainer(model) is MODELS[DEFAULT_MODEL].model
            situation = Situation(self._training(rows, pool, scores, model), candidates, current, committee, is_process)
            if isinstance(strategy, str):
                strategy = STRATEGIES["random" if STRATEGIES[strategy].active and not scores else strategy].pick
            candidates = strategy(situation, n, np.random.default_rng([self.seed, len(scores)]))
        return rows[candidates].tolist()

    def _training(self, rows: Ints, pool: Pool, scores: Scores, model: ModelChoice) -> Training:
        scored = sorted(scores)
        places = np.searchsorted(rows, np.array(scored, int))
        points = np.array([scores[row] for row in scored], int)
        training = Training(pool, places, points, self.scale_size, seed=self.seed)
        if not isinstance(model, str):
            return training
        recipe = Recipe.parse(model)
        return replace(training, encoder=recipe.encoder, signals=(*recipe.signals, *self._attached))


def _trainer(model: ModelChoice) -> Trainer:
    if not isinstance(model, str):
        return model
    name = Recipe.parse(model).name
    return LengthOnly if name == BASELINE else MODELS[name].model


def pick_for_traits(
    learners: Sequence[Learner],
    strategy: str,
    n: int,
    scores: Sequence[Scores],
    model: str,
    fitted: Sequence[Model] = (),
    barred: Collection[int] = (),
    among: Collection[int] | None = None,
) -> list[int]:
    """The traits take turns, each with its own best picks. A strategy that uses no scores picks once for all."""
    traits = range(len(learners) if STRATEGIES[strategy].active else 1)
    picks = [
        learners[at].pick(strategy, n, scores[at], model, fitted[at] if fitted else None, barred, among)
        for at in traits
    ]
    return list(islice(dict.fromkeys(chain.from_iterable(zip(*picks, strict=True))), n))
