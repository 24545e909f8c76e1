"""The Gaussian process of a project that starts from an earlier model: it learns only what that one gets wrong.

A few reads cannot tell a small change from chance, and correcting for chance would spoil a good model. A large change
must be corrected at once. So several accounts of what has changed are each weighed by how well they explain the reads.
"""

from itertools import product

import numpy as np
from scipy import special

from annotate.arrays import Floats, Ints
from annotate.features.gram import centred
from annotate.models.kernel import PRIOR, Kernel, Posterior, invert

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
    unexplained = _unexplained(points, expected)
    blocks = {name: part.block(rows, rows).astype(float) for name, part in prior.parts.items()}
    # All essays share some wording. Unless that is taken out, it passes for a change in severity.
    typical, around_it = (
        {name: block.mean(axis=0) for name, block in blocks.items()},
        {name: centred(block) for name, block in blocks.items()},
    )
    accounts, evidence, precisions = [], [], []
    for (severity, first), (spread, second), ((measures, words), third) in product(SEVERITY, SPREAD, TASTE):
        shares = {name: weight * _taste(name, measures, words) for name, weight in prior.weights.items()}
        weights = {name: unexplained * share for name, share in (shares | {earlier: spread}).items()}
        covariance = sum(weights[name] * block for name, block in around_it.items())
        inverse, log_determinant = invert(covariance + unexplained * (severity + NOISE * np.eye(len(rows))))
        dual, precision = inverse @ misses, np.diag(inverse)
        duals = {name: weight * (dual - dual.mean()) for name, weight in weights.items()}
        offset = unexplained * severity * dual.sum() - sum(typical[name] @ own for name, own in duals.items())
        accounts.append(Posterior(duals, float(offset), misses - dual / precision))
        evidence.append(np.log(first * second * third) - (misses @ dual + log_determinant) / 2)
        precisions.append(precision)
    return _blend(accounts, np.array(evidence), np.array(precisions), misses)


def _taste(part: str, measures: float, words: float) -> float:
    """A signal that is new to this project counts in full."""
    return measures if part in MEASURES else words if part in PRIOR else 1.0


def _unexplained(points: Ints, expected: Floats) -> float:
    """The variance around a straight line, drawn toward a quarter of a point squared while there are few scores."""
    line = np.vander(expected, 2)
    left = points - line @ np.linalg.lstsq(line, points)[0]
    return float((left @ left + 3 * 0.25) / (len(points) + 1))


def _blend(accounts: list[Posterior], evidence: Floats, precisions: Floats, misses: Floats) -> Posterior:
    """A score that is left out has no say in the accounts' weights either."""
    chances, left_out = special.softmax(evidence), np.array([each.left_out for each in accounts])
    own = (np.log(precisions) - precisions * (misses - left_out) ** 2) / 2
    without_own = special.softmax(evidence[:, None] - own, axis=0)
    duals = {name: chances @ np.array([each.duals[name] for each in accounts]) for name in accounts[0].duals}
    return Posterior(duals, float(chances @ [each.offset for each in accounts]), (without_own * left_out).sum(axis=0))
