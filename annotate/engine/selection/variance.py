"""Pick the essays whose scores would tell the Gaussian process most about all the others.

This is greedy A-optimal design: each pick most lowers the predictive variance, summed over the students.
"""

import numpy as np
from scipy import linalg

from annotate.arrays import Floats, Ints
from annotate.engine.models import gp
from annotate.engine.models.kernel import MOST_EXACT
from annotate.engine.selection.base import Situation

# Oddness is the squared distance from the pool's centre. At its median the noise is as usual; at twice that, fourfold.
ODD_SHARE, ODD_POWER = 0.2, 4
# With thousands of scores one more matters little, so samples of this size stand for the scored and the unscored.
AT_SCALE = 1000


def pick(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    training = situation.training
    rows, candidates = training.rows, rng.permutation(situation.candidates)
    if len(rows) > MOST_EXACT:
        rows, candidates = rng.choice(rows, AT_SCALE, replace=False), candidates[: max(AT_SCALE, 2 * n)]
    kernel, students = gp.prior(training.pool, training.signals), training.pool.students
    covariance = kernel.block(candidates, candidates)
    middle = covariance.mean(dtype=float)
    oddness = np.diag(covariance) - 2 * covariance.mean(axis=1, dtype=float) + middle
    usual = max(np.median(oddness), 1e-3)

    def noise(oddness: Floats, of: Ints) -> Floats:
        """The kernel is least true of odd essays, so they count for less, unless many students wrote the same."""
        return kernel.noise * (1 - ODD_SHARE + ODD_SHARE * (oddness / usual / students[of]) ** ODD_POWER)

    if situation.has_scores:
        scored, between = kernel.block(rows, rows), kernel.block(rows, candidates)
        scored[np.diag_indices(len(rows))] += noise(
            np.diag(scored) - 2 * between.mean(axis=1, dtype=float) + middle, rows
        )
        factor = linalg.cholesky(scored.T, lower=True, overwrite_a=True, check_finite=False)
        explained = linalg.solve_triangular(factor, between, lower=True, check_finite=False)
        covariance -= explained.T @ explained
    else:
        covariance = covariance.astype(float)  # The first picks cancel the large offset, and with it seven digits.
    return candidates[most_informative(covariance, noise(oddness, candidates), students[candidates], n)]


def most_informative(covariance: Floats, noise: Floats, students: Ints, n: int) -> Ints:
    """The covariance after k picks is `covariance - updates.T @ updates`, which is never formed."""
    variance = np.diag(covariance).astype(float)
    weights = students.astype(covariance.dtype)
    reach = np.einsum("ij,ij,j->i", covariance, covariance, weights, dtype=float)
    updates = np.zeros((n, len(variance)), covariance.dtype)
    picks = np.zeros(n, int)
    for k in range(n):
        # One student's own variance is left out of a text's gain, or oddities that resemble nothing would win.
        gain = (reach - variance**2) / (np.maximum(variance, 0) + noise)
        gain[picks[:k]] = -np.inf
        best = picks[k] = gain.argmax()
        earlier = updates[:k]
        updates[k] = (covariance[best] - earlier[:, best] @ earlier) / np.sqrt(max(variance[best], 0) + noise[best])
        update, weighted = updates[k], updates[k] * weights
        reach += update * (update * (update @ weighted) - 2 * (covariance @ weighted - (earlier @ weighted) @ earlier))
        variance -= update**2
    return picks
