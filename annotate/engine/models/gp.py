"""Gaussian-process regression, the default model: on the text's own features, and on any signals.

It needs no download, dictionary or tagger: all that it knows of a language, it counts in the pool. Its kernel is a
sum, whose weights are fitted to the scores. The parts are one overall measure of fluency and accuracy, which lets it
start well before it has scores; length; style, linear and curved; and word and character n-grams, by tf-idf and by
presence. A passage that an essay repeats counts once, unless it has under about 60 characters.

It may be saved and passed on, so it keeps nothing of any one essay. It knows only wording that five essays share, its
weights are rounded, and the centres of its curved part are blends of several essays.

Regression pulls toward the mean, so predictions are stretched to the mean and spread that human scores would have
over the whole pool. That spread comes from leave-one-out errors, and `confidence` from an ordered probit on them.
Past 2,500 scores the exact sums would take minutes and gigabytes, so it is solved step by step. Its errors then come
from four folds, which makes it look slightly worse than it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotate.arrays import Floats
from annotate.engine.features.pool import Pool
from annotate.engine.features.surface import Scaler
from annotate.engine.features.texts import Texts
from annotate.engine.models import accounts
from annotate.engine.models.accounts import unexplained
from annotate.engine.models.base import Ordinal, Prediction, Training
from annotate.engine.models.kernel import PRIOR, Bumps, Kernel, Linear, Posterior, Radial, Slope, parts_of
from annotate.engine.models.regression import Regression
from annotate.engine.models.signals.attached import Earlier
from annotate.engine.models.signals.base import Signal
from annotate.engine.models.signals.key_points import Finder
from annotate.engine.models.signals.outside import Ceiling, Outside

# A trusted number puts essays in clumps. To match the scores' mean, a cut would have to split a clump nearly at random,
# so the mean may be off by so many standard deviations: the usual limit for a machine's scores.
LEEWAY = 0.15


@dataclass(frozen=True)
class Term:
    """What one signal adds to a prediction."""

    signal: Signal
    scaler: Scaler
    effect: Slope | Bumps

    def __call__(self, texts: Texts) -> Floats:
        return self.effect(self.scaler(self.signal.values(texts)))


@dataclass(frozen=True)
class SecondOpinion:
    """The same process without its outside numbers, which an essay may have talked into full marks."""

    regression: Regression
    terms: tuple[Term, ...]
    ceilings: tuple[Ceiling, ...]


@dataclass(frozen=True)
class SignalProcess:
    """It has one second opinion if it takes outside numbers, and otherwise none."""

    regression: Regression
    terms: tuple[Term, ...]
    ordinal: Ordinal
    second_opinions: tuple[SecondOpinion, ...] = ()

    @classmethod
    def fit(cls, training: Training) -> "SignalProcess":
        return cls.fit_with_left_out(training)[0]

    @classmethod
    def fit_with_left_out(cls, training: Training) -> tuple["SignalProcess", Prediction]:
        """Leave-one-out, in closed form. The kernel's weights and the `Ordinal` are still fitted to all the scores."""
        inputs = _inputs(training.pool, training.signals)
        fit = _fit(training, inputs)
        ordinal = Ordinal.fit(training, fit.on_pool, fit.left_out, LEEWAY * fit.trust)
        model = cls(fit.regression, fit.terms, ordinal, _second_opinions(training, inputs))
        return model, ordinal.predict(fit.left_out)

    def predict(self, texts: Texts) -> Prediction:
        return self.ordinal.predict(_mean(self.regression, self.terms, texts))

    @property
    def finder(self) -> Finder | None:
        """If it has learned key points from ticks."""
        signals = (term.signal for term in self.terms)
        return next((signal for signal in signals if isinstance(signal, Finder) and signal.is_taught), None)

    def is_inflated(self, texts: Texts) -> np.ndarray:
        """Which of these have an outside number far above what the text alone would get."""
        found = np.zeros(len(texts), bool)
        for other in self.second_opinions:
            alone = _mean(other.regression, other.terms, texts)
            for ceiling in other.ceilings:
                found |= ceiling.is_passed(texts, alone)
        return found


def prior(pool: Pool, signals: Sequence[Signal] = ()) -> Kernel:
    """The kernel that a model with these signals starts from, for whatever else needs to know what is alike."""
    inputs = _inputs(pool, signals)
    return _prior(pool, inputs, {name: each.signal.share for name, each in inputs.items()})


def _mean(regression: Regression, terms: Sequence[Term], texts: Texts) -> Floats:
    return sum((term(texts) for term in terms), regression(texts))


