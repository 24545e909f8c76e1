"""What an earlier project's model expects of an essay."""

from dataclasses import dataclass
from typing import Any, Protocol

from annotate.arrays import Floats
from annotate.engine.features.texts import Texts
from annotate.engine.models.parts import Linear
from annotate.engine.models.signals.base import Signal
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
