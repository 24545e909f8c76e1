"""Pretrained encoders, by name from the Hugging Face hub or from a folder."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from annotate.arrays import Ints
from annotate.errors import AnnotateError

# A made-up tokenizer may have a piece or two beside its special tokens. A real one has at least an alphabet.
FEWEST_PIECES = 26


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
