"""How each scorer compares with the others, and who needs attention.

A lead looks again and again, so an ordinary test would sooner or later name everyone. The test here is a likelihood
ratio against "this scorer is like the rest". By Ville's inequality, a sound scorer's ratio ever reaches 1 / alpha
with a chance of about alpha at most, however often it is looked at.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from annotate.arrays import Floats, Ints
from annotate.engine.metrics.agreement import Estimate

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
