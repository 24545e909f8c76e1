"""The essays that a learner may pick from, with the features that depend on all of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from annotate.arrays import Floats, Ints
from annotate.engine.features.gram import Gram, centred, unit_rows
from annotate.engine.features.ngrams import Bag, presence
from annotate.engine.features.surface import KNOWN_BY, Measures, Surface
from annotate.engine.features.texts import Texts

# LightSide's default: a feature must occur in so many essays.
LIGHTSIDE_MIN_DOCUMENTS = 5
COMPONENTS = 10


@dataclass(frozen=True)
class Vocabulary:
    keys: Ints
    idf: Floats

    @classmethod
    def of(cls, bag: Bag, min_documents: int) -> "Vocabulary":
        kept = bag.documents >= min_documents
        idf = np.log((bag.counts.shape[0] + 1) / (bag.documents[kept] + 1)) + 1
        return cls(bag.keys[kept], idf.astype(np.float32))

    def tfidf(self, counts: sparse.csr_array) -> sparse.csr_array:
        weights = (1 + np.log(counts.data)) * self.idf[counts.indices]
        return unit_rows(sparse.csr_array((weights, counts.indices, counts.indptr), counts.shape))


@dataclass(frozen=True)
class Vectors:
    """The pool's essays as n-gram vectors, weighted in two ways."""

    vocabulary: Vocabulary
    presence: Gram
    tfidf: Gram


class Pool(Texts):
    @cached_property
    def students(self) -> Ints:
        """How many students wrote each text. With short answers, that can be hundreds."""
        return np.ones(len(self), int)

    @cached_property
    def vectors(self) -> Vectors:
        vocabulary = Vocabulary.of(self.ngrams, KNOWN_BY)
        counts = self.ngrams.over(vocabulary.keys)
        return Vectors(vocabulary, Gram(presence(counts)), Gram(vocabulary.tfidf(counts)))

    def tfidf_of(self, texts: Texts) -> sparse.csr_array:
        """Any texts, in the pool's vocabulary."""
        vocabulary = self.vectors.vocabulary
        return vocabulary.tfidf(texts.ngrams.over(vocabulary.keys))

    @cached_property
    def lightside(self) -> Vectors:
        """Miel's features. They are true or false, so his tf-idf has no term frequencies."""
        vocabulary = Vocabulary.of(self.tagged_ngrams, LIGHTSIDE_MIN_DOCUMENTS)
        present = presence(self.tagged_ngrams.over(vocabulary.keys))
        return Vectors(vocabulary, Gram(present), Gram(vocabulary.tfidf(present)))

    @cached_property
    def components(self) -> Floats:
        """The first principal components of Miel's tf-idf vectors."""
        rows = np.arange(len(self))
        gram = centred(self.lightside.tfidf.block(rows, rows))
        values, vectors = linalg.eigh(gram, subset_by_index=(max(len(self) - COMPONENTS, 0), len(self) - 1))
        return vectors * np.sqrt(np.maximum(values, 0))

    @cached_property
    def _surface(self) -> tuple[Surface, Measures]:
        return Surface.fit(self)

    def has_surface(self, surface: Surface) -> bool:
        """Whether that very surface was fitted on this pool."""
        return "_surface" in vars(self) and self.surface is surface

    @property
    def surface(self) -> Surface:
        return self._surface[0]

    @property
    def measures(self) -> Measures:
        """Each essay against the others. Models learn from these."""
        return self._surface[1]

    @cached_property
    def measures_with_own(self) -> Measures:
        """Each essay against all, itself included. Models score from these, as they do not know the pool's essays."""
        return self.surface.measure(self)
