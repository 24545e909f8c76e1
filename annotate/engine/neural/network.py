"""What the two architectures share: their input, their heads, and the paper's Equation 1."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from annotate.domain import Marked
from annotate.domain.marks import token_labels, token_spans
from annotate.engine.neural.encoders import Pretrained, padded
from annotate.engine.neural.packed import Settings

UNLABELLED = -1
WINDOW = 512
LOWER, CAPITALISED, UPPER = range(3)


class Example:
    """An essay as tokens. `features` is where a network keeps what it has looked up for them.

    `offset` is added to the logit of its score: what is known of the essay beforehand.
    """

    def __init__(self, essay: Marked, offset: float = 0.0) -> None:
        self.essay, self.offset = essay, offset
        self.text = essay.text if essay.text.strip() else "."
        self.spans = token_spans(self.text)
        self.features: dict[str, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.spans)

    @cached_property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans.tolist()]

    @cached_property
    def labels(self) -> np.ndarray:
        errors = self.essay.errors
        return np.full(len(self), UNLABELLED) if errors is None else token_labels(self.spans, errors).astype(int)


@dataclass(frozen=True)
class States:
    """A vector for each token of each essay, a mask of the real tokens, and each essay's summed LM loss."""

    vectors: Tensor
    mask: Tensor
    lm_loss: Tensor | None = None


@dataclass(frozen=True)
class Outputs:
    scores: Tensor
    error_logits: Tensor
    states: States


class Network(nn.Module, ABC):
    """Subclasses turn tokens into states. `score_spread` is the standard deviation of the training scores."""

    score_spread: Tensor

    def __init__(self, settings: Settings, scale_size: int, width: int) -> None:
        super().__init__()
        self.settings, self.top = settings, scale_size - 1
        self.error_head = nn.Sequential(nn.Linear(width, settings.head), nn.Tanh(), nn.Linear(settings.head, 1))
        self.score_head = nn.Linear(width, 1)
        nn.init.zeros_(self.score_head.weight)
        self.register_buffer("score_spread", torch.ones(()))

    @abstractmethod
    def read(self, examples: Sequence[Example], with_lm: bool) -> States: ...

    @property
    def device(self) -> torch.device:
        return self.score_spread.device

    def drop(self, vectors: Tensor) -> Tensor:
        """Dropout with one mask for all the essays of a batch: on a CPU, drawing a mask for each is slow."""
        return vectors * nn.functional.dropout(torch.ones_like(vectors[0]), self.settings.dropout, self.training)

    @torch.no_grad()
    def start_from(self, examples: Sequence[Example]) -> None:
        """Begin by giving every essay the mean score, unless offsets say better."""
        if points := [example.essay.point for example in examples if example.essay.point is not None]:
            self.score_spread.fill_(max(float(np.std(points)), 0.3))
            mean = torch.logit(torch.tensor(np.mean(points) / self.top), eps=0.02)
            self.score_head.bias.fill_(0 if any(example.offset for example in examples) else mean)

    def forward(self, examples: Sequence[Example], with_lm: bool = False) -> Outputs:
        states = self.read(examples, with_lm)
        pooled = (states.vectors * states.mask[..., None]).sum(dim=1) / states.mask.sum(dim=1, keepdim=True)
        offsets = torch.tensor([example.offset for example in examples], device=self.device)
        scores = self.top * torch.sigmoid(self.score_head(pooled)[:, 0] + offsets)
        return Outputs(scores, self.error_head(states.vectors)[..., 0], states)

    def losses(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        """Each objective's loss, summed over the essays that have labels for it."""
        settings = self.settings
        outputs = self(examples, settings.has("lm"))
        averaged = settings.weighting == "averaged"
        tokens = outputs.states.mask.sum(dim=1).float().mean() if averaged else 1
        losses = {}
        if settings.has("ged"):
            labels, _ = padded([example.labels for example in examples], UNLABELLED, self.device)
            each = nn.functional.binary_cross_entropy_with_logits(
                outputs.error_logits, labels.float(), reduction="none"
            )
            losses["ged"] = (each * (labels != UNLABELLED)).sum() / tokens
        if outputs.states.lm_loss is not None:
            losses["lm"] = outputs.states.lm_loss.sum() / tokens
        if settings.has("aes"):
            points = [UNLABELLED if each.essay.point is None else each.essay.point for each in examples]
            targets = torch.tensor(points, device=self.device)
            errors = (outputs.scores - targets) / (self.score_spread if averaged else 1)
            losses["aes"] = (errors.square() * (targets != UNLABELLED)).sum()
        return losses


def equation_1(losses: dict[str, Tensor], settings: Settings) -> Tensor:
    """E = (1 - gamma) (E_ged + gamma_lm E_lm) + gamma E_aes. With only one of its two sides, gamma plays no part."""
    gamma = 0.0 if "aes" not in losses else 1.0 if len(losses) == 1 else settings.gamma
    weights = {"ged": 1 - gamma, "lm": (1 - gamma) * settings.gamma_lm, "aes": gamma}
    return torch.stack([weights[name] * loss for name, loss in losses.items()]).sum()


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
