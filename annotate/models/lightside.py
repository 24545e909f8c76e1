"""What the two classifiers of Miel's engine share: their features, and a linear score for each point."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from annotate.arrays import Floats, Ints
from annotate.features.pool import LIGHTSIDE_MIN_DOCUMENTS
from annotate.features.texts import Texts
from annotate.models.base import Prediction, Training
from annotate.models.calibration import Calibration

# The score of a point that no training essay has. It is finite, so that sums and differences stay numbers.
UNSEEN = -1e9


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
