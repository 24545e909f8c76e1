"""Agreement as RSMTool defines it, with intervals, and how scorers compare. Human scores come first."""

from collections.abc import Callable
from dataclasses import dataclass
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit

from annotate.arrays import Floats, Ints

MIN_ESSAYS = 5
# Of a larger sample, the jackknife leaves out a random part at a time.
MAX_PARTS = 300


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


def chance_of_so_few(tables: Ints) -> float:
    """Fisher's exact test over strata. Each table has two groups' misses and hits: has the first too few hits?"""
    chances = np.ones(1)
    for (misses, hits), (other_misses, other_hits) in tables.tolist():
        size, all_hits, all_misses = misses + hits, hits + other_hits, misses + other_misses
        ways = [comb(all_hits, own) * comb(all_misses, size - own) for own in range(min(size, all_hits) + 1)]
        chances = np.convolve(chances, [each / comb(all_hits + all_misses, size) for each in ways])
    return float(chances[: tables[:, 0, 1].sum() + 1].sum())


def wilson(share: float, doubt: float) -> Estimate:
    """`doubt` is z² / n, for a sample of n and an interval that reaches z standard errors."""
    middle, reach = share + doubt / 2, np.sqrt(doubt * share * (1 - share) + doubt**2 / 4)
    return Estimate(share, max(float(middle - reach) / (1 + doubt), 0.0), min(float(middle + reach) / (1 + doubt), 1.0))


@dataclass(frozen=True)
class Detection:
    """F0.5 counts precision twice as much as recall: a false alarm misleads a learner more than a miss."""

    precision: float
    recall: float
    f05: float


def detection(wrong: NDArray[np.bool_], flagged: NDArray[np.bool_]) -> Detection:
    hits, alarms, errors = int((wrong & flagged).sum()), int(flagged.sum()), int(wrong.sum())
    return Detection(hits / max(alarms, 1), hits / max(errors, 1), 1.25 * hits / max(alarms + errors / 4, 1))


def best_threshold(wrong: NDArray[np.bool_], chances: Floats) -> float:
    """The chance from which flagging tokens gives the highest F0.5."""
    order = np.argsort(-chances, kind="stable")
    f05 = np.cumsum(wrong[order]) / (np.arange(1, len(order) + 1) + wrong.sum() / 4)
    return float(chances[order[f05.argmax()]]) if wrong.any() else 1.0
