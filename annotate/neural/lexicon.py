"""The words that a BiLSTM knows. This module needs no torch."""

import json
import math
import re
from collections.abc import Sequence

import numpy as np

from annotate.arrays import Ints
from annotate.marks import token_spans
from annotate.neural.packed import Packed
from annotate.neural.settings import Settings
from annotate.screening.writers import in_common, writers_of

# Words and characters are numbered from the most frequent, after these two.
EDGE, UNKNOWN, FIRST = 0, 1, 2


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
