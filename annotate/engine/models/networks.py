"""Cummins & Rei's BiLSTM, and the fine-tuned encoder, as models of a project. Torch is imported when one is used.

Both learn the score, and errors where training essays have marks. A mean over tokens cannot see length, so the
length-only model's prediction is an offset to the score head. A fifth of the training scores are kept back to choose
the epoch, the stretch and `confidence`. With the strategy `committee`, the network and `gp` are the committee.
"""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy import special

from annotate.arrays import Floats
from annotate.domain import Marked
from annotate.engine.features.texts import Texts
from annotate.engine.features.tokens import normalise, straightened
from annotate.engine.models.base import Ordinal, Prediction, Training
from annotate.engine.models.length import LengthOnly
from annotate.engine.neural.packed import DEFAULT_ENCODER, FOR_PROJECTS, Packed

# The network never trains on one score in so many. Those choose the epoch, and show how far off it is.
KEPT_OUT = 5
NEAREST_TO_AN_END = 0.02


@dataclass(frozen=True)
class NetworkScorer:
    """A mean over tokens cannot see length, so the network starts from the length-only model and learns the rest."""

    architecture: ClassVar[str]

    length: LengthOnly
    network: Packed
    ordinal: Ordinal

    @classmethod
    def fit(cls, training: Training) -> Self:
        from annotate.engine.neural import tasks

        pool, order = training.pool, np.random.default_rng(0).permutation(len(training.rows))
        rows, points, kept_out = training.rows[order], training.points[order], len(order) // KEPT_OUT
        marked = {normalise(essay.text): replace(essay, text=straightened(essay.text)) for essay in training.marked}
        essays = [
            replace(marked.get(pool.texts[row], Marked(pool.texts[row])), point=point)
            for row, point in zip(rows.tolist(), points.tolist(), strict=True)
        ]
        settings = replace(FOR_PROJECTS[cls.architecture], encoder=training.encoder or DEFAULT_ENCODER)
        if all(essay.errors is None for essay in essays[kept_out:]):
            settings = settings.without("ged")
        length = LengthOnly.fit(training)
        offsets = _offsets(length, pool)[rows]
        network = tasks.fit_scorer(
            settings, training.scale_size, essays, offsets, kept_out, pool.cache, training.progress
        )
        on_pool = _raw(length, network, pool)
        unseen = replace(training, rows=rows[: kept_out or None], points=points[: kept_out or None])
        return cls(length, network, Ordinal.fit(unseen, on_pool, on_pool[unseen.rows]))

    def predict(self, texts: Texts) -> Prediction:
        return self.ordinal.predict(_raw(self.length, self.network, texts))

    def recall(self, texts: Texts, raw: Floats) -> None:
        """Take its earlier predictions for these texts, so that it need not read them again."""
        texts.from_networks[self.network.digest] = raw


class BiLstmScorer(NetworkScorer):
    architecture = "bilstm"


class TransformerScorer(NetworkScorer):
    architecture = "transformer"


def _offsets(length: LengthOnly, texts: Texts) -> Floats:
    share = length.predict(texts).raw / len(length.ordinal.cuts)
    return special.logit(share.clip(NEAREST_TO_AN_END, 1 - NEAREST_TO_AN_END))


def _raw(length: LengthOnly, network: Packed, texts: Texts) -> Floats:
    if network.digest not in texts.from_networks:
        from annotate.engine.neural import tasks

        texts.from_networks[network.digest] = tasks.scores(network, texts.texts, _offsets(length, texts))
    return texts.from_networks[network.digest]
