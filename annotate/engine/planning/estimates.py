"""How the students did, on a score or a total: means and shares with margins, as if people had read all.

Counting the machine's scores can give a wrong pass share, because it may be harsh or kind near the pass mark. So the
estimate is people's scores, plus what is expected of the unread, corrected by how far off that was on the random
reads. A group is corrected by its own random reads only, since the machine may treat groups differently. For essays
that came after the goal was met, the margins assume that the machine errs on them as it did on the earlier ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import special

from annotate.arrays import Bools, Floats, Ints
from annotate.engine.learner import one_thread
from annotate.engine.metrics import Estimate
from annotate.engine.planning.correction import Chances, Survey
from annotate.engine.planning.evidence import Draw, Evidence
from annotate.engine.planning.plan import MIN_SAMPLE
from annotate.engine.planning.quality import INTERVAL_REACH
from annotate.engine.planning.sitting import Sitting, Totals, TotalSurvey
from annotate.engine.selection.base import highest
from annotate.errors import AnnotateError

# Sums of decimals are not exact.
SLACK = 1e-6


@dataclass(frozen=True)
class Result:
    """`shares` has the share of students at each point of the scale. `passing` is None with no pass mark."""

    students: int
    mean: Estimate
    passing: Estimate | None
    shares: Sequence[Estimate]


class Results:
    """Of one of the evidence's traits. `values` says what each point of its scale is worth.

    Where the scores are `delivered`, each margin reaches at least as far as a count of them.
    """

    @one_thread
    def __init__(self, evidence: Evidence, values: Sequence[float], trait: int = 0, delivered: bool = False) -> None:
        self.delivered = delivered
        self.evidence, self.values, self.trait = evidence, np.array(values, float), evidence.traits[trait]
        self.survey: Survey | None = None
        if not evidence.is_unread.any():
            return
        draw = Draw.of(evidence)
        sampled = evidence.is_predicted[draw.sample].sum()
        if sampled < MIN_SAMPLE:
            raise AnnotateError(
                f"Results need {MIN_SAMPLE} random reads, and there are {sampled}. Score the next batch first, "
                "after reopening the project if it is frozen."
            )
        if not evidence.is_predicted[evidence.is_unread].all():
            raise AnnotateError("Results need a machine score for every unread essay. Wait until all are scored.")
        # The rule of three: a kind of student that no random read has met may still be this common.
        self.unseen_share = 3 / (sampled + 3)
        with_held = bool((evidence.is_unread & evidence.held).any())
        self.survey = Survey(evidence, draw, self.trait, Chances.of(evidence, self.trait), with_held)

    def of(self, ranks: Ints | None = None, pass_mark: float | None = None) -> Result | None:
        """For a group, given as each of its students' ranks, or for everyone. None if none of them gets a score."""
        if ranks is None:
            ranks = np.repeat(np.arange(len(self.evidence.students)), self.evidence.students)
        texts, students = np.unique(ranks[self.evidence.weights[ranks] > 0], return_counts=True)
        if not len(texts):
            return None
        size, is_read = int(students.sum()), self.evidence.is_read[texts]
        known = np.bincount(self.trait.human[texts[is_read]], students[is_read], len(self.values))
        unread = self.survey.of(texts, students.astype(float)) if self.survey else None

        def average(by_point: Floats) -> Estimate:
            total = np.full(3, known @ by_point, float)
            if unread:
                values = np.broadcast_to(by_point, unread.chances.table.shape)
                value, variance = unread.total(values)
                reach = INTERVAL_REACH * np.sqrt(variance)
                least, most = unread.limits(values)
                unseen = self.unseen_share * (most - least)
                low, high = min(value - reach, most - unseen), max(value + reach, least + unseen)
                if self.delivered:
                    counted = unread.students @ by_point[unread.chances.machine]
                    low, high = min(low, counted), max(high, counted)
                total += np.clip([value, low, high], least, most)
            by_scorers = INTERVAL_REACH**2 * self.trait.second_reads.noise(by_point) * (students[is_read] ** 2).sum()
            reach = np.sqrt((total - total[0]) ** 2 + by_scorers)
            total = np.clip(total[0] + [0, -1, 1] * reach, size * by_point.min(), size * by_point.max())
            return Estimate(*(total / size).tolist())

        passing = None if pass_mark is None else average((self.values >= pass_mark).astype(float))
        return Result(size, average(self.values), passing, summing_to_one([*map(average, np.eye(len(known)))]))

    def near(self, pass_mark: float, n: int) -> list[int]:
        """The unread texts whose reads would do most to settle who passes."""
        if self.survey is None:
            return []
        chances, unread = self.survey.chances, np.flatnonzero(self.evidence.can_be_read)
        passes = np.broadcast_to((self.values >= pass_mark).astype(float), chances.table.shape)
        doubt = chances.variance(passes)[chances.cells[unread]] * self.evidence.weights[unread]
        return unread[highest(doubt, n, np.random.default_rng(self.evidence.seed))].tolist()


