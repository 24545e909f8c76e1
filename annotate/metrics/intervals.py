"""How sure a figure is."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from annotate.arrays import Floats
from annotate.metrics.agreement import qwk

MIN_ESSAYS = 5


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    def text(self, form: str) -> str:
        return f"{form.format(self.value)} ({form.format(self.low)} to {form.format(self.high)})"


def qwk_interval(human: ArrayLike, machine: ArrayLike) -> Estimate | None:
    """QWK with a jackknife interval, taken on Fisher's z scale since QWK is skewed near 1."""
    h, m = np.asarray(human, float), np.asarray(machine, float)
    value, n = qwk(h, m), len(h)
    if value is None or n < MIN_ESSAYS:
        return None
    if np.array_equal(h, m):
        # No disagreement was seen, but by the rule of three, 3 essays in n could be a point off.
        return Estimate(1.0, float(max(-1.0, 1 - 3 / n / (2 * h.var()))), 1.0)
    error = np.sqrt((n - 1) * _leave_one_out(h, m).var())
    inside = np.clip(value, -0.9999, 0.9999)
    reach = stdtrit(n - 1, 0.975) * error / (1 - inside**2)
    low, high = np.tanh(np.arctanh(inside) + np.array([-reach, reach]))
    return Estimate(value, min(float(low), value), max(float(high), value))


def _leave_one_out(h: Floats, m: Floats) -> Floats:
    def mean(values: Floats) -> Floats:
        return (values.sum() - values) / (len(values) - 1)

    observed = mean((h - m) ** 2)
    by_chance = mean(h**2) + mean(m**2) - 2 * mean(h) * mean(m)
    return 1 - np.divide(observed, by_chance, out=np.ones_like(h), where=by_chance > 1e-12)


def share_interval(hits: ArrayLike) -> Estimate | None:
    """The share that is true, with Wilson's interval."""
    if not (n := np.size(hits)):
        return None
    share, z = float(np.mean(np.asarray(hits))), float(ndtri(0.975))
    middle, reach = share + z**2 / (2 * n), z * (share * (1 - share) / n + z**2 / (4 * n**2)) ** 0.5
    return Estimate(share, max((middle - reach) / (1 + z**2 / n), 0), min((middle + reach) / (1 + z**2 / n), 1))
