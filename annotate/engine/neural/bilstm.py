"""The model of Cummins & Rei: one BiLSTM over the whole essay, with a language model in each direction."""

import gzip
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import BufferedIOBase
from itertools import chain, groupby
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from annotate.arrays import Floats
from annotate.engine.neural.encoders import Pretrained, padded
from annotate.engine.neural.network import Example, Network, States
from annotate.engine.neural.packed import EDGE, FIRST, UNKNOWN, Settings, lookup_form
from annotate.errors import AnnotateError

MAX_WORD_CHARACTERS = 24
WORD_LENGTHS = (5, 9)
# The commonest words are predicted directly, and rarer ones in two steps, which is several times faster.
LM_CUTOFFS = (100, 500)
# A word seen once is hidden this often in training, so that the model learns what to do with unknown words.
HIDE_RARE = 0.5
# About that of the Google News vectors, whatever the source's own.
SPREAD = 0.15


@dataclass(frozen=True)
class Lexicon:
    """The first `common` words occur more than once."""

    words: list[str]
    common: int
    characters: list[str]

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Lexicon":
        spellings = Counter(word for example in examples for word in example.words)
        words = Counter(lookup_form(word) for word in spellings.elements())
        ordered = sorted(words, key=lambda word: (-words[word], word))
        return cls(ordered, sum(count > 1 for count in words.values()), sorted(set("".join(spellings))))


class TwoWay(nn.Module):
    """An LSTM each way. Rows are reversed within their own length, so that padding never reaches a state.

    Packed sequences would do the same, several times slower on a CPU.
    """

    def __init__(self, inputs: int, hidden: int, both: bool = True) -> None:
        super().__init__()
        self.ways = nn.ModuleList(nn.LSTM(inputs, hidden, batch_first=True) for _ in range(1 + both))

    def forward(self, inputs: Tensor, mask: Tensor) -> list[Tensor]:
        states = [self.ways[0](inputs)[0]]
        if len(self.ways) == 2:
            rows, length = mask.shape
            within = (mask.sum(dim=1, keepdim=True) - 1 - torch.arange(length, device=mask.device)) % length
            mirror = within + length * torch.arange(rows, device=mask.device)[:, None]
            backward = self.ways[1](nn.functional.embedding(mirror, inputs.flatten(0, 1)))[0]
            states.append(nn.functional.embedding(mirror, backward.flatten(0, 1)))
        return states


class Speller(nn.Module):
    """A vector for a word from its characters, which shows case and misspelling."""

    def __init__(self, characters: list[str], size: int, width: int) -> None:
        super().__init__()
        self.numbers = {character: number for number, character in enumerate(characters, FIRST)}
        self.embedding = nn.Embedding(len(characters) + FIRST, size)
        self.lstm = TwoWay(size, size)
        self.output = nn.Sequential(nn.Linear(2 * size, width), nn.Tanh())

    def forward(self, examples: Sequence[Example]) -> Tensor:
        words = sorted({word for example in examples for word in example.words}, key=lambda word: (len(word), word))
        # Short words go apart from long ones, or most of the work would be on padding.
        groups = groupby(words, key=lambda word: bisect_left(WORD_LENGTHS, len(word)))
        vectors = self.output(torch.cat([self._read(list(group)) for _, group in groups]))
        places = {word: place for place, word in enumerate(words)}
        rows = [[places[word] for word in example.words] for example in examples]
        return nn.functional.embedding(padded(rows, 0, vectors.device)[0], vectors)

    def _read(self, words: list[str]) -> Tensor:
        letters, mask = padded([self._spell(word) for word in words], EDGE, self.embedding.weight.device)
        forward, backward = self.lstm(self.embedding(letters), mask)
        return torch.cat([forward[torch.arange(len(words)), mask.sum(dim=1) - 1], backward[:, 0]], dim=1)

    def _spell(self, word: str) -> list[int]:
        return [self.numbers.get(character, UNKNOWN) for character in word[:MAX_WORD_CHARACTERS]]


class WordGuesser(nn.Module):
    def __init__(self, hidden: int, width: int, words: int) -> None:
        super().__init__()
        self.layer = nn.Sequential(nn.Linear(hidden, width), nn.Tanh())
        cutoffs = [cutoff for cutoff in LM_CUTOFFS if cutoff < words] or [1]
        self.softmax = nn.AdaptiveLogSoftmaxWithLoss(width, words, cutoffs, div_value=1.0, head_bias=True)

    def forward(self, states: Tensor, targets: Tensor) -> Tensor:
        """The loss for each target."""
        return -self.softmax(self.layer(states).flatten(0, 1), targets.flatten()).output.view_as(targets)


class BiLstm(Network):
    def __init__(self, settings: Settings, scale_size: int, lexicon: Lexicon) -> None:
        ways = 1 + settings.bidirectional
        super().__init__(settings, scale_size, ways * settings.hidden)
        self.lexicon = lexicon
        self.numbers = {word: number for number, word in enumerate(lexicon.words, FIRST)}
        self.embedding = nn.Embedding(len(lexicon.words) + FIRST, settings.embedding)
        self.speller = Speller(lexicon.characters, settings.characters, settings.head) if settings.characters else None
        inputs = settings.embedding + (settings.head if self.speller else 0)
        self.lstm = TwoWay(inputs, settings.hidden, settings.bidirectional)
        self.lm_size = min(settings.lm_vocabulary, lexicon.common) + FIRST
        self.lm_heads = nn.ModuleList(
            WordGuesser(settings.hidden, settings.head, self.lm_size) for _ in range(ways if settings.has("lm") else 0)
        )

    def read(self, examples: Sequence[Example], with_lm: bool) -> States:
        words, mask = padded([self._numbers(example) for example in examples], EDGE, self.device)
        shown = words
        if self.training:
            hidden = (words >= self.lexicon.common + FIRST) & (torch.rand(words.shape, device=self.device) < HIDE_RARE)
            shown = words.masked_fill(hidden, UNKNOWN)
        inputs = self.embedding(shown)
        if self.speller:
            inputs = torch.cat([inputs, self.speller(examples)], dim=2)
        states = [self.drop(way) for way in self.lstm(self.drop(inputs), mask)]
        return States(torch.cat(states, dim=2), mask, self._lm_loss(states, words, mask) if with_lm else None)

    def _lm_loss(self, states: list[Tensor], words: Tensor, mask: Tensor) -> Tensor:
        """Forward states predict the next word, and backward ones the word before. Neither has seen its target."""
        targets = nn.functional.pad(words.masked_fill(words >= self.lm_size, UNKNOWN), (1, 1), value=EDGE)
        losses = [
            head(way, target)
            for head, way, target in zip(self.lm_heads, states, (targets[:, 2:], targets[:, :-2]), strict=False)
        ]
        return (torch.stack(losses).sum(dim=0) * mask).sum(dim=1)

    def _numbers(self, example: Example) -> np.ndarray:
        if "words" not in example.features:
            example.features["words"] = np.array(
                [self.numbers.get(lookup_form(word), UNKNOWN) for word in example.words]
            )
        return example.features["words"]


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
