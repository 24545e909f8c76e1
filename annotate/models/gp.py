"""Gaussian-process regression, the default model: on the text's own features, and on any signals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from annotate.arrays import Floats
from annotate.features.ngrams import presence
from annotate.features.pool import Pool, Vocabulary
from annotate.features.surface import Measures, Scaler, Surface
from annotate.features.texts import Texts
from annotate.models.base import Prediction, Training
from annotate.models.kernel import PRIOR, Kernel, Posterior, parts_of
from annotate.models.ordinal import Ordinal
from annotate.models.parts import Bumps, Linear, Radial, Slope
from annotate.models.signals.base import Signal


@dataclass(frozen=True)
class Regression:
    """The posterior mean, less the signals' terms. Linear parts are folded into one weight for each feature."""

    surface: Surface
    vocabulary: Vocabulary
    offset: float
    measures: Floats
    tfidf: Floats
    presence: Floats
    curved: Bumps

    @classmethod
    def of(cls, training: Training, posterior: Posterior) -> "Regression":
        pool, rows = training.pool, training.rows
        dual = {name: posterior.dual_of(name) for name in PRIOR}
        linear = [dual[name] @ getattr(pool.measures, name)[rows] for name in ("overall", "length", "style")]
        return cls(
            pool.surface,
            pool.vectors.vocabulary,
            posterior.offset,
            np.concatenate(linear),
            dual["tfidf"].astype(np.float32) @ pool.vectors.tfidf.matrix[rows],
            dual["presence"].astype(np.float32) @ pool.vectors.presence.matrix[rows],
            Radial(pool.measures.style).effect(rows, dual["curved"]),
        )

    def __call__(self, texts: Texts) -> Floats:
        if isinstance(texts, Pool) and texts.has_surface(self.surface):
            return self.on_pool(texts)
        counts = texts.ngrams.over(self.vocabulary.keys)
        return self._mean(self.surface.measure(texts), self.vocabulary.tfidf(counts), presence(counts))

    def on_pool(self, pool: Pool) -> Floats:
        """For the pool that it was fitted on, whose features are at hand."""
        return self._mean(pool.measures, pool.vectors.tfidf.matrix, pool.vectors.presence.matrix)

    def _mean(self, measures: Measures, tfidf: sparse.csr_array, present: sparse.csr_array) -> Floats:
        linear = np.hstack([measures.overall, measures.length, measures.style]) @ self.measures
        return self.offset + linear + self.curved(measures.style) + tfidf @ self.tfidf + present @ self.presence


@dataclass(frozen=True)
class Term:
    """What one signal adds to a prediction."""

    signal: Signal
    scaler: Scaler
    effect: Slope | Bumps

    def __call__(self, texts: Texts) -> Floats:
        return self.effect(self.scaler(self.signal.values(texts)))


@dataclass(frozen=True)
class SignalProcess:
    regression: Regression
    terms: tuple[Term, ...]
    ordinal: Ordinal

    @classmethod
    def fit(cls, training: Training) -> "SignalProcess":
        return cls.fit_with_left_out(training)[0]

    @classmethod
    def fit_with_left_out(cls, training: Training) -> tuple["SignalProcess", Prediction]:
        """Leave-one-out, in closed form. The kernel's weights and the `Ordinal` are still fitted to all the scores."""
        pool, rows = training.pool, training.rows
        inputs = _inputs(pool, training.signals)
        posterior = Posterior.of(_prior(pool, inputs), rows, training.points)
        regression = Regression.of(training, posterior)
        terms, on_pool = [], regression.on_pool(pool)
        for name, each in inputs.items():
            effect = each.part.effect(rows, posterior.dual_of(name))
            terms.append(Term(each.signal, each.scaler, effect))
            on_pool = on_pool + effect(each.part.values)
        ordinal = Ordinal.fit(training, on_pool, posterior.left_out)
        return cls(regression, tuple(terms), ordinal), ordinal.predict(posterior.left_out)

    def predict(self, texts: Texts) -> Prediction:
        return self.ordinal.predict(sum((term(texts) for term in self.terms), self.regression(texts)))


def prior(pool: Pool, signals: Sequence[Signal] = ()) -> Kernel:
    """The kernel that a model with these signals starts from, for whatever else needs to know what is alike."""
    return _prior(pool, _inputs(pool, signals))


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
        scaler = Scaler.of(values)
        inputs[f"signal {number}"] = _Input(signal, scaler, signal.part(scaler(values)))
    return inputs


def _prior(pool: Pool, inputs: dict[str, _Input]) -> Kernel:
    parts = parts_of(pool) | {name: each.part for name, each in inputs.items()}
    return Kernel.prior(parts, PRIOR | {name: each.signal.share for name, each in inputs.items()})
