"""Multinomial logistic regression on the features of Miel's engine, with an L2 penalty of C = 1."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from annotate.arrays import Floats, Ints
from annotate.features.gram import centred, products
from annotate.models.base import Training
from annotate.models.lightside import UNSEEN, LinearClassifier, is_common, training_features

# Up to this many essays, fitting in the space that they span is the faster way to the same model.
MAX_ESSAYS_FOR_SPAN = 2000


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