def summing_to_one(shares: Sequence[Estimate]) -> list[Estimate]:
    """A share whose correction took it below zero was raised, so the others give way."""
    total = sum(share.value for share in shares)
    return [Estimate(share.value / total, min(share.low, share.value / total), share.high) for share in shares]


class TotalResults:
    """The distribution has a band from each of `starts` up to the next. `delivered` is as for `Results`."""

    @one_thread
    def __init__(
        self, sitting: Sitting, starts: Sequence[float], pass_mark: float | None = None, delivered: bool = False
    ) -> None:
        unread = [item.by_student(item.evidence.is_unread) for item in sitting.items]
        if np.any(unread) and len(sitting.sample) < MIN_SAMPLE:
            raise AnnotateError(
                f"Results need {MIN_SAMPLE} random students who have a total and whose answers have all been read, and "
                f"there are {len(sitting.sample)}. Score the next batch of each item. If there is none, say what "
                "missing answers count for (in the test's Settings, or with `annotate blanks`), have any answers "
                "that were skipped read, or raise the budget."
            )
        self.survey = TotalSurvey.of(sitting, with_held=True)
        noises = (
            i.evidence.traits[0].second_reads.noise(i.values) * i.by_student(i.evidence.is_read) for i in sitting.items
        )
        self._noise, self._delivered = sum(noises, np.zeros(len(sitting.given))), delivered
        steps = [step for item in sitting.items for step in np.diff(item.values).tolist() if step > 0]
        self._half_step = min(steps, default=0) / 2
        self._bands, self._pass_mark = list(pairwise([-np.inf, *starts[1:], np.inf])), pass_mark
        self._between: dict[tuple[float, float], tuple[Floats, Floats]] = {}

    def of(self, inside: Bools) -> Result | None:
        """For the students that are marked. None if there are none."""
        if not inside.any():
            return None
        survey = self.survey
        errors = survey.true[:, None] - survey.twins.expected
        mean = self._average(survey.students.expected, survey.students.variance, errors, inside)
        mean = self._widened(mean, survey.students.delivered[inside], self._noise[inside])
        passing = None if self._pass_mark is None else self._share(self._pass_mark, np.inf, inside)
        shares = [self._share(low, high, inside) for low, high in self._bands]
        return Result(int(inside.sum()), mean, passing, summing_to_one(shares))

    def _share(self, low: float, high: float, inside: Bools) -> Estimate:
        survey = self.survey
        if (low, high) not in self._between:
            students, twins = (
                self._from(each, low) - self._from(each, high) for each in (survey.students, survey.twins)
            )
            is_within = (low - SLACK <= survey.true) & (survey.true < high - SLACK)
            self._between[low, high] = students, is_within[:, None] - twins
        chances, errors = self._between[low, high]
        found = self._average(chances, chances * (1 - chances), errors, inside)
        totals = survey.students.delivered[inside]
        noisy = Totals(totals, totals, self._noise[inside])
        again = self._from(noisy, low) - self._from(noisy, high)
        found = self._widened(found, (low - SLACK <= totals) & (totals < high - SLACK), again * (1 - again))
        return Estimate(*np.clip([found.value, found.low, found.high], 0, 1).tolist())

    def _widened(self, found: Estimate, counted: np.ndarray, by_scorers: Floats) -> Estimate:
        """Both arrays are by student: the value as it is delivered, and the variance that scorers add to it."""
        reach = np.hypot(found.high - found.value, INTERVAL_REACH * np.sqrt(by_scorers.sum()) / len(counted))
        ends = [found.value - reach, found.value + reach, *[counted.mean()] * self._delivered]
        return Estimate(found.value, float(min(ends)), float(max(ends)))

    def _from(self, totals: Totals, mark: float) -> Floats:
        """The chance of this total or more."""
        above = (totals.expected - mark + self._half_step) / np.sqrt(np.maximum(totals.variance, 1e-12))
        return np.where(totals.variance > 0, special.ndtr(above), totals.expected >= mark - SLACK)

    def _average(self, expected: Floats, variances: Floats, errors: Floats, inside: Bools) -> Estimate:
        value, variance = self.survey.total(expected, variances, errors, inside)
        reach = INTERVAL_REACH * np.sqrt(variance)
        return Estimate(*(np.array([value, value - reach, value + reach]) / inside.sum()).tolist())
