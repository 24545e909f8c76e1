"""How sure a figure is."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from annotate.arrays import Floats, Ints
from annotate.metrics.agreement import qwk

MIN_ESSAYS = 5
# Of a larger sample, the jackknife leaves out a random part at a time.
MAX_PARTS = 300


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def has_ends(self) -> bool:
        return self.high < np.inf

    def text(self, form: str) -> str:
        if not self.has_ends:
            return f"{form.format(self.value)} (too few for an interval)"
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
    return _bounded(value, stdtrit(n - 1, 0.975) * np.sqrt((n - 1) * _leave_one_out(h, m).var()))


def jackknife(
    measure: Callable[[Ints], float | None], size: int, bounded: bool = False, essays: int | None = None
) -> Estimate | None:
    """`measure` takes row numbers. A `bounded` figure lies from -1 to 1. `essays` are those that it mostly rests on.

    Where one essay decides whether the figure exists at all, the interval has no ends.
    """
    rows, parts, essays = np.arange(size), min(size, MAX_PARTS), size if essays is None else essays
    if essays < 2 or (value := measure(rows)) is None:
        return None
    part = np.random.default_rng(0).permutation(size) % parts
    without = [measure(rows[part != each]) for each in range(parts)]
    if essays < MIN_ESSAYS or None in without:
        return Estimate(value, -np.inf, np.inf)
    reach = float(stdtrit(min(parts, essays) - 1, 0.975) * np.sqrt((parts - 1) * np.array(without).var()))
    return _bounded(value, reach) if bounded else Estimate(value, value - reach, value + reach)


def _bounded(value: float, reach: float) -> Estimate:
    inside = np.clip(value, -0.9999, 0.9999)
    low, high = np.tanh(np.arctanh(inside) + np.array([-reach, reach]) / (1 - inside**2))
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
    return wilson(float(np.mean(np.asarray(hits))), float(ndtri(0.975)) ** 2 / n)


def wilson(share: float, doubt: float) -> Estimate:
    """`doubt` is z² / n, for a sample of n and an interval that reaches z standard errors."""
    middle, reach = share + doubt / 2, np.sqrt(doubt * share * (1 - share) + doubt**2 / 4)
    return Estimate(share, max(float(middle - reach) / (1 + doubt), 0.0), min(float(middle + reach) / (1 + doubt), 1.0))
