"""Agreement figures, as RSMTool defines them. The human scores come first, and are the reference."""

import numpy as np
from numpy.typing import ArrayLike

from annotate.arrays import Ints


def qwk(human: ArrayLike, machine: ArrayLike) -> float | None:
    """Quadratic weighted kappa. None where the human scores do not vary."""
    h, m = np.asarray(human, float), np.asarray(machine, float)
    if len(h) < 2 or np.ptp(h) == 0:
        return None
    covariance = np.mean((h - h.mean()) * (m - m.mean()))
    return float(2 * covariance / (h.var() + m.var() + (h.mean() - m.mean()) ** 2))


def smd(human: ArrayLike, machine: ArrayLike) -> float | None:
    """Standardised mean difference: positive where the machine is more generous."""
    h, m = np.asarray(human, float), np.asarray(machine, float)
    if len(h) < 2 or np.ptp(h) == 0:
        return None
    return float((m.mean() - h.mean()) / h.std(ddof=1))


def confusion(human: Ints, machine: Ints, points: int) -> Ints:
    """Counts, with a row for each human score and a column for each machine score."""
    return np.bincount(human * points + machine, minlength=points**2).reshape(points, points)
