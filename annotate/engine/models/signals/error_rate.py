"""The share of an essay's words that the project's detector takes for errors."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annotate.arrays import Floats
from annotate.engine.features.texts import Texts
from annotate.engine.models.embeddings import all_cores
from annotate.engine.models.parts import Linear
from annotate.engine.models.signals.base import SlowSignal
from annotate.engine.neural.packed import Detector


@dataclass(frozen=True, eq=False)
class ErrorRate(SlowSignal):
    part = Linear
    share = 0.1

    detector: Detector

    @classmethod
    def of(cls, detector: Detector | None) -> tuple[Self, ...]:
        return (cls(detector),) if detector else ()

    @property
    def key(self) -> str:
        return f"detector {self.detector.network.digest}"

    def read(self, texts: list[str]) -> Floats:
        from annotate.engine.neural.tasks import error_rates

        with all_cores():
            return error_rates(self.detector, texts)[:, None]

    def values(self, texts: Texts) -> Floats:
        """The square root evens out the spread of a rate."""
        return np.sqrt(super().values(texts))
