"""Agreement as RSMTool defines it, with intervals, and how scorers compare. Human scores come first."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import comb
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit

from annotate.arrays import Floats, Ints

MIN_ESSAYS = 5
# Of a larger sample, the jackknife leaves out a random part at a time.
MAX_PARTS = 300
# In place of a partner: the check was against a validity paper's right score.
KEY = -1
# The chance that anyone on a sound team is ever named.
FALSE_ALARMS = 0.05
# The bound holds where the others are known to be sound. They are not, until the unsound have been named.
MARGIN = 4
MIN_CHECKS = 8
RECENT_CHECKS = 30

# The faults that are looked for. A shift is half a point, or half the scores' spread on a long scale.
SHIFT = 0.5
VARIANCE_RATIOS = np.array([2.0, 4.0])
FAULT_WEIGHTS = np.array([0.4, 0.4, 0.1, 0.1])  # Harsh, lenient, and the two variance ratios.
# A fault was there from the start, or else began later: half the time within so many checks.
FROM_THE_START, LATER_SCALE = 0.8, 50
# Until others' checks say otherwise, scorers are taken to correlate so well, as if from so many checks.
USUAL_CORRELATION, USUAL_CHECKS, MIN_VARIANCE = 0.7, 20, 0.25
# One mistyped score is cut to so many standard deviations.
CLIP = 3.0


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


# How each scorer compares with the others, and who needs attention.
# A lead looks again and again, so an ordinary test would sooner or later name everyone. The test here is a likelihood
# ratio against "this scorer is like the rest". By Ville's inequality, a sound scorer's ratio ever reaches 1 / alpha
# with a chance of about alpha at most, however often it is looked at.


@dataclass(frozen=True)
class Checks:
    """In order of time, `scorer` gave `given` to an essay to which `partner` gave `other`. A pair is listed once."""

    scorer: Ints
    partner: Ints
    given: Ints
    other: Ints

    def involving(self, person: int) -> np.ndarray:
        return (self.scorer == person) | (self.partner == person)

    def differences(self, person: int, kept: np.ndarray | bool = True) -> Floats:
        """Positive where the person was the more lenient."""
        return (np.where(self.scorer == person, 1.0, -1.0) * (self.given - self.other))[self.involving(person) & kept]


@dataclass(frozen=True)
class Finding:
    """`lately` is for a fault that began after a sound start. With an `only_partner`, it may be that one's fault."""

    fault: Literal["harsh", "lenient", "erratic"]
    lately: bool
    evidence: float
    only_partner: int | None = None


def findings(checks: Checks, traits: int = 1) -> dict[int, Finding]:
    """The clearest case is named first, and its checks then count against nobody else."""
    people = [person for person in np.union1d(checks.scorer, checks.partner).tolist() if person != KEY]
    if not people:
        return {}
    needed, spread = (
        np.log(MARGIN * len(people) * traits / FALSE_ALARMS),
        np.concatenate([checks.given, checks.other]).std(),
    )
    found: dict[int, Finding] = {}
    kept = np.ones(len(checks.scorer), bool)
    while people:
        each = {person: _weigh(checks, person, kept, spread) for person in people}
        worst = max(each, key=lambda person: each[person].evidence)
        if each[worst].evidence < needed:
            break
        people.remove(worst)
        own = checks.involving(worst) & kept
        partners = set((checks.scorer + checks.partner - worst)[own].tolist())
        only = partners.pop() if len(partners) == 1 and KEY not in partners else None
        found[worst] = replace(each[worst], only_partner=only)
        if only is None:
            kept &= ~own
    return found


def _weigh(checks: Checks, person: int, kept: np.ndarray, spread: float) -> Finding:
    own = checks.differences(person, kept)
    if len(own) < MIN_CHECKS:
        return Finding("erratic", False, -np.inf)
    others = (checks.given - checks.other)[kept & ~checks.involving(person)]
    usual = USUAL_CHECKS * 2 * (1 - USUAL_CORRELATION) * spread**2
    variance = max((others @ others + usual) / (len(others) + USUAL_CHECKS), MIN_VARIANCE)
    z, shift = (own / np.sqrt(variance)).clip(-CLIP, CLIP), SHIFT * max(spread, 1) / np.sqrt(variance)
    shifted = np.outer([-shift, shift], z) - shift**2 / 2
    widened = (np.outer(1 - 1 / VARIANCE_RATIOS, z**2) - np.log(VARIANCE_RATIOS)[:, None]) / 2
    # For each fault, and each check at which it could have begun.
    ratios = np.vstack([shifted, widened])[:, ::-1].cumsum(axis=1)[:, ::-1]
    later = LATER_SCALE + np.arange(len(z) - 1)
    starts = np.append(FROM_THE_START, (1 - FROM_THE_START) * LATER_SCALE / (later * (later + 1)))
    weighed = ratios + np.log(np.outer(FAULT_WEIGHTS, starts))
    kind, start = np.unravel_index(top := weighed.argmax(), weighed.shape)
    evidence = weighed.flat[top] + np.log(np.exp(weighed - weighed.flat[top]).sum())
    since = z[start:]
    is_shift = since.var() < VARIANCE_RATIOS[0] if kind < 2 else since.mean() ** 2 > since.var() / 2
    fault: Literal["harsh", "lenient", "erratic"] = "harsh" if since.mean() < 0 else "lenient"
    return Finding(fault if is_shift else "erratic", bool(start >= MIN_CHECKS), float(evidence))


def severity(differences: Floats) -> Estimate | None:
    """The mean difference from the others, in steps of the scale. Below 0 is harsh."""
    return _interval(differences.mean(), [differences]) if len(differences) >= MIN_CHECKS else None


def drift(differences: Floats) -> Estimate | None:
    """Severity in the latest checks, less that in the earlier ones."""
    if len(differences) < 2 * MIN_CHECKS:
        return None
    earlier, recent = np.split(differences, [-min(len(differences) // 2, RECENT_CHECKS)])
    return _interval(recent.mean() - earlier.mean(), [earlier, recent])


def _interval(value: float, samples: list[Floats]) -> Estimate:
    """As if one more check had differed by a step, so that a run of agreement does not look like certainty."""
    error = np.sqrt(sum((each.var() * len(each) + 1) / (len(each) - 1) / len(each) for each in samples))
    reach = stdtrit(sum(len(each) - 1 for each in samples), 0.975) * error
    return Estimate(float(value), float(value - reach), float(value + reach))
