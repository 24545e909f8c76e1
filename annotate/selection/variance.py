"""Pick the essays whose scores would tell the Gaussian process most about all the others.

This is greedy A-optimal design: each pick most lowers the predictive variance, summed over the candidates.
"""

import numpy as np
from scipy import linalg

from annotate.arrays import Floats, Ints
from annotate.models.kernel import Kernel, parts_of
from annotate.selection.base import Situation


def pick(situation: Situation, n: int, rng: np.random.Generator) -> Ints:
    training = situation.training
    rows, candidates = training.rows, rng.permutation(situation.candidates)
    kernel = Kernel.prior(parts_of(training.pool))
    covariance = kernel.block(candidates, candidates)
    if situation.has_scores:
        factor = linalg.cholesky(kernel.observed(rows), lower=True, check_finite=False).astype(np.float32)
        explained = linalg.solve_triangular(factor, kernel.block(rows, candidates), lower=True, check_finite=False)
        covariance -= explained.T @ explained
    return candidates[most_informative(covariance, kernel.noise, n)]


def most_informative(covariance: Floats, noise: float, n: int) -> Ints:
    """The covariance after k picks is `covariance - updates.T @ updates`, which is never formed."""
    variance = np.diag(covariance).astype(float)
    reach = np.einsum("ij,ij->i", covariance, covariance, dtype=float)
    updates = np.zeros((n, len(variance)), covariance.dtype)
    picks = np.zeros(n, int)
    for k in range(n):
        # An essay's own variance is left out of its gain, or oddities that resemble nothing would win.
        gain = (reach - variance**2) / (np.maximum(variance, 0) + noise)
        gain[picks[:k]] = -np.inf
        best = picks[k] = gain.argmax()
        earlier = updates[:k]
        updates[k] = (covariance[best] - earlier[:, best] @ earlier) / np.sqrt(max(variance[best], 0) + noise)
        update = updates[k]
        reach += update * (update * (update @ update) - 2 * (covariance @ update - (earlier @ update) @ earlier))
        variance -= update**2
    return picks
