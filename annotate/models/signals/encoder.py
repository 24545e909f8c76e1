"""How alike a pretrained encoder finds two essays."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from annotate.arrays import Floats
from annotate.errors import AnnotateError
from annotate.features.pool import Pool
from annotate.features.texts import Texts
from annotate.models.embeddings import all_cores
from annotate.models.parts import Linear, Radial
from annotate.models.signals.base import SlowSignal

# A model keeps this text's vector, to notice when other weights are put under the encoder's name.
PROBE = "Every essay deserves a fair reading."


@dataclass(frozen=True, eq=False)
class Encoding(SlowSignal):
    part: ClassVar[type[Linear] | type[Radial]] = Radial
    share = 0.3

    encoder: str
    probe: Floats = field(default_factory=lambda: np.zeros(0))

    @property
    def key(self) -> str:
        """A folder whose files change is another encoder."""
        folder = Path(self.encoder)
        files = [file.stat() for file in sorted(folder.iterdir()) if file.is_file()] if folder.is_dir() else []
        return " ".join([self.encoder, *(f"{file.st_size}:{file.st_mtime_ns}" for file in files)])

    def read(self, texts: list[str]) -> Floats:
        from annotate.neural import encoder

        with all_cores():
            return encoder.load(self.encoder, self.key).embed(texts)

    def values(self, texts: Texts) -> Floats:
        if self.probe.size and not self._is_unchanged(texts.cache):
            raise AnnotateError(
                f"The encoder {self.encoder!r} is not the one that this model was trained with. "
                "Put that one back, or close the round to train with the new one."
            )
        return super().values(texts)

    def fitted(self, pool: Pool) -> Self:
        return replace(self, probe=self._probe_now(pool.cache))

    def _to_read(self, texts: Texts) -> Texts:
        return Texts.joined([texts, Texts([PROBE])])

    def _probe_now(self, cache: Path | None) -> Floats:
        return super().values(Texts([PROBE], cache))[0]

    def _is_unchanged(self, cache: Path | None) -> bool:
        now = self._probe_now(cache)
        if now.shape != self.probe.shape:
            return False
        return bool(np.linalg.norm(now - self.probe) <= 0.02 * np.linalg.norm(self.probe))
