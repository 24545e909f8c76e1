"""Ways to pick a batch. A new one is a file and a line here, and inherits the contract tests."""

from typing import NamedTuple

from annotate.engine.selection import baselines, kmeans, mmd, uncertainty, variance
from annotate.engine.selection.base import Strategy


class Kind(NamedTuple):
    """An `active` strategy needs scores. Before there are any, the learner picks at random in its place."""

    pick: Strategy
    active: bool
    summary: str


STRATEGIES = {
    "variance": Kind(variance.pick, False, "Picks the essays whose scores tell the most about all the others."),
    "random": Kind(baselines.pick_at_random, False, "Picks at random, as most scoring programmes do."),
    "length": Kind(baselines.pick_by_length, False, "Picks evenly from short to long essays."),
    "kmeans": Kind(kmeans.pick, False, "Picks typical essays of each cluster, and essays between clusters."),
    "mmd-jaccard": Kind(mmd.pick_jaccard, False, "Picks essays that share the fewest words and phrases."),
    "mmd-euclidean": Kind(
        mmd.pick_euclidean, False, "Picks the essays that lie farthest apart, counting rare words more."
    ),
    "mmd-trimmed": Kind(mmd.pick_trimmed, False, "As mmd-euclidean, but never the oddest tenth of the essays."),
    "confidence": Kind(uncertainty.pick_by_confidence, True, "Picks the essays that the model is least sure of."),
    "confidence-mmd": Kind(
        uncertainty.pick_spread_out, True, "Picks essays that the model is unsure of, and that differ."
    ),
    "committee": Kind(
        uncertainty.pick_by_committee, True, "Picks the essays on which two different models disagree most."
    ),
}
