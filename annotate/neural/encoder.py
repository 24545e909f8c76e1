"""Essays as vectors from a frozen encoder."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch

from annotate.arrays import Floats
from annotate.neural.pretrained import Pretrained, device, padded

# Lower layers see spelling and grammar, and upper ones meaning.
DEPTHS = (1 / 3, 2 / 3, 1)
# Sentence encoders were trained on short texts, and attention is quadratic in the length.
WINDOW = 256
WINDOWS_AT_ONCE = {"cpu": 8, "cuda": 128}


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
def load(name: str, version: str = "") -> Encoder:
    """The last encoder stays loaded until its name or `version` changes."""
    return Encoder(name)
