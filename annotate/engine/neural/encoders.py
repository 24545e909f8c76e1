"""Pretrained encoders, from the Hugging Face hub or a folder, and texts as their vectors."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from annotate.arrays import Floats, Ints
from annotate.errors import AnnotateError

# A made-up tokenizer may have a piece or two beside its special tokens. A real one has at least an alphabet.
FEWEST_PIECES = 26
# Lower layers see spelling and grammar, and upper ones meaning.
DEPTHS = (1 / 3, 2 / 3, 1)
# Sentence encoders were trained on short texts, and attention is quadratic in the length.
WINDOW = 256
WINDOWS_AT_ONCE = {"cpu": 8, "cuda": 128}
# Attention is quadratic in the length, and longer windows score no better.
READER_WINDOW = 256
# A window is padded to a multiple of this, whatever its neighbours are, so that its vectors do not depend on them.
STEP = 8
TOKENS_AT_ONCE = {"cpu": 2048, "cuda": 32768}


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@dataclass(frozen=True)
class Pretrained:
    tokenizer: Any
    model: Any

    @classmethod
    def load(cls, name: str) -> "Pretrained":
        """The network is used only for a model that is not on this machine yet. No code of the model's is run."""
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        # Otherwise a model with no safetensors is named to a service of the hub, which opens a pull request on it.
        os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
        if Path(name).is_absolute() and not Path(name).is_dir():
            raise AnnotateError(f"The encoder {name!r} could not be loaded: there is no such folder.")
        reason = ""
        for offline in (True, False):
            options: dict[str, Any] = {"local_files_only": offline, "trust_remote_code": False}
            try:
                tokenizer = _tokenizer(name, options)  # First, so that whole weights imply a whole tokenizer.
                model = transformers.AutoModel.from_pretrained(
                    name, use_safetensors=True, dtype=torch.float32, **options
                )
                encoder = model.get_encoder() if model.config.is_encoder_decoder else model
                return cls(tokenizer, encoder)
            except Exception as error:  # The hub, the network and each kind of model raise errors of their own.
                reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise AnnotateError(
            f"The encoder {name!r} could not be loaded: check its name or folder, and the network ({reason})."
        )

    def frame(self) -> tuple[list[int], list[int]]:
        """The special tokens that go before and after a text."""
        framed = self.tokenizer("a", return_special_tokens_mask=True)
        inner = np.flatnonzero(np.array(framed["special_tokens_mask"]) == 0)
        return framed["input_ids"][: inner[0]], framed["input_ids"][inner[-1] + 1 :]

    def pieces(self, texts: Sequence[str], **options: bool) -> Any:
        """A student who types [SEP] has written text, not a special token."""
        return self.tokenizer(
            list(texts), add_special_tokens=False, split_special_tokens=True, verbose=False, **options
        )

    def room(self, most: int) -> int:
        """The pieces that fit in a window, beside its frame."""
        return (
            min(most, self.tokenizer.model_max_length, getattr(self.model.config, "max_position_embeddings", most)) - 4
        )

    def windows(self, pieces: int, most: int) -> list[slice]:
        """Stretches of even length that cover a whole text, and that the encoder can take with their frame."""
        edges = np.linspace(0, pieces, max(-(-pieces // self.room(most)), 1) + 1).astype(int).tolist()
        return [slice(start, end) for start, end in pairwise(edges)]


def _tokenizer(name: str, options: dict[str, Any]) -> Any:
    """Where its files are missing, as after a download that was cut short, transformers makes up an empty one."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
    words = tokenizer.get_vocab().keys() - tokenizer.get_added_vocab().keys() - set(tokenizer.all_special_tokens)
    if len(words) < FEWEST_PIECES:
        raise AnnotateError("its tokenizer's files are missing")
    return tokenizer


def padded(
    rows: Sequence[Sequence[int] | Ints], padding: int, on: torch.device, width: int = 0
) -> tuple[torch.Tensor, torch.Tensor]:
    """The rows as one tensor, and a mask of what is not padding."""
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(max(lengths.max(), width)) < lengths[:, None]
    values = np.full(mask.shape, padding, np.int64)
    values[mask] = np.concatenate(rows)
    return torch.from_numpy(values).to(on, non_blocking=True), torch.from_numpy(mask).to(on, non_blocking=True)


class Encoder:
    def __init__(self, name: str) -> None:
        self.pretrained = Pretrained.load(name)
        self.device = device()
        self.pretrained.model.to(self.device).eval()

    @torch.inference_mode()
    def embed(self, texts: Sequence[str]) -> Floats:
        """The mean over all of a text's tokens, at three depths. A long text is read in windows, to its end."""
        tokenizer, (before, after) = self.pretrained.tokenizer, self.pretrained.frame()
        pieces = self.pretrained.pieces(texts)["input_ids"]
        windows = [
            (owner, [*before, *own[window], *after] or [0])
            for owner, own in enumerate(pieces)
            for window in self.pretrained.windows(len(own), WINDOW)
        ]
        windows.sort(key=lambda window: len(window[1]))  # Neighbours then need little padding.
        sums, step = [], WINDOWS_AT_ONCE[self.device.type]
        for start in range(0, len(windows), step):
            ids, mask = padded(
                [row for _, row in windows[start : start + step]], tokenizer.pad_token_id or 0, self.device
            )
            layers = self.pretrained.model(
                input_ids=ids, attention_mask=mask.long(), output_hidden_states=True
            ).hidden_states
            chosen = (layers[max(round(depth * (len(layers) - 1)), 1)] for depth in DEPTHS)
            sums.append(torch.cat([(layer * mask[..., None]).sum(dim=1) for layer in chosen], dim=1).cpu().numpy())
        owners, totals = [owner for owner, _ in windows], np.zeros((len(texts), sums[0].shape[1]))
        np.add.at(totals, owners, np.concatenate(sums))
        return totals / np.bincount(owners, [len(row) for _, row in windows])[:, None]


@lru_cache(maxsize=1)
def load_encoder(name: str, version: str = "") -> Encoder:
    """The last encoder stays loaded until its name or `version` changes."""
    return Encoder(name)


def has_bfloat16() -> bool:
    """Where a processor has no instructions for it, it is slower than full precision."""
    features = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    return bool(features.get("avx512_bf16") or features.get("amx_bf16"))


class Reader:
    """It keeps only the lowest `depth` of the encoder's layers, as a share of them."""

    def __init__(self, name: str, depth: float) -> None:
        self.pretrained, self.device = Pretrained.load(name), device()
        model = self.pretrained.model
        count = getattr(model.config, "num_hidden_layers", 0)
        stacks = (each for each in model.modules() if isinstance(each, torch.nn.ModuleList) and len(each) == count)
        if (layers := next(stacks, None)) is not None:
            del layers[max(round(depth * count), 1) :]
        model.to(self.device).eval()
        self.is_halved = self.device.type == "cpu" and has_bfloat16()

    def read(self, texts: Sequence[str], stretches: int) -> Floats:
        """Each text is read to its end, and cut into so many even stretches. Its row has the mean of each."""
        (before, after), pieces = self.pretrained.frame(), self.pretrained.pieces(texts)["input_ids"]
        pieces = [own or before or after or [0] for own in pieces]
        windows = [
            (owner, span)
            for owner, own in enumerate(pieces)
            for span in self.pretrained.windows(len(own), READER_WINDOW)
        ]
        rows = [[*before, *pieces[owner][span], *after] for owner, span in windows]
        means = np.zeros((len(texts), stretches, self.pretrained.model.config.hidden_size), np.float32)
        for at, vectors in self._vectors(rows):
            owner, span = windows[at]
            shares = _shares(len(pieces[owner]), stretches)[:, span]
            means[owner] += shares @ vectors[len(before) : len(rows[at]) - len(after)]
        return means.reshape(len(texts), -1)

    def _vectors(self, rows: Sequence[list[int]]) -> Iterator[tuple[int, Floats]]:
        """Each row's place, and a vector for each of its tokens."""

        def width(at: int) -> int:
            return min(-(-len(rows[at]) // STEP) * STEP, max(self.pretrained.room(READER_WINDOW), len(rows[at])))

        # Sums and norms stay in full precision. Weights are converted once for as long as this lasts.
        with torch.no_grad(), torch.autocast("cpu", torch.bfloat16, enabled=self.is_halved):
            for size, alike in groupby(sorted(range(len(rows)), key=width), width):
                places, step = list(alike), max(TOKENS_AT_ONCE[self.device.type] // size, 1)
                for some in (places[start : start + step] for start in range(0, len(places), step)):
                    yield from zip(some, self._last_layer([rows[at] for at in some], size), strict=True)

    def _last_layer(self, rows: Sequence[list[int]], width: int) -> Floats:
        ids, mask = padded(rows, self.pretrained.tokenizer.pad_token_id or 0, self.device, width)
        return self.pretrained.model(input_ids=ids, attention_mask=mask.long()).last_hidden_state.float().cpu().numpy()


def _shares(tokens: int, stretches: int) -> Floats:
    """By stretch and token, the weight in the stretch's mean. In a very short text, stretches share a token."""
    shares = np.zeros((stretches, tokens), np.float32)
    for row, (start, end) in zip(shares, pairwise(np.linspace(0, tokens, stretches + 1).astype(int)), strict=True):
        row[start : max(end, start + 1)] = 1 / max(end - start, 1)
    return shares


@lru_cache(maxsize=2)
def load_reader(name: str, depth: float, version: str = "") -> Reader:
    """It stays loaded until `version` changes."""
    return Reader(name, depth)
