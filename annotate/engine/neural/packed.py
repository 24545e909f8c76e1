"""What a neural run is, and trained networks as plain arrays. None of this needs torch."""

import hashlib
import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.domain.marks import token_spans
from annotate.engine.screening.copies import in_common, writers_of
from annotate.errors import AnnotateError

# Words and characters are numbered from the most frequent, after these two.
EDGE, UNKNOWN, FIRST = 0, 1, 2
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
OBJECTIVES = ("aes", "aes+lm", "aes+lm+ged", "aes+ged", "ged", "ged+lm")
ENOUGH_STEPS = 150
# With no errors to learn, a long run at the transformer's usual rate can end by giving every essay one score.
SCORE_ONLY_RATE = 5e-5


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


@dataclass(frozen=True)
class Settings:
    """The defaults are those of Cummins & Rei, and of the sequence labeller that they built on.

    The objective joins `aes` (the score), `ged` (a label for each token) and `lm` (language modelling).
    With `weighting` "summed", token losses are added up over an essay and the score's error is in points.
    With "averaged", they are means, and the score's error is in standard deviations.
    """

    architecture: Literal["bilstm", "transformer"] = "bilstm"
    objective: str = "aes+lm+ged"
    gamma: float = 0.1
    gamma_lm: float = 0.1
    weighting: Literal["summed", "averaged"] = "summed"
    seed: int = 1

    encoder: str = DEFAULT_ENCODER
    vectors: str | None = None
    embedding: int = 300
    hidden: int = 300
    characters: int = 100
    head: int = 50
    lm_vocabulary: int = 7500
    bidirectional: bool = True
    dropout: float = 0.5

    optimiser: Literal["adadelta", "adamw"] = "adadelta"
    rate: float = 1.0
    batch: int = 32
    epochs: int = 100
    patience: int = 7

    def has(self, task: str) -> bool:
        return task in self.objective.split("+")

    def without(self, task: str) -> "Settings":
        objective = "+".join(each for each in self.objective.split("+") if each != task)
        is_score_only = (self.architecture, objective) == ("transformer", "aes")
        return replace(self, objective=objective, rate=SCORE_ONLY_RATE if is_score_only else self.rate)

    def for_essays(self, count: int) -> "Settings":
        """An epoch of few essays is few steps, so there are more epochs: up to three times as many."""
        return replace(self, epochs=min(max(ENOUGH_STEPS * self.batch // count, self.epochs), 3 * self.epochs))


PAPER = Settings()
SMALL = replace(
    PAPER, embedding=64, hidden=64, characters=16, lm_vocabulary=2000, dropout=0.25, rate=4.0, batch=16, epochs=20
)
TRANSFORMER = Settings(
    architecture="transformer",
    objective="aes+ged",
    weighting="averaged",
    dropout=0.1,
    optimiser="adamw",
    rate=2e-4,
    batch=8,
    epochs=3,
)
PRESETS = {"paper": PAPER, "small": SMALL}
FOR_PROJECTS = {"bilstm": replace(SMALL, batch=8), "transformer": TRANSFORMER}


def for_detector(model: str, encoder: str | None) -> Settings:
    if model not in FOR_PROJECTS:
        raise AnnotateError(f"A detector's model is {' or '.join(FOR_PROJECTS)}.")
    return replace(FOR_PROJECTS[model].without("aes"), encoder=encoder or DEFAULT_ENCODER)
