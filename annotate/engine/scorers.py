"""Each scorer's severity and noise, from one model of all their reads, and who is shown to be off.

A read is the essay's quality, plus its scorer's severity, plus noise of that scorer's own size. The quality is what the
machine expects, give or take. So a second read compares two scorers directly, and a single read still says something.

A lead looks again and again, so an ordinary test would sooner or later name everyone. The test here is a likelihood
ratio against "this scorer is like the rest". By Ville's inequality, a sound scorer's ratio ever reaches 1 / alpha
with a chance of about alpha at most, however often it is looked at.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logsumexp, stdtrit

from annotate.arrays import Floats, Ints
from annotate.engine.metrics import Estimate

# In place of a scorer: this is a validity paper's right score.
KEY = -1
# The chance that anyone on a sound team is ever named.
FALSE_ALARMS = 0.05
MIN_CHECKS, RECENT_CHECKS = 8, 30

# The faults that are looked for. A shift is half a point, or half the scores' spread on a long scale.
SHIFT = 0.5
VARIANCE_RATIOS = np.array([2.0, 4.0])
FAULT_WEIGHTS = np.array([0.4, 0.4, 0.1, 0.1])  # Harsh, lenient, and the two variance ratios.
# A fault was there from the start, or else began later: half the time within so many reads.
FROM_THE_START, LATER_SCALE = 0.8, 50
# One mistyped score is cut to so many standard deviations, of a variance that is at least the second.
CLIP, MIN_VARIANCE = 3.0, 0.25

# Until the reads say otherwise, noise is this share of the scores' variance, as if from so many reads.
USUAL_NOISE, USUAL_READS = 0.25, 10
# In the scores' spread: how much better than they look one scorer's essays may be, as when each has their own class.
OWN_ESSAYS = 0.06
VAGUE, STEPS = 1e4, 12


@dataclass(frozen=True)
class Reads:
    """Of one trait, in order of time: `scorer` gave `given` to `essay`, for which the machine `expected` so much.

    That is NaN where it tells nothing of the scorer, who may have had a say in which essays they read.
    """

    essay: Ints
    scorer: Ints
    given: Ints
    expected: Floats


class Finding(NamedTuple):
    """`lately` is for a fault that began after a sound start. With an `only_partner`, it may be that one's fault."""

    fault: Literal["harsh", "lenient", "erratic"]
    lately: bool
    evidence: float
    only_partner: int | None = None


class Habit(NamedTuple):
    """In steps of the scale. `severity` is against the sound rest of the team, and below 0 is harsh."""

    severity: Estimate | None
    noise: float | None
    finding: Finding | None = None


