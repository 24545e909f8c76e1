"""The same error and score heads on a fine-tuned encoder."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from annotate.engine.neural.encoders import Pretrained, padded
from annotate.engine.neural.network import Example, Network, States
from annotate.engine.neural.settings import Settings

WINDOW = 512
LOWER, CAPITALISED, UPPER = range(3)


class Transformer(Network):
    """A long essay is read in windows, to its end. A token's state is that of its first piece."""

    def __init__(self, settings: Settings, scale_size: int, pretrained: Pretrained) -> None:
        super().__init__(settings, scale_size, pretrained.model.config.hidden_size)
        self.pretrained, self.encoder, self.frame = pretrained, pretrained.model, pretrained.frame()
        # Many encoders lower-case their input, and could then never see a missing capital.
        self.case = nn.Embedding(3, self.encoder.get_input_embeddings().embedding_dim)
        nn.init.zeros_(self.case.weight)
        self.encoder.get_input_embeddings().requires_grad_(False)

    def train(self, mode: bool = True) -> "Transformer":
        """The encoder's own dropout stays off: on a CPU it would take a third of the time."""
        super().train(mode)
        self.encoder.eval()
        return self

    def read(self, examples: Sequence[Example], with_lm: bool) -> States:
        before, after = self.frame
        rows: list[list[int]] = []
        cases, places = [], []
        for example in examples:
            features, own = self._features(example), []
            for window in self.pretrained.windows(len(features["pieces"]), WINDOW):
                own.append(len(rows) * WINDOW + len(before) + np.arange(window.stop - window.start))
                rows.append([*before, *features["pieces"][window].tolist(), *after])
                cases.append([LOWER] * len(before) + features["cases"][window].tolist() + [LOWER] * len(after))
            places.append(np.concatenate(own)[features["firsts"]])
        pieces, real = padded(rows, self.pretrained.tokenizer.pad_token_id or 0, self.device)
        inputs = self.encoder.get_input_embeddings()(pieces) + self.case(padded(cases, LOWER, self.device)[0])
        states = self.encoder(inputs_embeds=inputs, attention_mask=real.long()).last_hidden_state
        index, mask = padded(places, 0, self.device)
        return States(self.drop(states[torch.div(index, WINDOW, rounding_mode="floor"), index % WINDOW]), mask)

    def _features(self, example: Example) -> dict[str, np.ndarray]:
        if "pieces" not in example.features:
            encoded = self.pretrained.pieces([example.text], return_offsets_mapping=True)
            pieces = np.array(encoded["input_ids"][0] or [self.pretrained.tokenizer.unk_token_id or 0])
            ends = np.array([end for _, end in encoded["offset_mapping"][0]] or [1])
            cases = np.array([UPPER if word[1:].isupper() else int(word[0].isupper()) for word in example.words])
            example.features |= {
                "pieces": pieces,
                "cases": cases[np.searchsorted(example.spans[:, 1], ends).clip(max=len(example) - 1)],
                "firsts": np.searchsorted(ends, example.spans[:, 0], side="right").clip(max=len(pieces) - 1),
            }
        return example.features