@dataclass(frozen=True)
class _Input:
    """A signal, standardised over a pool."""

    signal: Signal
    scaler: Scaler
    part: Linear | Radial


def _inputs(pool: Pool, signals: Sequence[Signal]) -> dict[str, _Input]:
    """By the name of each one's part in the kernel. There may be several of one kind."""
    inputs = {}
    for number, given in enumerate(signals):
        signal = given.fitted(pool)
        values = signal.values(pool)
        scaler = signal.scaler(values)
        inputs[f"signal {number}"] = _Input(signal, scaler, signal.part(scaler(values)))
    return inputs


def _prior(pool: Pool, inputs: dict[str, _Input], shares: dict[str, float]) -> Kernel:
    parts = parts_of(pool) | {name: each.part for name, each in inputs.items()}
    return Kernel.prior(parts, PRIOR | shares)


class _Fit(NamedTuple):
    """`trust` is the chance that an outside number is right with little help from the text."""

    regression: Regression
    terms: tuple[Term, ...]
    on_pool: Floats
    left_out: Floats
    trust: float


def _fit(training: Training, inputs: dict[str, _Input]) -> _Fit:
    pool, rows = training.pool, training.rows
    shares = {
        name: each.signal.share * each.signal.relevance(pool, rows, training.points) for name, each in inputs.items()
    }
    kernel = _prior(pool, inputs, shares)
    carried = next((name for name, each in inputs.items() if isinstance(each.signal, Earlier)), None)
    trust = 0.0
    if carried is not None:
        posterior = _from_earlier(training, kernel, carried, inputs[carried])
    elif candidates := _candidates(training, inputs):
        posterior, trust = accounts.trusting_posterior(kernel, candidates, rows, training.points)
    else:
        posterior = Posterior.of(kernel, rows, training.points)
    regression = Regression.of(pool, rows, posterior)
    terms, on_pool = [], regression.on_pool(pool)
    for name, each in inputs.items():
        effect = each.part.effect(rows, posterior.duals[name])
        terms.append(Term(each.signal, each.scaler, effect))
        on_pool = on_pool + effect(each.part.values)
    return _Fit(regression, tuple(terms), on_pool, posterior.left_out, trust)


def _candidates(training: Training, inputs: dict[str, _Input]) -> list[accounts.Candidate]:
    """The outside numbers that follow the scores most closely, if any do."""
    if len(training.rows) > accounts.MOST_SCORES:
        return []
    reads = (training.pool, training.rows, training.points)
    ranked = []
    for name, each in inputs.items():
        if isinstance(each.signal, Outside) and (direction := each.signal.direction(*reads)):
            mean, spread = each.scaler.mean[0], each.scaler.spread[0]
            lines = each.signal.lines(*reads, direction, training.scale_size)
            standardised = [(slope * spread, height + slope * mean) for slope, height in lines]
            gaps = np.isnan(training.pool.numbers(each.signal.name))
            error = unexplained(training.points, each.part.values[training.rows, 0])
            ranked.append((error, accounts.Candidate(name, Linear(each.part.values), standardised, gaps)))
    ranked.sort(key=lambda pair: pair[0])
    return [candidate for _, candidate in ranked[: accounts.MOST_CANDIDATES]]


def _from_earlier(training: Training, kernel: Kernel, name: str, earlier: _Input) -> Posterior:
    """The earlier model's own score is the starting point. It is written as a slope on its standardised value."""
    own = earlier.part.values[training.rows, 0]
    mean, spread = earlier.scaler.mean.item(), np.nan_to_num(earlier.scaler.spread.item(), posinf=0)
    expected = mean + spread * own
    found = accounts.warm_start_posterior(kernel, name, training.rows, training.points, expected)
    with_slope = found.duals[name] + spread * own / max(own @ own, 1e-12)
    return Posterior({**found.duals, name: with_slope}, found.offset + mean, found.left_out + expected)


def _second_opinions(training: Training, inputs: dict[str, _Input]) -> tuple[SecondOpinion, ...]:
    outside = {name: each.signal for name, each in inputs.items() if isinstance(each.signal, Outside)}
    if not outside:
        return ()
    alone = _fit(training, {name: each for name, each in inputs.items() if name not in outside})
    known = (training.pool, training.rows, training.points, alone.on_pool)
    ceilings = tuple(each for signal in outside.values() for each in signal.ceilings(*known))
    return (SecondOpinion(alone.regression, alone.terms, ceilings),)