class Team:
    """Fitted by turns: the levels by generalised least squares, and the variances by an EM step."""

    def __init__(self, reads: Reads) -> None:
        self.people, self.scorer = np.unique(reads.scorer, return_inverse=True)
        _, first, self.essay = np.unique(reads.essay, return_index=True, return_inverse=True)
        self.given, self.spread = reads.given.astype(float), max(float(reads.given.std()), 0.25)
        self.is_guessed = np.isfinite(reads.expected[first])
        self.has_partner = np.bincount(self.essay)[self.essay] > 1
        self.tells = self.has_partner | self.is_guessed[self.essay]
        self.noises = np.full(len(self.people), USUAL_NOISE * self.spread**2)
        self.unexplained = self.usual_noise = USUAL_NOISE * self.spread**2
        self._fit(*self._design(np.nan_to_num(reads.expected[first] - self.given.mean()), self.scorer[first]))

    def _design(self, expected: Floats, first_reader: Ints) -> tuple[sparse.csr_array, Floats]:
        """Its columns: each scorer's level, that of each one's essays, and the machine's curve. Then their priors."""
        each = sparse.eye_array(len(self.people), format="csr")
        curve = np.column_stack([np.ones(len(expected)), expected, expected**2])[self.essay]
        design = sparse.hstack([each[self.scorer], each[first_reader[self.essay]], curve], format="csr")
        sds = np.repeat([3.0, OWN_ESSAYS, VAGUE], [len(self.people), len(self.people), 3]) * self.spread
        return design, sds**-2.0

    def _fit(self, design: sparse.csr_array, priors: Floats) -> None:
        rows, size = np.arange(len(self.given)), len(self.people)
        by_essay = sparse.csr_array((np.ones(len(rows)), (self.essay, rows)))
        for _ in range(STEPS):
            weights = 1 / self.noises[self.scorer]
            self.doubts = 1 / (by_essay @ weights + 1 / np.where(self.is_guessed, self.unexplained, VAGUE))
            weighted = design * weights[:, None]
            sums = by_essay @ weighted
            precision = (design.T @ weighted - sums.T @ (sums * self.doubts[:, None])).toarray() + np.diag(priors)
            covariance = np.linalg.inv(precision)
            effects = covariance @ (
                weighted.T @ self.given - sums.T @ (self.doubts * (by_essay @ (weights * self.given)))
            )
            left = self.given - design @ effects
            qualities = self.doubts * (by_essay @ (weights * left))
            self.levels, self.covariance = effects[:size], covariance[:size, :size]
            self.residuals, self.own_share = left - qualities[self.essay], weights * self.doubts[self.essay]
            self._update_variances(qualities)

    def _update_variances(self, qualities: Floats) -> None:
        """Only essays with two reads tell a scorer's noise from the machine's error."""
        squares = (self.residuals**2 + self.doubts[self.essay]) * self.has_partner
        sums, counts = (np.bincount(self.scorer, each, len(self.people)) for each in (squares, self.has_partner))
        prior = USUAL_NOISE * self.spread**2
        self.usual_noise = (sums.sum() + USUAL_READS * prior) / (counts.sum() + USUAL_READS)
        self.noises = (sums + USUAL_READS * self.usual_noise) / (counts + USUAL_READS)
        missed = (qualities**2 + self.doubts)[self.is_guessed]
        self.unexplained = (missed.sum() + USUAL_READS * prior) / (len(missed) + USUAL_READS)

    def habits(self, traits: int = 1) -> dict[int, Habit]:
        """By scorer. The clearest case is named first, and is then no part of the standard for the others."""
        counts = np.bincount(self.scorer, self.tells, len(self.people)).astype(float)
        is_sound = counts > 0
        places = np.flatnonzero((counts >= MIN_CHECKS) & (self.people != KEY)).tolist() if is_sound.sum() > 1 else []
        needed, named = np.log(max(len(places), 1) * traits / FALSE_ALARMS), dict[int, Finding]()
        while each := {at: self._weigh(at, counts * is_sound) for at in places if at not in named}:
            worst = max(each, key=lambda at: each[at].evidence)
            if each[worst].evidence < needed:
                break
            others = np.setdiff1d(self.people[is_sound], self.people[worst]).tolist()
            if len(others) > 1 or others == [KEY]:
                named[worst], is_sound[worst] = each[worst], False
            else:
                named[worst] = each[worst]._replace(only_partner=others[0])
            if is_sound.sum() < 2:
                break
        found = dict.fromkeys(self.people.tolist(), Habit(None, None))
        for at in places:
            value, variance = self._severity(at, counts * is_sound)
            reach = float(stdtrit(counts[at] - 1, 0.975) * np.sqrt(variance))
            is_checked = (self.has_partner & (self.scorer == at)).sum() >= MIN_CHECKS
            noise = float(np.sqrt(self.noises[at])) if is_checked else None
            found[int(self.people[at])] = Habit(Estimate(value, value - reach, value + reach), noise, named.get(at))
        return found

    def _severity(self, at: int, weights: Floats) -> tuple[float, float]:
        """Its value and variance, against the others by these weights."""
        contrast = np.where(np.arange(len(weights)) == at, 0, -weights)
        if not contrast.any():
            return 0.0, VAGUE
        contrast /= -contrast.sum()
        contrast[at] = 1
        return float(contrast @ self.levels), float(contrast @ self.covariance @ contrast)

    def _weigh(self, at: int, weights: Floats) -> Finding:
        """Each read is set against what everything else says of its essay."""
        own, (severity, variance) = (self.scorer == at) & self.tells, self._severity(at, weights)
        kept = 1 - self.own_share[own]
        others = self.noises[(weights > 0) & (np.arange(len(weights)) != at)]
        usual = float(np.median(others)) if len(others) else self.usual_noise
        variances = np.maximum(self.doubts[self.essay[own]] / kept + usual, MIN_VARIANCE)
        z = ((self.residuals[own] / kept + severity) / np.sqrt(variances)).clip(-CLIP, CLIP)
        # For each read at which the fault could have begun. All of them share the doubt about the others' level.
        precision = _from_each_on(1 / variances)
        mean = _from_each_on(z / np.sqrt(variances)) / precision
        information = 1 / (1 / precision + max(variance - 1 / precision[0], 0))
        shift = SHIFT * max(self.spread, 1)
        shifted = (np.outer([-shift, shift], mean) - shift**2 / 2) * information
        widened = (np.outer(1 - 1 / VARIANCE_RATIOS, z**2) - np.log(VARIANCE_RATIOS)[:, None]) / 2
        later = LATER_SCALE + np.arange(len(z) - 1)
        starts = np.append(FROM_THE_START, (1 - FROM_THE_START) * LATER_SCALE / (later * (later + 1)))
        weighed = np.vstack([shifted, _from_each_on(widened * self.has_partner[own])])
        weighed += np.log(np.outer(FAULT_WEIGHTS, starts))
        kind, start = np.unravel_index(weighed.argmax(), weighed.shape)
        since = z[start:]
        is_shift = since.var() < VARIANCE_RATIOS[0] if kind < 2 else since.mean() ** 2 > since.var() / 2
        fault: Literal["harsh", "lenient", "erratic"] = "harsh" if since.mean() < 0 else "lenient"
        return Finding(fault if is_shift else "erratic", bool(start >= MIN_CHECKS), float(logsumexp(weighed)))


def _from_each_on(values: Floats) -> Floats:
    return values[..., ::-1].cumsum(axis=-1)[..., ::-1]


def adjusted(given: Ints, expected: Floats, severity: float, scale_size: int) -> Ints:
    """Scores whose mean is as much higher as their scorer is harsh, as far as the scale allows.

    Half a step cannot be given. So a whole one goes to half of the essays: those that are `expected` to be furthest
    beyond their score, and nobody gets two more than another who could have had one.
    """
    step, room = (1, scale_size - 1 - given) if severity < 0 else (-1, given)
    moves, left = np.zeros(len(given), int), round(abs(severity) * len(given))
    order = np.argsort(step * (given - expected), kind="stable")
    while left and len(taking := order[(moves < room)[order]][:left]):
        moves[taking] += 1
        left -= len(taking)
    return given + step * moves


def drift(differences: Floats) -> Estimate | None:
    """The mean difference from the others in the latest checks, less that in the earlier ones."""
    if len(differences) < 2 * MIN_CHECKS:
        return None
    samples = np.split(differences, [-min(len(differences) // 2, RECENT_CHECKS)])
    # As if one more check had differed by a step, so that a run of agreement does not look like certainty.
    error = np.sqrt(sum((each.var() * len(each) + 1) / (len(each) - 1) / len(each) for each in samples))
    value, reach = samples[1].mean() - samples[0].mean(), stdtrit(len(differences) - 2, 0.975) * error
    return Estimate(float(value), float(value - reach), float(value + reach))
