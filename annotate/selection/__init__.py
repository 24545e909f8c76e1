"""Ways to pick a batch. A new one is a file and a line here, and inherits the contract tests."""

from typing import NamedTuple

from annotate.selection import (
    committee,
    confidence,
    confidence_mmd,
    kmeans,
    length,
    mmd,
    mmd_trimmed,
    random,
    variance,
)
from annotate.selection.base import Strategy


class Kind(NamedTuple):
    """An `active` strategy needs scores. Before there are any, the learner picks at random in its place."""

    pick: Strategy
    active: bool
    summary: str


STRATEGIES = {
    "variance": Kind(variance.pick, False, "Picks the essays whose scores tell the most about all the others."),
    "random": Kind(random.pick, False, "Picks at random, as most scoring programmes do."),
    "length": Kind(length.pick, False, "Picks evenly from short to long essays."),
    "kmeans": Kind(kmeans.pick, False, "Picks typical essays of each cluster, and essays between clusters."),
    "mmd-jaccard": Kind(mmd.pick_jaccard, False, "Picks essays that share the fewest words and phrases."),
    "mmd-euclidean": Kind(
        mmd.pick_euclidean, False, "Picks the essays that lie farthest apart, counting rare words more."
    ),
    "mmd-trimmed": Kind(mmd_trimmed.pick, False, "As mmd-euclidean, but never the oddest tenth of the essays."),
    "confidence": Kind(confidence.pick, True, "Picks the essays that the model is least sure of."),
    "confidence-mmd": Kind(confidence_mmd.pick, True, "Picks essays that the model is unsure of, and that differ."),
    "committee": Kind(committee.pick, True, "Picks the essays on which two different models disagree most."),
}
