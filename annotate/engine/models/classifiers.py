"""Miel's engine: naive Bayes and logistic regression on LightSide's features, and both as a committee."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize, sparse, special

from annotate.arrays import Floats, Ints
from annotate.engine.features.gram import centred, products
from annotate.engine.features.pool import LIGHTSIDE_MIN_DOCUMENTS
from annotate.engine.features.texts import Texts
from annotate.engine.models.base import Model, Prediction, Training

FOLDS = 4
# The score of a point that no training essay has. It is finite, so that sums and differences stay numbers.
UNSEEN = -1e9
# Up to this many essays, fitting in the space that they span is the faster way to the same model.
MAX_ESSAYS_FOR_SPAN = 2000


@dataclass(frozen=True)
class Calibration:
    """Platt's scaling: a logistic curve from a prediction's margin to the chance that it is right."""

    intercept: float = 0.0
    slope: float = 0.0

    @classmethod
    def fit(cls, training: Training, uncalibrated: Callable[[Training], Model]) -> "Calibration":
        """Each score is predicted by a model that has not seen it."""
        count = len(training.rows)
        if count < FOLDS or not training.calibrate:
            return cls()
        fold = np.arange(count) % FOLDS
        margins, right = np.zeros(count), np.zeros(count)
        for out in (fold == each for each in range(FOLDS)):
            prediction = uncalibrated(training.only(~out)).predict(training.pool)
            margins[out] = _margin(prediction)[training.rows[out]]
            right[out] = prediction.points[training.rows[out]] == training.points[out]

        def loss(values: Floats) -> float:
            odds = values[0] + values[1] * margins
            return float(np.sum(np.logaddexp(0, odds) - right * odds) + values @ values / 2)

        return cls(*optimize.minimize(loss, np.zeros(2), bounds=[(None, None), (0, None)]).x.tolist())

    def __call__(self, prediction: Prediction) -> Prediction:
        return replace(prediction, confidence=special.expit(self.intercept + self.slope * _margin(prediction)))


def _margin(prediction: Prediction) -> Floats:
    """The log odds of the machine score, on a scale that tames the thousands that naive Bayes reaches."""
    return np.arcsinh(np.clip(-prediction.doubt, -1e4, 1e4))


def is_common(documents: Floats | Ints) -> NDArray[np.bool_]:
    """Whether n-grams are in enough essays *of the training set* to be features.

    With the whole pool's vocabulary, naive Bayes collapses at small sizes.
    """
    return documents >= LIGHTSIDE_MIN_DOCUMENTS


def training_features(training: Training) -> tuple[Ints, sparse.csr_array]:
    """The pool's n-grams, and their presence in the scored essays."""
    vectors = training.pool.lightside
    return vectors.vocabulary.keys, vectors.presence.matrix[training.rows]


@dataclass(frozen=True)
class LinearClassifier(ABC):
    """`weights` has a row for each n-gram, and a column for each point."""

    keys: Ints
    weights: Floats
    biases: Floats
    calibration: Calibration = field(default_factory=Calibration)

    @classmethod
    @abstractmethod
    def uncalibrated(cls, training: Training) -> Self: ...

    @classmethod
    def fit(cls, training: Training) -> Self:
        return replace(cls.uncalibrated(training), calibration=Calibration.fit(training, cls.uncalibrated))

    def predict(self, texts: Texts) -> Prediction:
        scores = texts.tagged_ngrams.total(self.keys, self.weights) + self.biases
        return self.calibration(Prediction.most_likely(special.log_softmax(scores, axis=1)))


@dataclass(frozen=True)
class NaiveBayes(LinearClassifier):
    @classmethod
    def uncalibrated(cls, training: Training) -> "NaiveBayes":
        keys, present = training_features(training)
        membership = np.eye(training.scale_size, dtype=np.float32)[training.points]
        essays = membership.sum(axis=0, dtype=float)
        documents = present.T @ membership
        kept = is_common(documents.sum(axis=1))
        chance = (documents[kept] + 1) / (essays + 2)
        biases = np.log(essays + 1) + np.log1p(-chance).sum(axis=0)
        weights = np.log(chance) - np.log1p(-chance)
        return cls(keys[kept], weights, np.where(essays > 0, biases, UNSEEN))


@dataclass(frozen=True)
class Logistic(LinearClassifier):
    @classmethod
    def uncalibrated(cls, training: Training) -> "Logistic":
        keys, present = training_features(training)
        kept = np.flatnonzero(is_common(np.bincount(present.indices, minlength=len(keys))))
        keys, present = keys[kept], present[:, kept]
        seen, counts = np.unique(training.points, return_counts=True)
        weights = np.zeros((len(keys), training.scale_size))
        biases = np.full(training.scale_size, UNSEEN)
        if len(seen) == 1 or len(keys) == 0:
            biases[seen] = np.log(counts)
        else:
            solve = _in_span if len(training.rows) <= MAX_ESSAYS_FOR_SPAN else _solve
            weights[:, seen], biases[seen] = solve(present, training.points)
        return cls(keys, weights, biases)


def _in_span(present: sparse.csr_array, points: Ints) -> tuple[Floats, Floats]:
    """The best weights are a mix of the essays' own vectors, so n columns can stand for tens of thousands."""
    gram = products(present).astype(float)
    factor = linalg.cholesky(centred(gram) + 1e-6 * np.eye(len(gram)), lower=True)
    reduced, biases = _solve(factor, points)
    mix = linalg.solve_triangular(factor, reduced, lower=True, trans="T")
    mix -= mix.mean(axis=0)
    return present.T @ mix, biases - gram.mean(axis=0) @ mix


def _solve(features: Floats | sparse.csr_array, points: Ints) -> tuple[Floats, Floats]:
    from sklearn.linear_model import (
        LogisticRegression,
    )  # Slow to import, and the default model has no use for it.

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")  # True of any first round on a long scale.
        fitted = LogisticRegression(max_iter=2000).fit(features, points)
    if len(fitted.classes_) == 2:
        return fitted.coef_.T * [0, 1], fitted.intercept_ * [0, 1]
    return fitted.coef_.T, fitted.intercept_


@dataclass(frozen=True)
class Ensemble:
    bayes: NaiveBayes
    logistic: Logistic
    calibration: Calibration

    @classmethod
    def fit(cls, training: Training) -> "Ensemble":
        def members(some: Training) -> "Ensemble":
            return cls(NaiveBayes.uncalibrated(some), Logistic.uncalibrated(some), Calibration())

        return replace(members(training), calibration=Calibration.fit(training, members))

    def predict(self, texts: Texts) -> Prediction:
        """The expected score, rounded. The most likely one would nearly always be naive Bayes's, which is so sure."""
        both = (self.bayes.predict(texts).log_probabilities, self.logistic.predict(texts).log_probabilities)
        mean = Prediction.most_likely(np.logaddexp(*both) - np.log(2))
        return self.calibration(Prediction.of(mean.raw, np.rint(mean.raw).astype(int), mean.log_probabilities))
