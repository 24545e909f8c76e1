"""Scoring models. A new one is a file and a line here, and inherits the contract tests."""

from pathlib import Path
from typing import NamedTuple

from annotate.engine.models.base import Trainer
from annotate.engine.models.classifiers import Ensemble, Logistic, NaiveBayes
from annotate.engine.models.gp import SignalProcess
from annotate.engine.models.networks import BiLstmScorer, TransformerScorer
from annotate.engine.models.signals.base import Signal
from annotate.engine.models.signals.pretrained import Concepts, Encoding, Reading
from annotate.engine.neural.packed import DEFAULT_ENCODER
from annotate.errors import AnnotateError


class Kind(NamedTuple):
    """`committee` names the two models whose disagreement the strategy of that name looks for."""

    model: Trainer
    committee: tuple[str, str]
    summary: str
    takes_encoder: bool = False
    is_slow: bool = False


READER = "gp-reader"
MIELS_PAIR = ("naive-bayes", "logistic")

MODELS = {
    "gp": Kind(SignalProcess, ("gp", "logistic"), "Learns from length, style and wording, and needs few scores."),
    READER: Kind(
        SignalProcess,
        (READER, "logistic"),
        "As gp, and it reads for meaning and control of the language: better, for a download and some minutes.",
        takes_encoder=True,
    ),
    "gp-encoder": Kind(
        SignalProcess,
        ("gp-encoder", "logistic"),
        "As gp, with a pretrained encoder: slightly better on some tasks, for a download and some minutes.",
        takes_encoder=True,
    ),
    "naive-bayes": Kind(NaiveBayes, MIELS_PAIR, "Counts words and phrases, as Miel did, and needs hundreds of scores."),
    "logistic": Kind(Logistic, MIELS_PAIR, "Weighs words and phrases together, and needs hundreds of scores."),
    "ensemble": Kind(Ensemble, MIELS_PAIR, "Averages naive-bayes and logistic, and needs hundreds of scores."),
    "bilstm": Kind(
        BiLstmScorer,
        ("bilstm", "gp"),
        "Cummins & Rei's network, which also learns from error marks. It needs many more scores than gp.",
        takes_encoder=True,
        is_slow=True,
    ),
    "transformer": Kind(
        TransformerScorer,
        ("transformer", "gp"),
        "Fine-tunes a pretrained encoder on scores and error marks. It needs many scores, and minutes for each round.",
        takes_encoder=True,
        is_slow=True,
    ),
}


class Recipe(NamedTuple):
    """A model as users name it: `gp`, or with an encoder of their choice, `gp-encoder:NAME` or `gp-encoder:FOLDER`."""

    name: str
    encoder: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Recipe":
        name, _, encoder = text.partition(":")
        return cls(name.strip().lower(), encoder.strip() or None)

    def checked(self) -> "Recipe":
        """A folder gets its whole path, so that the recipe means the same in every process."""
        if self.name not in MODELS:
            raise AnnotateError(f"There is no model {self.name!r}; the models are {', '.join(MODELS)}.")
        if self.encoder is None:
            return self
        if not MODELS[self.name].takes_encoder:
            raise AnnotateError(f"The model {self.name} takes no encoder.")
        folder = Path(self.encoder).expanduser()
        return Recipe(self.name, str(folder.resolve())) if folder.is_dir() else self

    @property
    def takes_signals(self) -> bool:
        return MODELS[self.name].model is SignalProcess

    @property
    def signals(self) -> tuple[Signal, ...]:
        """Those that come with the name. A project may attach more."""
        if self.name == READER:
            return Reading(self.encoder or ""), Concepts(self.encoder or "")
        return (Encoding(self.encoder or DEFAULT_ENCODER),) if self.name == "gp-encoder" else ()

    @property
    def is_slow(self) -> bool:
        """Whether a fit can take longer than scorers should wait."""
        return MODELS[self.name].is_slow

    def __str__(self) -> str:
        return f"{self.name}:{self.encoder}" if self.encoder else self.name
