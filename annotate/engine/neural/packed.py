"""Trained networks and their words as plain arrays, which can be stored and passed about with no torch."""

import hashlib
import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.domain.marks import token_spans
from annotate.engine.neural.settings import Settings
from annotate.engine.screening.copies import in_common, writers_of

# Words and characters are numbered from the most frequent, after these two.
EDGE, UNKNOWN, FIRST = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Packed:
    """`weights` has the trained tensors end to end, in half precision. `about` is JSON that says how to unpack them."""

    about: str
    weights: Floats

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.about.encode() + self.weights.tobytes()).hexdigest()[:16]


@dataclass(frozen=True)
class Detector:
    """A token is a likely error where the network's chance reaches `threshold`.

    `precision` and `recall` come from the essays that chose the threshold, so they are a little high.
    """

    network: Packed
    threshold: float
    essays: int
    precision: float
    recall: float

    def __str__(self) -> str:
        return (
            f"Trained on {self.essays:,} essays. On others of the same file, which also tuned it, {self.precision:.0%} "
            f"of the words that it highlighted were errors, and it found {self.recall:.0%} of the errors."
        )


def lookup_form(word: str) -> str:
    return re.sub(r"\d", "0", word.lower())


def is_narrowed(packed: Packed) -> bool:
    return "narrowed" in json.loads(packed.about)


def narrowed(packed: Packed, texts: Sequence[str], writers: Ints | None = None) -> Packed:
    """A BiLSTM that knows only the words and characters that several writers of these texts use.

    Its language model goes too, which only helps in training, and could recite a phrase. A transformer lists no words.
    """
    about = json.loads(packed.about)
    lexicon, shapes = about["lexicon"], about["shapes"]
    if lexicon is None:
        return packed
    writers = writers_of(texts) if writers is None else writers
    words = in_common(([lookup_form(text[start:end]) for start, end in token_spans(text)] for text in texts), writers)
    characters = in_common(texts, writers)
    pieces = np.split(packed.weights, np.cumsum([math.prod(shape) for shape in shapes.values()])[:-1])
    tensors = {
        name: piece.reshape(shape)
        for (name, shape), piece in zip(shapes.items(), pieces, strict=True)
        if not name.startswith("lm_heads.")
    }
    lexicon["common"] = sum(word in words for word in lexicon["words"][: lexicon["common"]])
    for kind, table, known in [
        ("words", "embedding.weight", words),
        ("characters", "speller.embedding.weight", characters),
    ]:
        kept = [each in known for each in lexicon[kind]]
        lexicon[kind] = [each for each in lexicon[kind] if each in known]
        if table in tensors:
            tensors[table] = tensors[table][[True] * FIRST + kept]
    about["settings"]["objective"] = Settings(**about["settings"]).without("lm").objective
    about["shapes"] = {name: list(tensor.shape) for name, tensor in tensors.items()}
    return Packed(
        json.dumps(about | {"narrowed": True}), np.concatenate([tensor.ravel() for tensor in tensors.values()])
    )
