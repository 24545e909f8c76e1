"""What a neural run is. This module needs no torch."""

from dataclasses import dataclass, replace
from typing import Literal

from annotate.errors import AnnotateError

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
OBJECTIVES = ("aes", "aes+lm", "aes+lm+ged", "aes+ged", "ged", "ged+lm")
ENOUGH_STEPS = 150
# With no errors to learn, a long run at the transformer's usual rate can end by giving every essay one score.
SCORE_ONLY_RATE = 5e-5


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
