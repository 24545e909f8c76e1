"""Ways to pick a batch. A new one is a file and a line here, and inherits the contract tests."""

from typing import NamedTuple

from annotate.selection import committee, confidence, mmd, random, variance
from annotate.selection.base import Strategy


class Kind(NamedTuple):
    """An `active` strategy needs scores. Before there are any, it picks at random."""

    pick: Strategy
    active: bool
    summary: str


STRATEGIES = {
    "variance": Kind(variance.pick, False, "Picks the essays whose scores tell the most about all the others."),
    "random": Kind(random.pick, False, "Picks at random, as most scoring programmes do."),
    "mmd-jaccard": Kind(mmd.pick_jaccard, False, "Picks essays that share the fewest words and phrases."),
    "mmd-euclidean": Kind(
        mmd.pick_euclidean, False, "Picks the essays that lie farthest apart, counting rare words more."
    ),
    "confidence": Kind(confidence.pick, True, "Picks the essays that the model is least sure of."),
    "committee": Kind(committee.pick, True, "Picks the essays on which two different models disagree most."),
}
