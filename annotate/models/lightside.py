"""What the two classifiers of Miel's engine share: their features, and a linear score for each point."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from annotate.arrays import Floats, Ints
from annotate.features.ngrams import presence
from annotate.features.pool import LIGHTSIDE_MIN_DOCUMENTS
from annotate.features.texts import Texts
from annotate.models.base import Prediction, Training

# The score of a point that no training essay has. It is finite, so that sums and differences stay numbers.
UNSEEN = -1e9


def training_features(training: Training) -> tuple[Ints, sparse.csr_array]:
    """The n-grams that are common enough *within the training set*, and their presence in it.

    With the whole pool's vocabulary, naive Bayes collapses at small sizes.
    """
    vectors = training.pool.lightside
    present = vectors.presence.matrix[training.rows]
    kept = np.flatnonzero(np.bincount(present.indices, minlength=present.shape[1]) >= LIGHTSIDE_MIN_DOCUMENTS)
    return vectors.vocabulary.keys[kept], present[:, kept]


@dataclass(frozen=True)
class LinearClassifier:
    """`weights` has a row for each n-gram, and a column for each point."""

    keys: Ints
    weights: Floats
    biases: Floats

    def predict(self, texts: Texts) -> Prediction:
        scores = presence(texts.tagged_ngrams.over(self.keys)) @ self.weights + self.biases
        return Prediction.most_likely(special.log_softmax(scores, axis=1))
