"""Bernoulli naive Bayes with add-one smoothing: LightSide's default, and the engine of Miel's paper."""

from dataclasses import dataclass

import numpy as np

from annotate.models.base import Training
from annotate.models.lightside import UNSEEN, LinearClassifier, is_common, training_features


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
