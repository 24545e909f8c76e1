"""What every signal takes and gives."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

from annotate.arrays import Floats
from annotate.features.texts import Texts
from annotate.models import embeddings
from annotate.models.parts import Linear, Radial
from annotate.neural.packed import Detector
from annotate.parallel import Progress


@dataclass(frozen=True)
class Sources:
    """What a model's name or a project supplies, for signals to be made from."""

    encoder: str | None = None
    detector: Detector | None = None


class Signal(ABC):
    """A frozen dataclass, stored with the models that use it.

    Its values are standardised over the pool, and become a `part` of the kernel. Before any score is known, that
    part is expected to explain `share` of the scores' variance.
    """

    part: ClassVar[type[Linear] | type[Radial]]
    share: ClassVar[float]

    @classmethod
    @abstractmethod
    def of(cls, sources: Sources) -> list[Self]:
        """As many as these sources give, which may be none."""

    @property
    @abstractmethod
    def key(self) -> str:
        """The cache's key. It must change whenever `read` would give other numbers."""

    @abstractmethod
    def read(self, texts: list[str]) -> Floats:
        """The slow step: a row for each text, whatever the other texts are."""

    def values(self, texts: Texts) -> Floats:
        """A row for each text. Only those that are not in the cache are read."""
        return embeddings.embed(texts, self)

    def fitted(self, pool: Texts) -> Self:
        """The signal as a model keeps it, with whatever it takes from the pool. It sees no score."""
        return self

    def prepare(self, texts: Texts, progress: Progress = lambda _: None) -> None:
        """Fill the cache, so that a model can fit on these texts and score them at once."""
        embeddings.embed(self._to_read(texts), self, progress)

    def is_prepared(self, texts: Texts) -> bool:
        return embeddings.is_cached(self._to_read(texts), self)

    def _to_read(self, texts: Texts) -> Texts:
        return texts
