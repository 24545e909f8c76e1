"""Scoring models. A new one is a file and a line here, and inherits the contract tests."""

from typing import NamedTuple

from annotate.models.base import Model
from annotate.models.ensemble import Ensemble
from annotate.models.gp import GaussianProcess
from annotate.models.logistic import Logistic
from annotate.models.naive_bayes import NaiveBayes


class Kind(NamedTuple):
    """`committee` names the two models whose disagreement the strategy of that name looks for."""

    model: type[Model]
    committee: tuple[str, str]
    summary: str


MIELS_PAIR = ("naive-bayes", "logistic")

MODELS = {
    "gp": Kind(GaussianProcess, ("gp", "logistic"), "Learns from length, style and wording, and needs few scores."),
    "naive-bayes": Kind(NaiveBayes, MIELS_PAIR, "Counts words and phrases, as Miel did, and needs hundreds of scores."),
    "logistic": Kind(Logistic, MIELS_PAIR, "Weighs words and phrases together, and needs hundreds of scores."),
    "ensemble": Kind(Ensemble, MIELS_PAIR, "Averages naive-bayes and logistic, and needs hundreds of scores."),
}
