"""How the students did on the total: means and shares with their margins, as if people had read every answer."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import special

from annotate.arrays import Bools, Floats
from annotate.errors import AnnotateError
from annotate.learner import one_thread
from annotate.metrics.intervals import Estimate
from annotate.planning.plan import MIN_SAMPLE
from annotate.planning.quality import INTERVAL_REACH
from annotate.planning.results import Result, summing_to_one
from annotate.planning.totals.correction import Survey, Totals
from annotate.planning.totals.sitting import Sitting

# Sums of decimals are not exact.
SLACK = 1e-6


class Results:
    """The distribution has a band from each of `starts` up to the next."""

    @one_thread
    def __init__(self, sitting: Sitting, starts: Sequence[float], pass_mark: float | None = None) -> None:
        unread = [item.by_student(item.evidence.is_unread) for item in sitting.items]
        if np.any(unread) and len(sitting.sample) < MIN_SAMPLE:
            raise AnnotateError(
                f"Results need {MIN_SAMPLE} random students who have a total and whose answers have all been read, and "
                f"there are {len(sitting.sample)}. Score the next batch of each item. If there is none, say what "
                "missing answers count for (in the test's Settings, or with `annotate blanks`), have any answers "
                "that were skipped read, or raise the budget."
            )
        self.survey = Survey.of(sitting, with_held=True)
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
        return Estimate(*np.clip([found.value, found.low, found.high], 0, 1).tolist())

    def _from(self, totals: Totals, mark: float) -> Floats:
        """The chance of this total or more."""
        above = (totals.expected - mark + self._half_step) / np.sqrt(np.maximum(totals.variance, 1e-12))
        return np.where(totals.variance > 0, special.ndtr(above), totals.expected >= mark - SLACK)

    def _average(self, expected: Floats, variances: Floats, errors: Floats, inside: Bools) -> Estimate:
        value, variance = self.survey.total(expected, variances, errors, inside)
        reach = INTERVAL_REACH * np.sqrt(variance)
        return Estimate(*(np.array([value, value - reach, value + reach]) / inside.sum()).tolist())
