"""Signals from what a project has attached: an earlier project's model, and an error detector."""

from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from annotate.arrays import Floats
from annotate.engine.features.texts import Texts
from annotate.engine.models.embeddings import all_cores
from annotate.engine.models.kernel import Linear
from annotate.engine.models.signals.base import Signal, SlowSignal
from annotate.engine.neural.packed import Detector
from annotate.parallel import Progress, part_of


class Scorer(Protocol):
    """As much of a model as this needs to know. It gives a `Prediction`, which a signal cannot import."""

    def predict(self, texts: Texts) -> Any: ...


@dataclass(frozen=True, eq=False)
class Earlier(Signal):
    """`step` turns a point of its scale into points of this project's."""

    part = Linear
    share = 0.6

    model: Scorer
    step: float = 1.0
    trait: int = 0

    def serves(self, trait: int) -> bool:
        return trait == self.trait

    def values(self, texts: Texts) -> Floats:
        return texts.kept(self, lambda: self.step * self.model.predict(texts).raw[:, None])

    def prepare(self, texts: Texts, progress: Progress = lambda _: None) -> None:
        for done, signal in enumerate(self._own_signals):
            signal.prepare(texts, part_of(progress, done, len(self._own_signals)))
        progress(1)

    def is_prepared(self, texts: Texts) -> bool:
        return all(signal.is_prepared(texts) for signal in self._own_signals)

    @property
    def _own_signals(self) -> list[Signal]:
        """Only a Gaussian process has any."""
        return [term.signal for term in getattr(self.model, "terms", ())]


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
