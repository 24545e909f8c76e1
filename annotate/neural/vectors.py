"""Starting vectors for words: from a word2vec or GloVe file, or else from a pretrained encoder's embedding table."""

import gzip
from collections.abc import Iterator, Sequence
from io import BufferedIOBase
from itertools import chain
from pathlib import Path

import numpy as np

from annotate.arrays import Floats
from annotate.errors import AnnotateError
from annotate.neural.lexicon import lookup_form
from annotate.neural.pretrained import Pretrained

# About that of the Google News vectors, whatever the source's own.
SPREAD = 0.15


def starting_vectors(
    words: Sequence[str], width: int, file: str | None, encoder: str, rng: np.random.Generator
) -> Floats:
    """A row for each word. Wider vectors are cut to their principal components; what is missing is random."""
    known = from_file(Path(file), set(words)) if file else _from_encoder(encoder, words)
    table = rng.normal(0, SPREAD, (len(words), width))
    found = np.array([known[word] for word in words if word in known], float)
    if len(found) > 1:
        found -= found.mean(axis=0)
        if found.shape[1] > width:
            found = found @ np.linalg.eigh(found.T @ found)[1][:, -width:]
        table[[word in known for word in words], : found.shape[1]] = found * SPREAD / max(found.std(), 1e-9)
    return table


def _from_encoder(name: str, words: Sequence[str]) -> dict[str, Floats]:
    """The mean of a word's pieces."""
    pretrained = Pretrained.load(name)
    table = pretrained.model.get_input_embeddings().weight.detach().numpy()
    pieces = pretrained.tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
    return {word: table[own].mean(axis=0) for word, own in zip(words, pieces, strict=True) if own}


def from_file(path: Path, wanted: set[str]) -> dict[str, Floats]:
    """Text, or word2vec's binary form if the name has .bin; either may be gzipped. A word's first spelling counts."""
    found: dict[str, Floats] = {}
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            binary = ".bin" in path.suffixes
            for spelling, values in _binary(file) if binary else _text(file):
                if (word := lookup_form(spelling.decode(errors="replace"))) in wanted and word not in found:
                    found[word] = np.frombuffer(values, "<f4") if binary else np.array(values.split(), float)
    except OSError as error:
        raise AnnotateError(f"{path}: cannot be read ({error.strerror or error}).") from None
    except (ValueError, EOFError, IndexError):
        found = {}
    if len({len(vector) for vector in found.values()}) != 1 or not np.isfinite(list(found.values())).all():
        raise AnnotateError(f"{path}: this is not a word2vec or GloVe file with vectors for the essays' words.")
    return found


def _binary(file: BufferedIOBase) -> Iterator[tuple[bytes, bytes]]:
    count, width = map(int, file.readline().split())
    for _ in range(count):
        word = bytearray()
        while (byte := file.read(1)) != b" ":
            word.append(byte[0])
        yield bytes(word.strip()), file.read(4 * width)


def _text(file: BufferedIOBase) -> Iterator[tuple[bytes, bytes]]:
    """word2vec's text starts with a line of two counts, and GloVe's does not. A few GloVe words have spaces."""
    first = file.readline().removeprefix(b"\xef\xbb\xbf")
    if len(first.split()) == 2:
        first = file.readline()
    fields = len(first.split())
    for parts in map(bytes.split, chain([first], file)):
        if len(parts) == fields:
            yield parts[0], b" ".join(parts[1:])
