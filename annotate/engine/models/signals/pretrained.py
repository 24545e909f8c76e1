"""What pretrained encoders see in a text: its meaning, how well it is written, and its ideas."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median
from typing import ClassVar, NamedTuple, Self

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.engine.features.pool import Pool
from annotate.engine.features.surface import KNOWN_BY
from annotate.engine.features.texts import Texts
from annotate.engine.models.embeddings import all_cores
from annotate.engine.models.kernel import Linear, Radial
from annotate.engine.models.signals.base import SlowSignal
from annotate.errors import AnnotateError
from annotate.parallel import Progress

# A model keeps this text's vector, to notice when other weights are put under the encoder's name.
PROBE = "Every essay deserves a fair reading."
FIRST_TEXTS, FIRST_CHARACTERS = 200, 2000
ENGLISH_WORDS = {
    *("the", "and", "of", "to", "that", "it", "with", "this", "they", "you", "are", "be", "have", "not"),
    *("because", "would", "what", "there", "their", "she", "how", "from", "can", "when", "more", "should", "my"),
}
# Those words are about a quarter of English, and next to none of another language.
ENGLISH_TEXT, ENGLISH_POOL = 0.06, 0.8
# Up to this median length, about 100 words, a score turns on a few ideas, and a second encoder is quick.
SHORT_CHARACTERS = 550
CONCEPTS, FROM_TEXTS, STEPS = 400, 800, 6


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
        from annotate.engine.neural import encoders

        with all_cores():
            return encoders.load_encoder(self.encoder, self.key).embed(texts)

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


class Encoder(NamedTuple):
    name: str
    megabytes: int


class Readers(NamedTuple):
    """One sees how well a text is written. Only short answers get the other, which sees what it says."""

    language: Encoder
    meaning: Encoder | None


ENGLISH = Readers(Encoder("FacebookAI/roberta-base", 500), Encoder("intfloat/e5-small-v2", 135))
MULTILINGUAL = Readers(
    Encoder("FacebookAI/xlm-roberta-base", 1130),
    Encoder("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 480),
)


def for_pool(texts: Sequence[str]) -> Readers:
    first = [text[:FIRST_CHARACTERS] for text in texts[:FIRST_TEXTS] if text] or [""]
    in_english = sum(len(text) for text in first if _is_english(text))
    readers = ENGLISH if in_english >= ENGLISH_POOL * sum(map(len, first)) else MULTILINGUAL
    return readers if median(map(len, first)) <= SHORT_CHARACTERS else readers._replace(meaning=None)


def _is_english(text: str) -> bool:
    words = re.findall(r"\w+", text.lower())
    return sum(word in ENGLISH_WORDS for word in words) > ENGLISH_TEXT * len(words)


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
        from annotate.engine.neural import encoders

        with all_cores():
            return encoders.load_reader(self.encoder, self.depth, self.key).read(texts, self.stretches)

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
        return replace(self, encoder=self.encoder or for_pool(pool.texts).language.name)


@dataclass(frozen=True, eq=False)
class Concepts(Reading):
    """A concept is a cluster of the pool's phrases. An answer's value for it is how near its nearest phrase comes.

    In a pool of essays it has no encoder, and says nothing.
    """

    part = Linear
    depth = 1.0
    stretches = 16

    middle: Floats = field(default_factory=lambda: np.zeros(0))
    centres: Floats = field(default_factory=lambda: np.zeros(0))

    def fitted(self, pool: Pool) -> Self:
        chosen = self._for(pool)
        return pool.kept((Concepts, chosen.key), lambda: chosen._clustered(pool)) if chosen.encoder else chosen

    def values(self, texts: Texts) -> Floats:
        if not self.encoder:
            return np.zeros((len(texts), 1))
        return texts.kept(self, lambda: self._nearness(texts))

    def users(self, texts: Texts, writers: Ints) -> Ints:
        """For each concept, how many writers have a phrase that is nearer to it than to any other."""
        nearest = (self._centred_phrases(texts) @ self.centres.astype(np.float32).T).argmax(axis=1)
        pairs = np.unique(np.column_stack([nearest, np.repeat(writers, self.stretches)]), axis=0)
        return np.bincount(pairs[:, 0], minlength=len(self.centres))

    def blended(self, texts: Texts, writers: Ints, is_thin: np.ndarray) -> Self:
        """A concept that `is_thin` may be one student's phrase. It becomes the mean of several writers' nearest."""
        phrases, of_writer = self._centred_phrases(texts), np.repeat(writers, self.stretches)
        centres = self.centres.copy()
        for place, nearness in zip(
            np.flatnonzero(is_thin), centres[is_thin].astype(np.float32) @ phrases.T, strict=True
        ):
            order = np.argsort(-nearness)
            firsts = np.sort(np.unique(of_writer[order], return_index=True)[1])[:KNOWN_BY]
            centres[place] = _unit(phrases[order[firsts]].mean(axis=0)) * (len(firsts) == KNOWN_BY)
        return replace(self, centres=centres)

    def _centred_phrases(self, texts: Texts) -> Floats:
        """A unit vector for each stretch of each text."""
        return _unit(self._phrases(texts) - self.middle).reshape(-1, len(self.middle))

    def _for(self, pool: Texts) -> Self:
        usual = for_pool(pool.texts).meaning
        return replace(self, encoder=(self.encoder or usual.name) if usual else "")

    def _clustered(self, pool: Pool) -> Self:
        from sklearn.cluster import KMeans  # It is slow to import.

        phrases = np.unique(np.concatenate(self._phrases(pool)[:FROM_TEXTS]), axis=0)
        middle = phrases.mean(axis=0)
        clusters = KMeans(min(CONCEPTS, len(phrases)), init="random", n_init=1, max_iter=STEPS, random_state=0)
        centres = _unit(clusters.fit(_unit(phrases - middle)).cluster_centers_).astype(np.float16)
        clustered, writers = replace(super().fitted(pool), middle=middle, centres=centres), np.arange(len(pool))
        return clustered.blended(pool, writers, clustered.users(pool, writers) < KNOWN_BY)

    def _nearness(self, texts: Texts) -> Floats:
        phrases = self._centred_phrases(texts)
        return (phrases @ self.centres.astype(np.float32).T).reshape(len(texts), self.stretches, -1).max(axis=1)

    def _phrases(self, texts: Texts) -> Floats:
        return super().values(texts).reshape(len(texts), self.stretches, -1)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
