"""What every signal takes and gives."""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

from annotate.arrays import Floats, Ints
from annotate.engine.features.pool import Pool
from annotate.engine.features.surface import Scaler
from annotate.engine.features.texts import Texts
from annotate.engine.models import embeddings
from annotate.engine.models.kernel import Linear, Radial
from annotate.parallel import Progress


class Signal(ABC):
    """A frozen dataclass, stored with the models that use it.

    Its values are standardised over the pool, and become a `part` of the kernel. Before any score is known, that
    part is expected to explain `share` of the scores' variance.
    """

    part: ClassVar[type[Linear] | type[Radial]]
    share: ClassVar[float]

    @abstractmethod
    def values(self, texts: Texts) -> Floats:
        """A row for each text, whatever the other texts are."""

    def fitted(self, pool: Pool) -> Self:
        """The signal as a model keeps it, with whatever it takes from the pool. It sees no score."""
        return self

    def scaler(self, values: Floats) -> Scaler:
        """What standardises its values, given those of the pool."""
        return Scaler.of(values)

    def relevance(self, pool: Pool, rows: Ints, points: Ints) -> float:
        """The chance that it has anything to do with these scores. Its `share` is multiplied by that."""
        return 1.0

    def serves(self, trait: int) -> bool:
        return True

    def prepare(self, texts: Texts, progress: Progress = lambda _: None) -> None:
        """Do any slow work, so that a model can fit on these texts and score them at once."""
        progress(1)

    def is_prepared(self, texts: Texts) -> bool:
        return True


class SlowSignal(Signal):
    """One that a network has to read the texts for. What it read is kept in the cache."""

    @property
    @abstractmethod
    def key(self) -> str:
        """The cache's key. It must change whenever `read` would give other numbers."""

    @abstractmethod
    def read(self, texts: list[str]) -> Floats:
        """A row for each text, whatever the other texts are."""

    def values(self, texts: Texts) -> Floats:
        return embeddings.embed(texts, self)

    def prepare(self, texts: Texts, progress: Progress = lambda _: None) -> None:
        embeddings.embed(self._to_read(texts), self, progress)

    def is_prepared(self, texts: Texts) -> bool:
        return embeddings.is_cached(self._to_read(texts), self)

    def _to_read(self, texts: Texts) -> Texts:
        return texts
