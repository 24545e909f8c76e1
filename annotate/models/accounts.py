"""Several accounts of how the scores came about, each a Gaussian process, weighed by how well they explain them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from annotate.arrays import Floats, Ints
from annotate.features.gram import centred
from annotate.models.kernel import Posterior, invert
from annotate.models.parts import Part


@dataclass(frozen=True)
class Account:
    """`evidence` is the logarithm of its chance before any read times that of the scores, but for a constant.

    `precisions` are those of its left-out predictions.
    """

    posterior: Posterior
    evidence: float
    precisions: Floats


@dataclass(frozen=True)
class Blocks:
    """Each part's likenesses among the scored essays, as what is `typical` of them and what varies `around_it`.

    All essays share some wording. Unless that is taken out, it passes for a change in the level of the scores.
    """

    typical: dict[str, Floats]
    around_it: dict[str, Floats]

    @classmethod
    def of(cls, parts: Mapping[str, Part], rows: Ints) -> "Blocks":
        blocks = {name: part.block(rows, rows).astype(float) for name, part in parts.items()}
        return cls(
            {name: block.mean(axis=0) for name, block in blocks.items()},
            {name: centred(block) for name, block in blocks.items()},
        )

    def account(
        self, weights: Mapping[str, float], level: float, noise: Floats, scores: Floats, chance: float
    ) -> Account:
        """`level` is the variance of a constant term, and `chance` that of this account before any read."""
        covariance = sum(weights[name] * block for name, block in self.around_it.items())
        inverse, log_determinant = invert(covariance + level + np.diag(noise))
        dual, precisions = inverse @ scores, np.diag(inverse).copy()
        duals = {name: weight * (dual - dual.mean()) for name, weight in weights.items()}
        offset = level * dual.sum() - sum(self.typical[name] @ own for name, own in duals.items())
        evidence = np.log(chance) - (scores @ dual + log_determinant) / 2
        return Account(Posterior(duals, float(offset), scores - dual / precisions), evidence, precisions)


def unexplained(points: Ints, expected: Floats) -> float:
    """The variance around a straight line, drawn toward a quarter of a point squared while there are few scores."""
    line = np.vander(expected, 2)
    left = points - line @ np.linalg.lstsq(line, points)[0]
    return float((left @ left + 3 * 0.25) / (len(points) + 1))


def blend(accounts: Sequence[Account], scores: Ints | Floats) -> Posterior:
    """A score that is left out has no say in the accounts' weights either."""
    posteriors = [account.posterior for account in accounts]
    evidence = np.array([account.evidence for account in accounts])
    precisions = np.array([account.precisions for account in accounts])
    chances, left_out = special.softmax(evidence), np.array([each.left_out for each in posteriors])
    own = (np.log(precisions) - precisions * (scores - left_out) ** 2) / 2
    without_own = special.softmax(evidence[:, None] - own, axis=0)
    duals = {name: chances @ np.array([each.duals[name] for each in posteriors]) for name in posteriors[0].duals}
    offset = chances @ [each.offset for each in posteriors]
    return Posterior(duals, float(offset), (without_own * left_out).sum(axis=0))
