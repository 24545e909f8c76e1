"""The Gaussian process of a project that starts from an earlier model: it learns only what that one gets wrong.

A few reads cannot tell a small change from chance, and correcting for chance would spoil a good model. A large change
must be corrected at once. So several accounts of what has changed are each weighed by how well they explain the reads.
"""

from itertools import product

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.models.accounts import Blocks, blend, unexplained
from annotate.models.kernel import PRIOR, Kernel, Posterior

# From so many scores on, the usual search for the kernel's weights has enough to go on.
ENOUGH_SCORES = 400
# Three things may have changed, each little or much: its size, and the chance of that before any read. The sizes are
# variances, as shares of what the earlier model leaves unexplained.
SEVERITY = ((0.07**2, 0.2), (0.7**2, 0.8))
SPREAD = ((0.05**2, 0.8), (0.4**2, 0.2))
# Of what is valued in an essay: the factor on the usual prior of its measures, and on that of its words.
TASTE = (((0.02, 0.5), 0.9), ((1.0, 1.5), 0.1))
MEASURES = ("overall", "length", "style")
NOISE = 0.85


def posterior(prior: Kernel, earlier: str, rows: Ints, points: Ints, expected: Floats) -> Posterior:
    """Of the points less what was `expected` of them. `earlier` names that model's part of the kernel."""
    misses = points - expected
    if len(rows) >= ENOUGH_SCORES:
        return Posterior.of(prior, rows, misses)
    size, blocks = unexplained(points, expected), Blocks.of(prior.parts, rows)
    noise, accounts = np.full(len(rows), size * NOISE), []
    for (severity, first), (spread, second), ((measures, words), third) in product(SEVERITY, SPREAD, TASTE):
        shares = {name: weight * _taste(name, measures, words) for name, weight in prior.weights.items()}
        weights = {name: size * share for name, share in (shares | {earlier: spread}).items()}
        accounts.append(blocks.account(weights, size * severity, noise, misses, first * second * third))
    return blend(accounts, misses)


def _taste(part: str, measures: float, words: float) -> float:
    """A signal that is new to this project counts in full."""
    return measures if part in MEASURES else words if part in PRIOR else 1.0
