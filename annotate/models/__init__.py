"""Scoring models. A new one is a file and a line here, and inherits the contract tests."""

from typing import NamedTuple

from annotate.models.base import Model
from annotate.models.gp import GaussianProcess
from annotate.models.logistic import Logistic
from annotate.models.naive_bayes import NaiveBayes


class Kind(NamedTuple):
    """`rival` names the model of another kind that this one faces in a committee."""

    model: type[Model]
    rival: str
    summary: str


MODELS = {
    "gp": Kind(
        GaussianProcess,
        "logistic",
        "Learns from length, style and wording together, and needs the fewest scores.",
    ),
    "naive-bayes": Kind(
        NaiveBayes, "logistic", "Counts words and phrases, as in Miel's paper, and needs hundreds of scores."
    ),
    "logistic": Kind(
        Logistic, "naive-bayes", "Weighs words and phrases against each other, and needs hundreds of scores."
    ),
}
