"""Agreement figures, as RSMTool defines them. The human scores come first, and are the reference."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from annotate.arrays import Floats, Ints


class Leeway(NamedTuple):
    """Up to how many steps apart two scores count as the `same`, and as `near`. On a long scale, both are wider."""

    same: int
    near: int

    @classmethod
    def of(cls, scale_size: int) -> "Leeway":
        steps = scale_size - 1
        return cls(steps // 8, max(steps // 4, 1))


def qwk(human: ArrayLike, machine: ArrayLike) -> float | None:
    """Quadratic weighted kappa. None where the human scores do not vary."""
    h, m = np.asarray(human, float), np.asarray(machine, float)
    if len(h) < 2 or np.ptp(h) == 0:
        return None
    covariance = np.mean((h - h.mean()) * (m - m.mean()))
    return float(2 * covariance / (h.var() + m.var() + (h.mean() - m.mean()) ** 2))


def smd(human: ArrayLike, machine: ArrayLike) -> float | None:
    """Standardised mean difference, in the humans' SD as RSMTool reports it. Positive for a generous machine."""
    h, m = np.asarray(human, float), np.asarray(machine, float)
    if len(h) < 2 or np.ptp(h) == 0:
        return None
    return float((m.mean() - h.mean()) / h.std(ddof=1))


def pooled_smd(human: Floats, machine: Floats) -> float | None:
    """The same in the pooled SD of both, for which Williamson, Xi & Breyer (2012) set their bar."""
    if len(human) < 2 or np.ptp(human) == 0:
        return None
    pooled_variance = (human.var(ddof=1) + machine.var(ddof=1)) / 2
    return float((machine.mean() - human.mean()) / np.sqrt(pooled_variance))


def pearson(human: Floats, machine: Floats) -> float | None:
    if len(human) < 2 or np.ptp(human) == 0 or np.ptp(machine) == 0:
        return None
    return float(np.corrcoef(human, machine)[0, 1])


def group_difference(human: Floats, machine: Floats, inside: np.ndarray) -> float | None:
    """The group's mean of z(machine) - z(human), with z taken over all the essays."""
    if not inside.any() or np.ptp(human) == 0 or np.ptp(machine) == 0:
        return None
    h, m = ((scores[inside].mean() - scores.mean()) / scores.std(ddof=1) for scores in (human, machine))
    return float(m - h)


def prmse(reads: Floats, machine: Floats) -> float | None:
    """The share of the true scores' variance that the machine explains. `reads` has NaN for a read not made."""
    counts = (~np.isnan(reads)).sum(axis=1)
    essays, total = len(counts), counts.sum()
    if essays < 2 or total == essays:
        return None
    means = np.nanmean(reads, axis=1)
    error = np.nansum((reads - means[:, None]) ** 2) / (total - essays)
    true = (counts @ (means - counts @ means / total) ** 2 - (essays - 1) * error) / (total - counts @ counts / total)
    return float(1 - (counts @ (means - machine) ** 2 - essays * error) / total / true) if true > 1e-12 else None


def confusion(human: Ints, machine: Ints, points: int) -> Ints:
    """Counts, with a row for each human score and a column for each machine score."""
    return np.bincount(human * points + machine, minlength=points**2).reshape(points, points)
