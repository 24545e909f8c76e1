"""Predictions for a model's own training essays, each made without that essay's score."""

from dataclasses import fields
from typing import NamedTuple

import numpy as np

from annotate.models.base import Model, Prediction, Trainer, Training
from annotate.models.gp import SignalProcess

FOLDS = 5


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
