"""Ways to pick a batch. A new one is a file and a line here, and inherits the contract tests."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from annotate.arrays import Ints
from annotate.selection import (
    committee,
    confidence,
    confidence_mmd,
    kmeans,
    leading,
    length,
    mmd,
    mmd_trimmed,
    random,
    variance,
)
from annotate.selection.base import Strategy


class Kind(NamedTuple):
    """An `active` strategy needs scores. Before there are any, it picks at random.

    `for_process` takes the place of `pick` where the model is a Gaussian process.
    """

    pick: Strategy
    active: bool
    summary: str
    for_process: Strategy | None = None


def _by_distance(pick: Callable[..., Ints], active: bool, summary: str) -> Kind:
    return Kind(pick, active, summary, partial(pick, view=leading.view))


STRATEGIES = {
    "variance": Kind(variance.pick, False, "Picks the essays whose scores tell the most about all the others."),
    "random": Kind(random.pick, False, "Picks at random, as most scoring programmes do."),
    "length": Kind(length.pick, False, "Picks evenly from short to long essays."),
    "kmeans": Kind(kmeans.pick, False, "Picks typical essays of each cluster, and essays between clusters."),
    "mmd-jaccard": _by_distance(mmd.pick_jaccard, False, "Picks essays that share the fewest words and phrases."),
    "mmd-euclidean": _by_distance(
        mmd.pick_euclidean, False, "Picks the essays that lie farthest apart, counting rare words more."
    ),
    "mmd-trimmed": _by_distance(mmd_trimmed.pick, False, "As mmd-euclidean, but never the oddest tenth of the essays."),
    "confidence": Kind(confidence.pick, True, "Picks the essays that the model is least sure of."),
    "confidence-mmd": _by_distance(
        confidence_mmd.pick, True, "Picks essays that the model is unsure of, and that differ."
    ),
    "committee": Kind(committee.pick, True, "Picks the essays on which two different models disagree most."),
}
