"""How well a text is written, as the middle layers of a pretrained encoder see it."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

from annotate.arrays import Floats
from annotate.features.pool import Pool
from annotate.features.texts import Texts
from annotate.models.embeddings import all_cores
from annotate.models.signals import readers
from annotate.models.signals.encoder import Encoding
from annotate.parallel import Progress


@dataclass(frozen=True, eq=False)
class Reading(Encoding):
    """With no `encoder` named, the pool decides which it is."""

    # The layers above these add next to nothing about grammar and style, and are not run.
    depth: ClassVar[float] = 1 / 2
    stretches: ClassVar[int] = 1

    @property
    def key(self) -> str:
        return f"{super().key} depth {self.depth:.2f} in {self.stretches}"

    def read(self, texts: list[str]) -> Floats:
        from annotate.neural import reader

        with all_cores():
            return reader.load(self.encoder, self.depth, self.key).read(texts, self.stretches)

    def fitted(self, pool: Pool) -> Self:
        return Encoding.fitted(self._for(pool), pool)

    def prepare(self, texts: Texts, progress: Progress = lambda _: None) -> None:
        if (chosen := self._for(texts)).encoder:
            Encoding.prepare(chosen, texts, progress)
        progress(1)

    def is_prepared(self, texts: Texts) -> bool:
        chosen = self._for(texts)
        return not chosen.encoder or Encoding.is_prepared(chosen, texts)

    def _for(self, pool: Texts) -> Self:
        return replace(self, encoder=self.encoder or readers.for_pool(pool.texts).language.name)
