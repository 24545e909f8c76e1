"""Texts as vectors from a frozen encoder, as quickly as a processor allows."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise

import numpy as np
import torch

from annotate.arrays import Floats
from annotate.neural.pretrained import Pretrained, device, padded

# Attention is quadratic in the length, and longer windows score no better.
WINDOW = 256
# A window is padded to a multiple of this, whatever its neighbours are, so that its vectors do not depend on them.
STEP = 8
TOKENS_AT_ONCE = {"cpu": 2048, "cuda": 32768}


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
            (owner, span) for owner, own in enumerate(pieces) for span in self.pretrained.windows(len(own), WINDOW)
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
            return min(-(-len(rows[at]) // STEP) * STEP, max(self.pretrained.room(WINDOW), len(rows[at])))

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
def load(name: str, depth: float, version: str = "") -> Reader:
    """It stays loaded until `version` changes."""
    return Reader(name, depth)
